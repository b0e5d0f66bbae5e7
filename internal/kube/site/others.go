package site

import (
	"slices"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// groupKinds lists kinds by their group. "*" is every kind of the group.
type groupKinds map[string][]string

func (g groupKinds) has(id manifest.ID) bool {
	kinds := g[manifest.Group(id.APIVersion)]
	return slices.Contains(kinds, id.Kind) || slices.Contains(kinds, "*")
}

// withoutPods have what looks like a pod spec or its tolerations, but as a schema,
// as history, or for clusters, devices and quotas.
var withoutPods = groupKinds{
	"":                                   {"Event"},
	"apps":                               {"ControllerRevision"},
	"apiextensions.k8s.io":               {"*"},
	"admission.k8s.io":                   {"*"},
	"audit.k8s.io":                       {"*"},
	"node.k8s.io":                        {"*"},
	"resource.k8s.io":                    {"*"},
	"cluster.open-cluster-management.io": {"*"},
	"kueue.x-k8s.io":                     {"ResourceFlavor", "Workload"},
	"policy.karmada.io":                  {"*"},
	"work.karmada.io":                    {"ResourceBinding", "ClusterResourceBinding"},
	"placement.kubernetes-fleet.io":      {"*"},
}

// MakesNoPods reports whether an object's tolerations are known not to be a pod's own.
func MakesNoPods(id manifest.ID) bool { return withoutPods.has(id) }
