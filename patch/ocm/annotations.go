package ocm

import (
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// The annotations of a ManagedCluster from which ACM places its klusterlet. The
// first two really have no ".io".
const (
	selectorAnnotation    = "open-cluster-management/nodeSelector"
	tolerationsAnnotation = "open-cluster-management/tolerations"
	configAnnotation      = "agent.open-cluster-management.io/klusterlet-config"
)

// acmDefault is what ACM tolerates when there is no annotation.
const acmDefault = "node-role.kubernetes.io/infra:NoSchedule"

// patchCluster returns the patch for a ManagedCluster, or nil if it needs none.
func (pl *planner) patchCluster(cluster *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	if err := pl.checkForACM(); err != nil {
		return nil, err
	}
	if err := checkAnnotations(cluster); err != nil {
		return nil, err
	}

	existing := withACMDefault(cluster.GetAnnotations())
	if name := existing[configAnnotation]; name != "" && pl.klusterletConfig(name) == nil {
		pl.warn(finding.OtherConfig, "%s uses the KlusterletConfig %s, whose nodePlacement beats the annotations, "+
			"field by field; place that too", target, name)
	}

	changed, err := changedAnnotations(existing, pl.placement)
	if err != nil {
		return nil, err
	}
	if len(changed) == 0 {
		return nil, nil
	}

	var body unstructured.Unstructured
	body.SetAnnotations(changed)
	return lockedPatch(cluster, body.Object)
}

// checkForACM refuses a placement that ACM would. It is known to be valid with
// every feature on, so only a feature can be at fault.
func (pl *planner) checkForACM() error {
	if errs := pl.placement.Validate(nil, toleration.Features{}); len(errs) > 0 {
		return source.Unsupported("ACM takes no Gt or Lt toleration")
	}
	return nil
}

// checkAnnotations refuses annotations that are not all strings. GetAnnotations
// would return none of them, and the patch would overwrite the cluster's placement.
func checkAnnotations(cluster *unstructured.Unstructured) error {
	var content struct {
		Metadata struct {
			Annotations map[string]string `json:"annotations"`
		} `json:"metadata"`
	}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(cluster.Object, &content); err != nil {
		// The converter's own text names the type that it wanted as if that were the fault.
		return source.Tagged(err, "metadata.annotations must be a map of strings; quote each value")
	}
	return nil
}

// withACMDefault returns a ManagedCluster's annotations as ACM takes them.
func withACMDefault(annotations map[string]string) map[string]string {
	defaults := toleration.MustParseList(acmDefault)

	all := map[string]string{tolerationsAnnotation: shape.Tolerations(defaults).JSON()}
	maps.Copy(all, annotations)
	return all
}

// annotatedPlacement returns the placement in a ManagedCluster's annotations.
func annotatedPlacement(annotations map[string]string) (patch.Placement, error) {
	tolerations, err := toleration.JSON.Parse(annotations[tolerationsAnnotation])
	if err != nil {
		return patch.Placement{}, fmt.Errorf("the annotation %s: %w", tolerationsAnnotation, err)
	}

	selector, err := nodeselector.Parse(annotations[selectorAnnotation])
	if err != nil {
		return patch.Placement{}, fmt.Errorf("the annotation %s: %w", selectorAnnotation, err)
	}
	return patch.Placement{Tolerations: tolerations, NodeSelector: selector}, nil
}

// changedAnnotations adds a placement to the one in the existing annotations, and
// returns the annotations that get a new value.
func changedAnnotations(existing map[string]string, added patch.Placement) (map[string]string, error) {
	current, err := annotatedPlacement(existing)
	if err != nil {
		return nil, err
	}

	next := current.DeepCopy()
	if err := patch.Add(added)(next); err != nil {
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
