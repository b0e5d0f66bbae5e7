package workload

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// unplaced says what an object seems to make pods of, beyond the places that were found.
func unplaced(o manifest.Object, k site.Kind, places []site.Place, c *site.Catalog) manifest.Faults {
	var why manifest.Faults
	switch {
	case len(k.Uneditable) > 0 || len(k.Sites) > 0 && k.Sites[0].Learned:
		if why = unreached(o, k, places); len(why) > 0 || len(k.Sites) == 0 {
			return why
		}
		return absentSites(o, k, places)
	case len(k.Sites) > 0:
		return absentSites(o, k, places)
	case site.ReleaseOf(o.ID) == site.K3sHelmChart:
		why.Warn(o.Root, nil, finding.Release, "is not placed, since its workloads are made from a chart; set the chart's values in spec.valuesContent")
	case site.ReleaseOf(o.ID) != site.NoRelease || o.Root.At("helmCharts").Is(tree.List):
		why.Warn(o.Root, nil, finding.Release, "is not placed, since its workloads are made from a chart or from other files")
	case o.Kind == "":
		if key, parent := findPodSpec(o.Root, 0); key != nil && key.Text == string(site.Tolerations) {
			why.Warn(key, nil, finding.NoKind, "has tolerations, but no kind to say where they go; if they are a pod's, give the path %s", site.Dotted(parent))
		}
	default:
		return UnknownKind(o, c)
	}
	return why
}

func absentSites(o manifest.Object, k site.Kind, places []site.Place) (why manifest.Faults) {
	for _, s := range k.Sites {
		found := slices.ContainsFunc(places, func(p site.Place) bool { return slices.Equal(p.Path, s.Path) })
		if s.IfAbsent != "" && !found {
			why.Warn(o.Root, nil, finding.NoSite, "has no %s, %s", site.Describe(s.Path.Names()), s.IfAbsent)
		}
	}
	if len(places) == 0 && len(why) == 0 {
		why.Warn(o.Root, nil, finding.NoSite, "has no %s, and that is never created; add it, or place what makes its pods", site.Describe(k.Sites[0].Path.Names()))
	}
	return why
}

// UnknownKind warns of an object whose kind is not in the catalog, if it seems to hold a pod spec.
func UnknownKind(o manifest.Object, c *site.Catalog) (why manifest.Faults) {
	if o.Kind == "" || site.ReleaseOf(o.ID) != site.NoRelease || site.MakesNoPods(o.ID) {
		return nil
	}
	key, parent := findPodSpec(o.Root, 1)
	if key == nil {
		return nil
	}
	advice := fmt.Sprintf("to use it, give its CRD, or its kind and the path %s", site.Dotted(parent))
	if usual, known := c.Lookup("", o.Kind); known && usual.Builtin {
		advice = fmt.Sprintf("its API version is usually %s, or else, %s", usual.APIVersion, advice)
	}
	if IsSpecDoubled(parent) {
		advice = fmt.Sprintf(`"spec" is doubled, so this is probably ignored, and belongs at %s`, tree.PathString(parent[1:]))
	}
	why.Warn(key, manifest.FieldPath(parent), finding.UnknownKind,
		"the kind %s of %s is unknown, but this looks like a pod spec; %s", o.Kind, o.APIVersion, advice)
	return why
}

// IsSpecDoubled reports whether a path starts with a slip that pasting makes.
func IsSpecDoubled(path []string) bool {
	return len(path) > 1 && path[0] == "spec" && path[1] == "spec"
}

// findPodSpec returns the first key, at least so deep, that only a pod spec would have.
func findPodSpec(root *tree.Node, depth int) (found *tree.Node, at []string) {
	root.Walk(func(parent []string, key, value *tree.Node) bool {
		isMark := key.Text == string(site.Tolerations) || key.Text == "containers" && depth > 0
		if found == nil && len(parent) >= depth && isMark && value.Is(tree.List) {
			found = key
			at = slices.Clone(parent)
		}
		return found == nil && !manifest.IsFreeForm(key.Text)
	})
	return found, at
}
