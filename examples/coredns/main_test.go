package main

func Example() {
	main()
	// Output:
	// {"spec":{"template":{"spec":{"tolerations":[{"key":"CriticalAddonsOnly","operator":"Exists"},{"key":"example.com/worker","operator":"Equal","value":"true","effect":"NoSchedule"}]}}},"metadata":{"resourceVersion":"812"}}
	// ---
	// apiVersion: v1
	// kind: Namespace
	// metadata:
	//   name: "kube-system"
	//   annotations:
	//     "scheduler.alpha.kubernetes.io/defaultTolerations": "[{\"key\":\"example.com/worker\",\"operator\":\"Equal\",\"value\":\"true\",\"effect\":\"NoSchedule\"}]"
}
