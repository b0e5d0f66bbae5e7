package ocm

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The first two have no ".io".
const (
	selectorAnnotation    = "open-cluster-management/nodeSelector"
	tolerationsAnnotation = "open-cluster-management/tolerations"
	configAnnotation      = "agent.open-cluster-management.io/klusterlet-config"
)

// acmDefault is what ACM tolerates when there is no annotation.
const acmDefault = "node-role.kubernetes.io/infra:NoSchedule"

// annotated returns the placement in a ManagedCluster's annotations.
func annotated(existing map[string]string) (p patch.Placement, err error) {
	p.Tolerations, err = toleration.JSON.Parse(existing[tolerationsAnnotation])
	if err != nil {
		return p, fmt.Errorf("the annotation %s: %w", tolerationsAnnotation, err)
	}
	p.NodeSelector, err = nodeselector.Parse(existing[selectorAnnotation])
	if err != nil {
		return p, fmt.Errorf("the annotation %s: %w", selectorAnnotation, err)
	}
	return p, nil
}

// withDefault returns a ManagedCluster's annotations as ACM takes them.
func withDefault(annotations map[string]string) map[string]string {
	all := map[string]string{tolerationsAnnotation: shape.Tolerations(toleration.MustParseList(acmDefault)).JSON()}
	maps.Copy(all, annotations)
	return all
}

// annotations returns the annotations that p gives, merged with the existing ones.
func annotations(p patch.Placement, existing map[string]string) (map[string]string, error) {
	current, err := annotated(existing)
	if err != nil {
		return nil, err
	}
	next := current.DeepCopy()
	if err := patch.Add(p)(next); err != nil {
		return nil, err
	}
	changed := map[string]string{}
	if !next.Tolerations.Equal(current.Tolerations) {
		changed[tolerationsAnnotation] = shape.Tolerations(next.Tolerations).JSON()
	}
	if !maps.Equal(next.NodeSelector, current.NodeSelector) {
		changed[selectorAnnotation] = shape.Labels(next.NodeSelector).JSON()
	}
	return changed, nil
}

// annotate returns the patch for a ManagedCluster, or nil if it needs none.
func (pl *planner) annotate(u *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	if err := pl.checkForACM(); err != nil {
		return nil, err
	}
	existing := withDefault(u.GetAnnotations())
	if name := existing[configAnnotation]; name != "" && pl.klusterletConfig(name) == nil {
		pl.warn(finding.OtherConfig, "%s uses the KlusterletConfig %s, whose nodePlacement beats the annotations, field by field; place that too", target, name)
	}
	changed, err := annotations(pl.placement, existing)
	if err != nil || len(changed) == 0 {
		return nil, err
	}
	var body unstructured.Unstructured
	body.SetAnnotations(changed)
	return lockedPatch(u, body.Object)
}
