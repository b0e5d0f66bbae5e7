package workload

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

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
	case site.ReleaseOf(o.ID) != site.NoRelease:
		return unplacedRelease(o)
	case o.Root.At("helmCharts").Is(tree.List):
		return append(unplacedRelease(o), unseenInputs(o)...)
	case o.Kind == "" || manifest.Group(o.APIVersion) == "kustomize.config.k8s.io":
		return append(unseenInputs(o), tolerationsWithoutKind(o)...)
	case o.Is("", "ConfigMap"):
		return embeddedWorkloads(o)
	case site.InstallsWorkloads(o.ID):
		return unplacedInstaller(o)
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
			"has no %s, which is not safe to create; add it by hand, or place the object that makes its pods",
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
		message = fromChart + "; here (or in a HelmChartConfig of the same name, if k3s ships it), " + setValues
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
	if key == nil || o.Kind != "" {
		return nil
	}

	var why manifest.Faults
	why.Warn(key, nil, finding.NoKind,
		"has tolerations, but no kind to say where they go; if they are a pod's, give the path %s", site.Dotted(parent))

	return why
}

// unplacedInstaller names an object that has an operator install workloads from elsewhere.
func unplacedInstaller(o manifest.Object) manifest.Faults {
	var why manifest.Faults
	why.Warn(
		o.Root,
		nil,
		finding.Release,
		"is not placed, since its operator installs workloads from elsewhere; set their values or patches in it by hand",
	)

	return why
}

// unseenInputs names the remote bases and the generators of a kustomization.
func unseenInputs(o manifest.Object) manifest.Faults {
	var why manifest.Faults

	for _, list := range []string{"resources", "bases", "components"} {
		for i, input := range o.Root.At(list).Items() {
			if site.IsRemote(input.TextAt()) {
				why.Warn(
					input,
					field.NewPath(list).Index(i),
					finding.Release,
					"is remote, so its workloads are not placed",
				)
			}
		}
	}

	if first := o.Root.At("generators", "0"); first.Type() == tree.Text {
		why.Warn(first, field.NewPath("generators"), finding.Release, "may make workloads, which are not placed")
	}

	return why
}

// embeddedWorkloads names the texts in a ConfigMap from which some program makes pods.
// They go by their looks, since many are templates that cannot be parsed.
func embeddedWorkloads(o manifest.Object) manifest.Faults {
	var why manifest.Faults

	for key, value := range o.Root.At("data").Pairs() {
		text := value.TextAt()
		hasContainers := strings.Contains(text, "containers:") || strings.Contains(text, `"containers":`)
		hasImage := strings.Contains(text, "image:") || strings.Contains(text, `"image":`)

		if hasContainers && hasImage {
			why.Warn(key, field.NewPath("data").Key(key.Text), finding.Embedded,
				"holds a pod spec as text, which is not placed; edit it by hand")
		}
	}

	return why
}
