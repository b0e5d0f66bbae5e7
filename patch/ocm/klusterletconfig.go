package ocm

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// On ACM, a field that a KlusterletConfig sets beats the ManagedCluster's
// annotation. So a field that is set for the first time must start from what is
// in force without it.

// globalConfig applies to every cluster. A named one's nodePlacement replaces its whole.
const globalConfig = "global"

func (pl *planner) klusterletConfig(name string) *unstructured.Unstructured {
	for _, u := range pl.objects {
		if u.GetKind() == "KlusterletConfig" && u.GetName() == name {
			return u
		}
	}
	return nil
}

func (pl *planner) checkForACM() error {
	if errs := pl.placement.Validate(nil, toleration.Features{}); len(errs) > 0 {
		return source.Unsupported("ACM takes no Gt or Lt toleration")
	}
	return nil
}

func (pl *planner) placeKlusterletConfig(u *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	if err := pl.checkForACM(); err != nil {
		return nil, err
	}
	fallbacks, err := pl.fallbacks(u, target)
	if err != nil {
		return nil, err
	}
	change := func(p *patch.Placement) error {
		own := (*codec.Placement)(p)
		add := codec.Placement(pl.placement)
		if global := pl.klusterletConfig(globalConfig); global != nil && own.IsEmpty() {
			inherited, err := patch.Read(global, nil)
			if err != nil {
				return err
			}
			*p = inherited
		}
		for _, f := range codec.Fields() {
			if own.Has(f) || !add.Has(f) {
				continue
			}
			if slices.ContainsFunc(fallbacks, func(other codec.Placement) bool { return !other.Same(f, fallbacks[0]) }) {
				// No one value suits all, and their own annotations are patched anyway.
				add.Take(f, codec.Placement{})
				continue
			}
			own.Take(f, fallbacks[0].Clone())
		}
		return patch.Add(patch.Placement(add))(p)
	}
	return patch.Diff(u, change, types.MergePatchType, nil)
}

// fallbacks returns what is in force, where a config says nothing, on each cluster that uses it.
func (pl *planner) fallbacks(config *unstructured.Unstructured, target patch.Target) (all []codec.Placement, _ error) {
	var users []map[string]string
	for _, u := range pl.objects {
		if u.GetKind() == "ManagedCluster" && (target.Name == globalConfig || u.GetAnnotations()[configAnnotation] == target.Name) {
			users = append(users, u.GetAnnotations())
		}
	}
	if len(users) == 0 {
		users = append(users, nil)
		own, _ := patch.Read(config, nil) // Diff reports an error
		if slices.ContainsFunc([]site.Field{site.Tolerations, site.NodeSelector}, func(f site.Field) bool {
			return codec.Placement(pl.placement).Has(f) && !codec.Placement(own).Has(f)
		}) {
			pl.warn(finding.Replaces, "%s will hide the annotations of the ManagedClusters that use it; give those to keep what they have", target)
		}
	}
	for _, annotations := range users {
		p, err := annotated(withDefault(annotations))
		if err != nil {
			return nil, err
		}
		all = append(all, codec.Placement(p))
	}
	return all, nil
}
