// Package nodeselector parses, validates and combines the two ways in which a
// pod chooses its nodes: a nodeSelector and node affinity.
//
// This sets a pod spec's nodeSelector from a user's text:
//
//	labels, err := nodeselector.Parse("pool=batch,kubernetes.io/os=linux")
//	if err != nil {
//		return err
//	}
//	spec.NodeSelector = labels
//
// Most programs need only [Parse] or [NewFlag] for a nodeSelector, and
// [ParseAffinity] for node affinity.
//
// # Node selectors
//
// [Labels] is a map[string]string with methods, so you can assign it to and from a
// PodSpec's NodeSelector. [Parse] reads key=value pairs, or a map in JSON, YAML or
// HCL. [Labels.Intersect] combines two selectors.
//
// # Node affinity
//
// [Requirements] is one term of a node affinity. A node must meet all the
// requirements of a term. [ParseRequirements] reads the syntax of "kubectl get -l":
//
//	zone in (a,b),!spot,generation>4
//
// [ParseAffinity] reads the same syntax, or a whole node affinity in YAML or JSON.
//
// The terms of an affinity are alternatives. Appending a term, as [Or] does,
// therefore lets a pod run on more nodes. To add a constraint, use [And], which
// adds the constraint to every term.
//
// # Validation
//
// [Labels.Validate], [Requirements.Validate] and [ValidateAffinity] return the
// errors that the API server would return. The parsers validate what they read.
//
// # Memory
//
// Functions and methods do not change their arguments, and their results share no
// memory with the arguments.
package nodeselector
