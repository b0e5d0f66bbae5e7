package ocm

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
)

// planner builds the plan for one call of [Place].
type planner struct {
	placement patch.Placement
	options   Options
	objects   []*unstructured.Unstructured // copies of those that were given

	plan Plan
}

func (pl *planner) warn(code, format string, args ...any) {
	pl.plan.Warnings = append(pl.plan.Warnings, Warning{Code: code, Message: fmt.Sprintf(format, args...)})
}

// wasGiven reports whether one of the objects is of that kind.
func (pl *planner) wasGiven(kind string) bool {
	return slices.ContainsFunc(pl.objects, func(obj *unstructured.Unstructured) bool { return obj.GetKind() == kind })
}

// add puts the patch for an object into the plan, if the object needs one.
func (pl *planner) add(obj *unstructured.Unstructured) error {
	target := patch.Target{
		APIVersion: obj.GetAPIVersion(),
		Kind:       obj.GetKind(),
		Namespace:  obj.GetNamespace(),
		Name:       obj.GetName(),
	}
	if !strings.HasSuffix(obj.GroupVersionKind().Group, ".open-cluster-management.io") {
		return fmt.Errorf("%s of %q is not an Open Cluster Management object", target, target.APIVersion)
	}

	body, err := pl.patchFor(obj, target)
	if err != nil {
		return fmt.Errorf("%s: %w", target, err)
	}
	if body == nil {
		return nil
	}

	// Only the Klusterlet lives on the managed cluster.
	if target.Kind == klusterletKind {
		pl.plan.Klusterlet = append(pl.plan.Klusterlet, Patch{Target: target, Body: body})
	} else {
		pl.plan.Hub = append(pl.plan.Hub, Patch{Target: target, Body: body})
	}
	return nil
}

// patchFor returns the merge patch for an object, or nil if it needs none.
func (pl *planner) patchFor(obj *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	switch target.Kind {
	case hubAddOnKind, clusterAddOnKind:
		return pl.patchAddOn(obj, target)
	case clusterKind:
		return pl.patchCluster(obj, target)
	case klusterletConfigKind:
		return pl.patchKlusterletConfig(obj, target)
	case configKind:
		return pl.patchConfig(obj, target)
	default:
		// This refuses a kind that has no placement.
		return patch.Diff(obj, patch.Add(pl.placement), types.MergePatchType, nil)
	}
}

// isOurConfig reports whether an object is the AddOnDeploymentConfig that the options name.
func (pl *planner) isOurConfig(obj *unstructured.Unstructured) bool {
	return obj.GetKind() == configKind && pl.namesOurConfig(obj.GetNamespace(), obj.GetName())
}

func (pl *planner) namesOurConfig(namespace, name string) bool {
	return namespace == pl.options.Namespace && name == pl.options.Name
}

// patchConfig returns the patch for an AddOnDeploymentConfig, or nil if it needs none.
func (pl *planner) patchConfig(config *unstructured.Unstructured, target patch.Target) ([]byte, error) {
	if !pl.isOurConfig(config) {
		pl.warn(finding.OtherConfig, "%s is left as it is: the placement goes into %s/%s",
			target, pl.options.Namespace, pl.options.Name)
		return nil, nil
	}
	return patch.Diff(config, pl.addToConfig, types.MergePatchType, nil)
}

// newConfig returns the AddOnDeploymentConfig to create.
func (pl *planner) newConfig() (*unstructured.Unstructured, error) {
	config := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": pl.options.APIVersion,
		"kind":       configKind,
		"metadata":   map[string]any{"name": pl.options.Name, "namespace": pl.options.Namespace},
		"spec":       map[string]any{"agentInstallNamespace": pl.options.InstallNamespace},
	}}

	_, err := patch.EditObject(config, pl.addToConfig, nil)
	return config, err
}

// addToConfig is the change to our config's placement. It warns if add-ons would
// misread the result.
func (pl *planner) addToConfig(p *patch.Placement) error {
	if err := patch.Add(pl.placement)(p); err != nil {
		return err
	}

	switch {
	case len(p.NodeSelector) == 0:
		pl.warn(finding.HalfPlacement, "add-ons made from templates ignore a config's tolerations "+
			"unless it has a node selector too; give both")
	case len(p.Tolerations) == 0:
		pl.warn(finding.HalfPlacement, "add-ons made from templates lose their own tolerations "+
			"to a config that has only a node selector; give both")
	}
	return nil
}

// addWhatWasNotGiven completes the plan for the Klusterlet, the config and the
// ManagedClusters that the caller did not pass.
func (pl *planner) addWhatWasNotGiven(blindKlusterlet Patch) error {
	if !pl.wasGiven(klusterletKind) {
		pl.plan.Klusterlet = []Patch{blindKlusterlet}
		if len(pl.placement.Tolerations) > 0 {
			pl.warn(finding.Replaces, "the Klusterlet patch replaces any tolerations that it has; "+
				"give the current Klusterlet to keep them")
		}
	}

	if !slices.ContainsFunc(pl.objects, pl.isOurConfig) {
		config, err := pl.newConfig()
		if err != nil {
			return err
		}
		pl.plan.Config = config
	}

	annotations, err := changedAnnotations(nil, pl.placement)
	pl.plan.Annotations = annotations
	return err
}

// warnOfWholePlan adds the warnings that are about no one object.
func (pl *planner) warnOfWholePlan() {
	if !pl.wasGiven(hubAddOnKind) && !pl.wasGiven(clusterAddOnKind) {
		pl.warn(finding.Unreferenced, "the AddOnDeploymentConfig does nothing until add-ons refer to it; "+
			"give the ClusterManagementAddOns or ManagedClusterAddOns")
	}
	if pl.options.APIVersion == addOnBeta {
		pl.warn(finding.NeedsConversion, "v1beta1 needs the hub's conversion webhook; "+
			"without it, fields are accepted and then lost")
	}
	if pl.options.InstallNamespace != "" {
		pl.warn(finding.MovesAddOns, "agentInstallNamespace moves add-ons that are made from templates to %s",
			pl.options.InstallNamespace)
	}

	// A ManagedCluster's patch keeps ACM's default, and its annotations place the operator too.
	if pl.wasGiven(clusterKind) {
		return
	}
	if len(pl.placement.Tolerations) > 0 {
		pl.warn(finding.Replaces, "on ACM, the tolerations annotation replaces the default, %s; "+
			"give the ManagedCluster to keep it", acmDefault)
	}
	pl.warn(finding.OperatorUnplaced, "the klusterlet operator's own pod is placed separately, "+
		"by its chart's nodeSelector and tolerations values")
}
