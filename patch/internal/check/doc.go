// Package check is the linter. It gives a strict API server's verdict on the placements and taints
// in manifests, and warns of what is probably not meant.
//
// How sure a finding is depends on where the field stands:
//
//	kind: Deployment
//	spec:
//	  tolerations: []                             # beside the site: the server drops it
//	  template:
//	    spec:
//	      tolerations: [{key: a, effect: Never}]  # at the site: the server refuses it
//	---
//	worker:
//	  tolerations: [{key: a, effect: Never}]      # in a chart's values: it may never reach a pod
//
// The first two are errors (misplaced.go, check.go), and only a field at a site gets the warnings
// about valid values (warnings.go). The third is called loose, and its faults are warnings
// (loose.go). A string that holds values or a kustomize patch is parsed, and checked likewise
// (embedded.go). What cannot be judged is named, but is no finding (unjudged.go).
package check
