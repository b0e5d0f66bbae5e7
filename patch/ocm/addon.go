package ocm

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
)

const (
	configResource = "addondeploymentconfigs"
	// noDefault is the name by which v1beta1 says that there is no default config.
	noDefault = "__reserved_no_default__"
)

// reference returns the patch that makes an add-on use our config, or nil if it does.
func (pl *planner) reference(u *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	spec, err := tree.FromValue(u.Object["spec"])
	if err != nil {
		return nil, err
	}
	version := u.GroupVersionKind().Version
	if version != "v1alpha1" && version != "v1beta1" {
		return nil, source.Unsupported("the version %q is unknown; use v1alpha1 or v1beta1", version)
	}
	changes := tree.NewMap()
	edit := func(path []string, revise func(list *tree.Node) *tree.Node) {
		list := spec.At(path...)
		if !list.IsNull() && !list.Is(tree.List) {
			err = fmt.Errorf("spec.%s must be a list", tree.PathString(path))
		} else if next := revise(list); !tree.Equal(next, list) {
			changes = changes.With(path, next)
		}
	}
	switch {
	case u.GetKind() == "ManagedClusterAddOn":
		edit([]string{"configs"}, func(list *tree.Node) *tree.Node { return pl.appendReference(list, target) })
	case version == "v1alpha1":
		edit([]string{"supportedConfigs"}, func(list *tree.Node) *tree.Node { return pl.setDefault(list, target, "defaultConfig") })
	default:
		edit([]string{"defaultConfigs"}, func(list *tree.Node) *tree.Node { return pl.setDefault(list, target) })
		pl.warn(finding.NeedsConversion, "%s: v1beta1's defaultConfigs needs the hub's conversion webhook; without it, the field is accepted and then lost", target)
	}
	edit([]string{"installStrategy", "placements"}, func(list *tree.Node) *tree.Node {
		for i, placement := range list.Items() {
			// A placement's own config hides the default, so it needs ours as well.
			if configs := placement.At("configs"); slices.ContainsFunc(configs.Items(), isConfig) {
				list = list.With([]string{fmt.Sprint(i), "configs"}, pl.appendReference(configs, target))
			}
		}
		return list
	})
	if err != nil || changes.IsEmpty() {
		return nil, err
	}
	return lockedPatch(u, map[string]any{"spec": changes.Value()})
}

func isConfig(ref *tree.Node) bool {
	return ref.TextAt("group") == addOnGroup && ref.TextAt("resource") == configResource
}

func (pl *planner) isOurs(ref *tree.Node) bool {
	return ref.TextAt("name") == pl.options.Name && ref.TextAt("namespace") == pl.options.Namespace
}

// named returns ref with our config's name and namespace at a path within it.
func (pl *planner) named(ref *tree.Node, at ...string) *tree.Node {
	if ref == nil {
		ref = tree.NewMap().Add("group", tree.String(addOnGroup)).Add("resource", tree.String(configResource))
	}
	return ref.With(append(slices.Clip(at), "name"), tree.String(pl.options.Name)).
		With(append(slices.Clip(at), "namespace"), tree.String(pl.options.Namespace))
}

// appendReference adds ours to a list that may hold several configs of one type.
func (pl *planner) appendReference(list *tree.Node, target patch.Target) *tree.Node {
	if slices.ContainsFunc(list.Items(), func(ref *tree.Node) bool { return isConfig(ref) && pl.isOurs(ref) }) {
		return list
	}
	if i := slices.IndexFunc(list.Items(), isConfig); i >= 0 {
		pl.warn(finding.OtherConfig, "%s also refers to the config %s; an add-on may read only the last one, so consider putting the placement into that one", target, configName(list.Kids[i]))
	}
	return list.Append(pl.named(nil))
}

// setDefault sets ours in a list that has one entry for each type of config.
func (pl *planner) setDefault(list *tree.Node, target patch.Target, at ...string) *tree.Node {
	i := slices.IndexFunc(list.Items(), isConfig)
	if i < 0 {
		return list.Append(pl.named(nil, at...))
	}
	if old := list.Kids[i].At(at...); old.TextAt("name") != "" && old.TextAt("name") != noDefault && !pl.isOurs(old) {
		pl.warn(finding.Replaces, "%s has room for one default AddOnDeploymentConfig, so its patch replaces %s; to keep that one's settings, name it as the config and give it too", target, configName(old))
	}
	return list.With([]string{fmt.Sprint(i)}, pl.named(list.Kids[i], at...))
}

func configName(ref *tree.Node) string { return ref.TextAt("namespace") + "/" + ref.TextAt("name") }
