package patch

import "tolerate.example/tolerate/internal/kube/workload"

// Target picks objects. An empty field matches anything. Where the kind alone
// must settle the path, as in [Render], the built-in kind of that name wins.
type Target struct {
	APIVersion    string `json:"apiVersion,omitempty"`
	Kind          string `json:"kind,omitempty"`
	Namespace     string `json:"namespace,omitempty"`
	Name          string `json:"name,omitempty"`
	LabelSelector string `json:"labelSelector,omitempty"` // on the object's own labels

	// Path overrides the kind's path, as [Options.Path] does. Without a Kind it
	// matches only documents that have it, and the top level only those without
	// a kind. For Helm it is the prefix of the keys.
	Path []string `json:"path,omitempty"`
}

// String names the target for a message, as in "Deployment kube-system/coredns".
func (t Target) String() string {
	return workload.Target(t).String()
}
