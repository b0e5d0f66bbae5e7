package workload

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
)

// IsFreeForm reports whether the keys below a field are users' own, or the server's.
func IsFreeForm(name string) bool {
	return slices.Contains([]string{"labels", "annotations", "managedFields", "status", "selector", "matchLabels", "data", "stringData"}, name)
}

// Unplaced says why an object that seems to make pods has no placement here.
func Unplaced(o manifest.Object, k site.Kind) (why manifest.Faults) {
	// Kubernetes' own groups hold pod specs only in the kinds that are known,
	// and as schemas or history.
	if len(k.Sites) > 0 || o.Kind == "" || site.IsBuiltinGroup(o.APIVersion) {
		return nil
	}
	o.Root.Walk(func(parent []string, key, value *tree.Node) bool {
		if why == nil && len(parent) > 0 && (key.Text == "containers" || key.Text == string(site.Tolerations)) && value.Is(tree.List) {
			why.Warn(key, manifest.FieldPath(parent), wellknown.UnknownKind,
				"the kind %s of %s is unknown, but this looks like a pod spec; to use it, give its kind and the path %s",
				o.Kind, o.APIVersion, strings.Join(parent, "."))
		}
		return why == nil && !IsFreeForm(key.Text)
	})
	return why
}
