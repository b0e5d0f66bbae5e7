package main

func Example() {
	main()
	// Output:
	// apiVersion: kustomize.config.k8s.io/v1beta1
	// kind: Kustomization
	// resources:
	// - gotk-components.yaml
	// - gotk-sync.yaml
	// patches:
	// - target:
	//     group: apps
	//     kind: Deployment
	//     labelSelector: "app.kubernetes.io/part-of=flux"
	//   patch: |
	//     apiVersion: apps/v1
	//     kind: Deployment
	//     metadata:
	//       name: tolerate-placement
	//     spec:
	//       template:
	//         spec:
	//           tolerations:
	//           - key: "dedicated"
	//             operator: Equal
	//             value: "Group"
	//             effect: NoSchedule
}
