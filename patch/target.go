package patch

import "tolerate.example/tolerate/internal/kube/workload"

// Target picks objects. An empty field matches anything. In a result, such as a [Finding],
// a Target names one object.
//
// Kinds in different API groups may have the same name. If there is no object to tell them
// apart, as in [Render], a Kind without an APIVersion means the built-in kind.
type Target struct {
	APIVersion    string `json:"apiVersion,omitempty"`
	Kind          string `json:"kind,omitempty"`
	Namespace     string `json:"namespace,omitempty"`
	Name          string `json:"name,omitempty"`
	LabelSelector string `json:"labelSelector,omitempty"` // on the object's own labels

	// Path leads to the map that holds the tolerations, in place of the kind's usual path.
	// It is written like [Options.Path]. For the Helm formats, it is the prefix of the keys.
	//
	// If Kind is empty, the target matches only documents that have this path. The top
	// level, {"."}, then matches only documents that have no kind.
	Path []string `json:"path,omitempty"`
}

// String names the target for a message, as in "Deployment kube-system/coredns".
func (t Target) String() string {
	return workload.Target(t).String()
}
