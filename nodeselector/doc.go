// Package nodeselector parses, validates and combines the two ways in which a
// pod chooses its nodes: a nodeSelector and node affinity.
//
// [Labels] is a nodeSelector. It is a map[string]string, so it assigns to and
// from a PodSpec, and [Parse] reads it from flags, JSON and YAML:
//
//	pool=batch,kubernetes.io/os=linux
//
// [Requirements] is one term of a node affinity, all of which must hold.
// [ParseRequirements] reads the syntax of "kubectl get -l":
//
//	zone in (a,b),!spot,generation>4
//
// [ParseAffinity] reads those too, or a whole node affinity in YAML or JSON.
//
// The terms of an affinity are alternatives, so appending one, as [Or] does, lets a pod
// run on more nodes, not fewer. To add a constraint, use [And], which narrows every term.
//
// The Validate methods and [ValidateAffinity] give the API server's verdict.
// Functions leave their arguments alone and return unshared memory.
package nodeselector
