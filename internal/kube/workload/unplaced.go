package workload

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// unplaced says what an object seems to make pods of, beyond the places that were found in it.
func unplaced(o manifest.Object, k site.Kind, places []site.Place, c *site.Catalog) manifest.Faults {
	switch {
	case len(k.Sites) > 0 || len(k.Uneditable) > 0:
		return append(unreachedSites(o, k, places), StrayPodSpec(o, k, places, nil)...)
	case site.ReleaseOf(o.ID) != site.NoRelease || o.Root.At("helmCharts").Is(tree.List):
		return unplacedRelease(o)
	case o.Kind == "":
		return tolerationsWithoutKind(o)
	default:
		return UnknownKind(o, c)
	}
}

// unreachedSites names what a known kind may have, and an edit of this object does not reach.
func unreachedSites(o manifest.Object, k site.Kind, places []site.Place) manifest.Faults {
	why := uneditableLists(o, k)
	if len(k.Sites) == 0 {
		return why
	}

	if k.Sites[0].Learned {
		why = append(uncreatedSites(o, k, places), why...)
	}

	for _, s := range k.Sites {
		isOfSite := func(p site.Place) bool { return slices.Equal(p.Path, s.Path) }
		if s.IfAbsent != "" && !slices.ContainsFunc(places, isOfSite) {
			why.Warn(o.Root, nil, finding.NoSite, "has no %s, %s", site.Describe(s.Path.Names()), s.IfAbsent)
		}
	}

	if len(places) == 0 && len(why) == 0 {
		why.Warn(o.Root, nil, finding.NoSite,
			"has no %s, and that is never created; add it, or place what makes its pods",
			site.Describe(k.Sites[0].Path.Names()))
	}

	return why
}

// unplacedRelease names a release, or a kustomization that inflates charts.
func unplacedRelease(o manifest.Object) manifest.Faults {
	const (
		fromChart = "is not placed, since its workloads are made from a chart"
		setValues = "set the chart's values in spec.valuesContent"
	)

	var message string

	switch {
	case site.ReleaseOf(o.ID) != site.K3sHelmChart:
		message = fromChart + " or from other files"
	case o.Kind == "HelmChart":
		// k3s writes the HelmCharts that it ships afresh at each start, which undoes an edit.
		message = fromChart + "; in it, or in a HelmChartConfig of the same name if k3s ships it, " + setValues
	default:
		message = fromChart + "; " + setValues
	}

	var why manifest.Faults
	why.Warn(o.Root, nil, finding.Release, "%s", message)

	return why
}

// tolerationsWithoutKind names the first tolerations in a document such as a chart's values.
func tolerationsWithoutKind(o manifest.Object) manifest.Faults {
	key, parent := findList(o.Root, func(_ []string, key *tree.Node) bool {
		return key.Text == string(site.Tolerations)
	})
	if key == nil {
		return nil
	}

	var why manifest.Faults
	why.Warn(key, nil, finding.NoKind,
		"has tolerations, but no kind to say where they go; if they are a pod's, give the path %s", site.Dotted(parent))

	return why
}
