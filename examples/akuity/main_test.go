package main

func Example() {
	main()
	// Output:
	// resource "akp_cluster" "example" {
	//   instance_id = var.argocd_instance_id
	//   name        = "example"
	//   namespace   = "akuity"
	//   spec = {
	//     data = {
	//       size = "small"
	//       kustomization = yamlencode({
	//         apiVersion = "kustomize.config.k8s.io/v1beta1"
	//         kind       = "Kustomization"
	//         patches = [
	//           {
	//             target = {
	//               group = "apps"
	//               kind  = "Deployment"
	//             }
	//             patch = yamlencode({
	//               apiVersion = "apps/v1"
	//               kind       = "Deployment"
	//               metadata = {
	//                 name = "tolerate-placement"
	//               }
	//               spec = {
	//                 template = {
	//                   spec = {
	//                     tolerations = [
	//                       {
	//                         key      = "workload"
	//                         operator = "Equal"
	//                         value    = "akpsystem"
	//                         effect   = "NoSchedule"
	//                       },
	//                     ]
	//                   }
	//                 }
	//               }
	//             })
	//           },
	//         ]
	//       })
	//     }
	//   }
	// }
	//
	// resource "akp_kargo_agent" "example" {
	//   instance_id = var.kargo_instance_id
	//   name        = "example"
	//   namespace   = "akuity"
	//   spec = {
	//     data = {
	//       size = "small"
	//       kustomization = yamlencode({
	//         apiVersion = "kustomize.config.k8s.io/v1beta1"
	//         kind       = "Kustomization"
	//         patches = [
	//           {
	//             target = {
	//               group = "apps"
	//               kind  = "Deployment"
	//             }
	//             patch = yamlencode({
	//               apiVersion = "apps/v1"
	//               kind       = "Deployment"
	//               metadata = {
	//                 name = "tolerate-placement"
	//               }
	//               spec = {
	//                 template = {
	//                   spec = {
	//                     tolerations = [
	//                       {
	//                         key      = "workload"
	//                         operator = "Equal"
	//                         value    = "akpsystem"
	//                         effect   = "NoSchedule"
	//                       },
	//                     ]
	//                   }
	//                 }
	//               }
	//             })
	//           },
	//         ]
	//       })
	//     }
	//   }
	// }
}
