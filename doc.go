// Package tolerate is the root of a library for Kubernetes tolerations and node
// selectors. It exports nothing; import the package for the job:
//
//   - [tolerate.example/tolerate/toleration]: parse, validate and merge tolerations and taints.
//   - [tolerate.example/tolerate/nodeselector]: the same for node selectors and node affinity.
//   - [tolerate.example/tolerate/match]: whether a pod may run on a node, and why not.
//   - [tolerate.example/tolerate/match/fleet]: the same for a whole cluster, and what a taint would do to it.
//   - [tolerate.example/tolerate/patch]: change objects and manifests without losing anything.
//   - [tolerate.example/tolerate/patch/helm]: place a chart's workloads through its values.
//   - [tolerate.example/tolerate/patch/ocm]: place Open Cluster Management's klusterlet and add-ons.
//   - [tolerate.example/tolerate/finding]: the codes of findings and warnings.
//   - [tolerate.example/tolerate/toleration/tolerationtest]: test your own code against the reference.
package tolerate
