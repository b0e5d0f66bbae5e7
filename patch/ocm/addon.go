package ocm

import (
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
)

// An add-on refers to its configs in lists, whose entries name a group and a
// resource. Which list holds the reference depends on the kind and its version:
//
//	ManagedClusterAddOn              spec.configs[]                         any number
//	ClusterManagementAddOn v1alpha1  spec.supportedConfigs[].defaultConfig  one of each resource
//	ClusterManagementAddOn v1beta1   spec.defaultConfigs[]                  one of each resource
//
// Each entry of spec.installStrategy.placements may have its own configs as well.

const (
	configResource = "addondeploymentconfigs"
	// noDefault is the name by which v1beta1 says that there is no default config.
	noDefault = "__reserved_no_default__"
)

// patchAddOn returns the patch that makes an add-on use our config, or nil if it does.
func (pl *planner) patchAddOn(addOn *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	version := addOn.GroupVersionKind().Version
	if version != "v1alpha1" && version != "v1beta1" {
		return nil, source.Unsupported("the version %q is unknown; use v1alpha1 or v1beta1", version)
	}

	spec, err := tree.FromValue(addOn.Object["spec"])
	if err != nil {
		return nil, err
	}
	edit := listEditor{spec: spec, changes: tree.NewMap()}

	switch {
	case target.Kind == clusterAddOnKind:
		edit.revise([]string{"configs"}, func(refs *tree.Node) *tree.Node {
			return pl.appendReference(refs, target)
		})
	case version == "v1alpha1":
		edit.revise([]string{"supportedConfigs"}, func(refs *tree.Node) *tree.Node {
			return pl.setDefault(refs, target, "defaultConfig")
		})
	default:
		edit.revise([]string{"defaultConfigs"}, func(refs *tree.Node) *tree.Node {
			return pl.setDefault(refs, target)
		})
		pl.warn(finding.NeedsConversion, "%s: v1beta1's defaultConfigs needs the hub's conversion webhook; "+
			"without it, the field is accepted and then lost", target)
	}
	edit.revise([]string{"installStrategy", "placements"}, func(placements *tree.Node) *tree.Node {
		return pl.appendToPlacements(placements, target)
	})

	if edit.err != nil {
		return nil, edit.err
	}
	if edit.changes.IsEmpty() {
		return nil, nil
	}
	return lockedPatch(addOn, map[string]any{"spec": edit.changes.Value()})
}

// listEditor gathers the lists of a spec that change. A merge patch replaces a
// list, so each is kept whole.
type listEditor struct {
	spec    *tree.Node
	changes *tree.Node
	err     error // set if a field that should be a list is not
}

// revise passes the list at path, which may be absent, through change.
func (e *listEditor) revise(path []string, change func(list *tree.Node) *tree.Node) {
	list := e.spec.At(path...)
	if !list.IsNull() && !list.Is(tree.List) {
		e.err = fmt.Errorf("spec.%s must be a list", tree.PathString(path))
		return
	}

	if revised := change(list); !tree.Equal(revised, list) {
		e.changes = e.changes.With(path, revised)
	}
}

// appendToPlacements adds our config to each entry of an install strategy that has
// a config of its own, since that one hides the default.
func (pl *planner) appendToPlacements(placements *tree.Node, target patch.Target) *tree.Node {
	for i, placement := range placements.Items() {
		refs := placement.At("configs")
		if slices.ContainsFunc(refs.Items(), isConfigReference) {
			placements = placements.With([]string{strconv.Itoa(i), "configs"}, pl.appendReference(refs, target))
		}
	}
	return placements
}

// appendReference adds our config to a list that may hold several of one resource.
func (pl *planner) appendReference(refs *tree.Node, target patch.Target) *tree.Node {
	for _, ref := range refs.Items() {
		if isConfigReference(ref) && pl.refersToOurs(ref) {
			return refs
		}
	}

	if i := slices.IndexFunc(refs.Items(), isConfigReference); i >= 0 {
		pl.warn(finding.OtherConfig, "%s also refers to the config %s; an add-on may read only the last one, "+
			"so consider putting the placement into that one", target, referredName(refs.Kids[i]))
	}
	return refs.Append(pl.withOurName(newConfigReference()))
}

// setDefault puts our config into a list that has one entry for each resource.
// nameAt is the path, within an entry, of the map that has the name and the namespace.
func (pl *planner) setDefault(refs *tree.Node, target patch.Target, nameAt ...string) *tree.Node {
	i := slices.IndexFunc(refs.Items(), isConfigReference)
	if i < 0 {
		return refs.Append(pl.withOurName(newConfigReference(), nameAt...))
	}

	old := refs.Kids[i].At(nameAt...)
	hasDefault := old.TextAt("name") != "" && old.TextAt("name") != noDefault
	if hasDefault && !pl.refersToOurs(old) {
		pl.warn(finding.Replaces, "%s has room for one default AddOnDeploymentConfig, so its patch replaces %s; "+
			"to keep that one's settings, name it as the config and give it too", target, referredName(old))
	}
	return refs.With([]string{strconv.Itoa(i)}, pl.withOurName(refs.Kids[i], nameAt...))
}

// newConfigReference returns a reference to an AddOnDeploymentConfig that has no name yet.
func newConfigReference() *tree.Node {
	return tree.NewMap().Add("group", tree.String(addOnGroup)).Add("resource", tree.String(configResource))
}

// isConfigReference reports whether ref is about AddOnDeploymentConfigs, and not another resource.
func isConfigReference(ref *tree.Node) bool {
	return ref.TextAt("group") == addOnGroup && ref.TextAt("resource") == configResource
}

func (pl *planner) refersToOurs(ref *tree.Node) bool {
	return pl.namesOurConfig(ref.TextAt("namespace"), ref.TextAt("name"))
}

// withOurName returns ref with our config's name and namespace at a path within it.
func (pl *planner) withOurName(ref *tree.Node, at ...string) *tree.Node {
	ref = ref.With(slices.Concat(at, []string{"name"}), tree.String(pl.options.Name))
	return ref.With(slices.Concat(at, []string{"namespace"}), tree.String(pl.options.Namespace))
}

func referredName(ref *tree.Node) string {
	return ref.TextAt("namespace") + "/" + ref.TextAt("name")
}
