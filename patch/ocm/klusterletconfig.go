package ocm

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/patch"
)

// On ACM, a klusterlet's placement comes from one KlusterletConfig: the one that
// its ManagedCluster names, or the global one if that has no nodePlacement. Each
// field that the config leaves out comes from the ManagedCluster's annotation.
//
// So setting a field for the first time hides what was in force, and the patch must
// carry that over. If the annotation tolerates "a" and the config has no
// tolerations, adding "b" to the config must give it both "a" and "b".

// globalConfig is the name of the KlusterletConfig that applies to every cluster.
const globalConfig = "global"

// klusterletConfig returns the KlusterletConfig of that name, or nil if it was not given.
func (pl *planner) klusterletConfig(name string) *unstructured.Unstructured {
	for _, obj := range pl.objects {
		if obj.GetKind() == klusterletConfigKind && obj.GetName() == name {
			return obj
		}
	}
	return nil
}

// patchKlusterletConfig returns the patch for a KlusterletConfig, or nil if it needs none.
func (pl *planner) patchKlusterletConfig(config *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	if err := pl.checkForACM(); err != nil {
		return nil, err
	}

	users := pl.annotationsOfUsers(target.Name)
	usersAreUnknown := len(users) == 0
	if usersAreUnknown {
		// Suppose a cluster without annotations, for which ACM's default is in force.
		users = append(users, nil)
	}

	var fallbacks []codec.Placement
	for _, annotations := range users {
		fallback, err := annotatedPlacement(withACMDefault(annotations))
		if err != nil {
			return nil, err
		}
		fallbacks = append(fallbacks, codec.Placement(fallback))
	}

	change := func(p *patch.Placement) error {
		if usersAreUnknown && pl.setsNewField(*p) {
			pl.warn(finding.Replaces, "%s will hide the annotations of the ManagedClusters that use it; "+
				"give those to keep what they have", target)
		}
		if err := pl.inheritGlobal(p); err != nil {
			return err
		}
		return pl.addOverFallbacks(p, fallbacks)
	}
	return patch.Diff(config, change, types.MergePatchType, nil)
}

// annotationsOfUsers returns the annotations of each given ManagedCluster to which
// the named KlusterletConfig applies.
func (pl *planner) annotationsOfUsers(configName string) []map[string]string {
	var users []map[string]string
	for _, obj := range pl.objects {
		if obj.GetKind() != clusterKind {
			continue
		}

		annotations := obj.GetAnnotations()
		if configName == globalConfig || annotations[configAnnotation] == configName {
			users = append(users, annotations)
		}
	}
	return users
}

// setsNewField reports whether the placement to add has a field that own lacks.
func (pl *planner) setsNewField(own patch.Placement) bool {
	for _, field := range codec.Fields() {
		if codec.Placement(pl.placement).Has(field) && !codec.Placement(own).Has(field) {
			return true
		}
	}
	return false
}

// inheritGlobal fills an empty placement with that of the global config, if it was
// given. Any nodePlacement in a named config hides the whole of the global one.
func (pl *planner) inheritGlobal(p *patch.Placement) error {
	global := pl.klusterletConfig(globalConfig)
	if global == nil || !codec.Placement(*p).IsEmpty() {
		return nil
	}

	inherited, err := patch.Read(global, nil)
	if err != nil {
		return err
	}
	*p = inherited
	return nil
}

// addOverFallbacks adds the placement to a config's own. A field that the config
// lacks starts from the fallbacks, which are what its clusters' annotations say.
func (pl *planner) addOverFallbacks(p *patch.Placement, fallbacks []codec.Placement) error {
	own := (*codec.Placement)(p)
	added := codec.Placement(pl.placement)

	for _, field := range codec.Fields() {
		if own.Has(field) || !added.Has(field) {
			continue
		}

		differs := func(other codec.Placement) bool { return !other.Same(field, fallbacks[0]) }
		if slices.ContainsFunc(fallbacks, differs) {
			// No one value suits all the clusters, so the config stays without the field.
			// They are placed all the same, since their annotations are patched too.
			added.Take(field, codec.Placement{})
		} else {
			own.Take(field, fallbacks[0].Clone())
		}
	}
	return patch.Add(patch.Placement(added))(p)
}
