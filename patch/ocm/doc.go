// Package ocm places Open Cluster Management's klusterlet and all of its add-ons.
//
// That takes several objects, on two clusters. On the managed cluster, the
// Klusterlet has a nodePlacement. On the hub, an AddOnDeploymentConfig has
// another, and does nothing until each add-on refers to it. Where Red Hat ACM
// imports the cluster, annotations on the ManagedCluster drive the Klusterlet.
// [Place] works all of these out from one placement:
//
//	plan, err := ocm.Place(p, ocm.Options{Namespace: "open-cluster-management-hub"}, addOns...)
//
// Give it the objects that exist, typed or unstructured, and its patches keep
// what they have. It needs none of OCM's Go modules.
//
// These kinds hold only tolerations and a node selector. Node affinity is an
// [errors.ErrUnsupported]. The API server stores even an invalid placement in
// them, so it is validated here.
package ocm
