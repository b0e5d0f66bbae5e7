// Package ocm changes where Open Cluster Management's klusterlet and its add-ons run.
//
// Their tolerations and node selector (their placement) are set in several objects, on
// two clusters. This package works out the changes to all of those objects from one
// placement. It needs none of OCM's Go modules, and does not talk to a cluster.
//
// # The names that most programs need
//
// Pass [Place] the placement and the objects that exist, typed or unstructured. The patches
// that it returns keep what those objects already have.
//
//	plan, err := ocm.Place(placement, ocm.Options{Namespace: "open-cluster-management-hub"}, addOns...)
//
// Then carry out the [Plan]:
//
//  1. On the hub, create plan.Config unless it is nil, and apply the patches in plan.Hub.
//  2. On the managed cluster, apply the patches in plan.Klusterlet.
//  3. Show plan.Warnings to the user.
//
// # Where the placement goes
//
//   - The Klusterlet, on the managed cluster, has a nodePlacement for the klusterlet's agents.
//   - An AddOnDeploymentConfig, on the hub, has a nodePlacement for add-ons. It has no
//     effect on an add-on until that add-on refers to it, so the add-ons are patched too.
//   - If Red Hat ACM imported the cluster, ACM sets the Klusterlet's placement from a
//     KlusterletConfig, or from annotations on the ManagedCluster.
//
// # Limits
//
// These kinds hold only tolerations and a node selector. For node affinity, Place returns an
// error that wraps [errors.ErrUnsupported].
//
// The API server accepts even an invalid placement in these kinds, so Place validates it.
package ocm
