package ocm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/patch"
)

const (
	addOnGroup = "addon.open-cluster-management.io"
	configKind = "AddOnDeploymentConfig"
)

// Options describe the AddOnDeploymentConfig that carries the placement.
type Options struct {
	Namespace string // on the hub; required
	Name      string // by default "tolerate-placement"
	// APIVersion is addon.open-cluster-management.io/v1alpha1 by default, which
	// every hub serves without a conversion webhook.
	APIVersion string
	// InstallNamespace is the agentInstallNamespace of a new config. If it is
	// empty, the config says "", which leaves each add-on where it is. The field
	// is always written, since the server's default would move some add-ons.
	InstallNamespace string
}

// Patch is a JSON merge patch for one object. It carries the object's
// resourceVersion, if that was given.
type Patch struct {
	Target patch.Target    `json:"target"`
	Body   json.RawMessage `json:"body"`
}

// Plan is everything that places the klusterlet and the add-ons. A list of
// patches leaves out the objects that are as they should be.
type Plan struct {
	// Klusterlet is for the managed cluster. If no Klusterlet was given, it is
	// a blind patch for the one called "klusterlet", and replaces its tolerations.
	Klusterlet []Patch `json:"klusterlet,omitempty"`
	// Config is to be created on the hub. It is nil if it was given.
	Config *unstructured.Unstructured `json:"config,omitempty"`
	// Hub has the patches for what was given of the hub's objects: the config,
	// the add-ons, ManagedClusters, KlusterletConfigs and the ClusterManager.
	Hub []Patch `json:"hub,omitempty"`
	// Annotations are for ACM's ManagedClusters that were not given.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Warnings name the traps that apply.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Warning is something that may keep a plan from having its intended effect.
type Warning struct {
	// Code is a constant of package finding, such as [finding.Replaces]. It is
	// stable, whereas Message may be reworded.
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Place returns the plan that adds p to the klusterlet and to the add-ons.
//
// current are the objects that exist: each ClusterManagementAddOn or
// ManagedClusterAddOn to place, in either API version, and optionally the
// Klusterlet, the config, ManagedClusters, KlusterletConfigs and the
// ClusterManager. They are left untouched.
func Place(p patch.Placement, o Options, current ...runtime.Object) (*Plan, error) {
	o.Name = cmp.Or(o.Name, wellknown.Placement)
	o.APIVersion = cmp.Or(o.APIVersion, addOnGroup+"/v1alpha1")
	if err := o.validate(); err != nil {
		return nil, err
	}
	klusterlet := patch.Target{APIVersion: "operator.open-cluster-management.io/v1", Kind: "Klusterlet", Name: "klusterlet"}
	blind, err := patch.Render(patch.MergePatch, p, klusterlet)
	if err != nil {
		return nil, err
	}
	pl := planner{placement: p, options: o, given: map[string]bool{}}
	for _, obj := range current {
		u, err := unstructuredCopy(obj)
		if err != nil {
			return nil, err
		}
		pl.objects = append(pl.objects, u)
	}
	for _, u := range pl.objects {
		if err := pl.add(u); err != nil {
			return nil, err
		}
	}
	if !pl.given["Klusterlet"] {
		pl.Klusterlet = []Patch{{klusterlet, blind[:len(blind)-1]}}
		if len(p.Tolerations) > 0 {
			pl.warn(finding.Replaces, "the Klusterlet patch replaces any tolerations that it has; give the current Klusterlet to keep them")
		}
	}
	if !pl.given[configKind] {
		pl.Config = &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": o.APIVersion, "kind": configKind,
			"metadata": map[string]any{"name": o.Name, "namespace": o.Namespace},
			"spec":     map[string]any{"agentInstallNamespace": o.InstallNamespace},
		}}
		if err := pl.placeConfig(pl.Config); err != nil {
			return nil, err
		}
	}
	pl.Annotations, err = annotations(p, nil)
	if err != nil {
		return nil, err
	}
	pl.warnOfRest()
	return &pl.Plan, nil
}

func (o Options) validate() error {
	if o.Namespace == "" {
		return errors.New("the AddOnDeploymentConfig needs a namespace on the hub")
	}
	if o.APIVersion != addOnGroup+"/v1alpha1" && o.APIVersion != addOnGroup+"/v1beta1" {
		return fmt.Errorf("unknown API version %q; use %s/v1alpha1 or v1beta1", o.APIVersion, addOnGroup)
	}
	for name, msgs := range map[string][]string{
		o.Name:             validation.IsDNS1123Subdomain(o.Name),
		o.Namespace:        validation.IsDNS1123Label(o.Namespace),
		o.InstallNamespace: validation.IsDNS1123Label(cmp.Or(o.InstallNamespace, o.Namespace)),
	} {
		if name != "" && len(msgs) > 0 {
			return fmt.Errorf("invalid name %q: %s", name, msgs[0])
		}
	}
	return nil
}

type planner struct {
	Plan
	placement patch.Placement
	options   Options
	objects   []*unstructured.Unstructured
	given     map[string]bool // by kind
}

func (pl *planner) warn(code, format string, args ...any) {
	pl.Warnings = append(pl.Warnings, Warning{code, fmt.Sprintf(format, args...)})
}

func (pl *planner) add(u *unstructured.Unstructured) (err error) {
	target := patch.Target{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName()}
	if group := u.GroupVersionKind().Group; !strings.HasSuffix(group, ".open-cluster-management.io") {
		return fmt.Errorf("%s of %q is not an Open Cluster Management object", target, u.GetAPIVersion())
	}
	var body []byte
	switch u.GetKind() {
	case "ClusterManagementAddOn", "ManagedClusterAddOn":
		pl.given["add-on"] = true
		body, err = pl.reference(u, target)
	case "ManagedCluster":
		body, err = pl.annotate(u, target)
	case "KlusterletConfig":
		body, err = pl.placeKlusterletConfig(u, target)
	case configKind:
		if target.Name != pl.options.Name || target.Namespace != pl.options.Namespace {
			pl.warn(finding.OtherConfig, "%s is left as it is: the placement goes into %s/%s", target, pl.options.Namespace, pl.options.Name)
			return nil
		}
		body, err = patch.Diff(u, patch.Add(pl.placement), types.MergePatchType, nil)
		if err == nil {
			err = pl.placeConfig(u)
		}
	default:
		body, err = patch.Diff(u, patch.Add(pl.placement), types.MergePatchType, nil)
	}
	pl.given[u.GetKind()] = true
	switch {
	case err != nil:
		return fmt.Errorf("%s: %w", target, err)
	case body == nil:
	case u.GetKind() == "Klusterlet":
		pl.Klusterlet = append(pl.Klusterlet, Patch{target, body})
	default:
		pl.Hub = append(pl.Hub, Patch{target, body})
	}
	return nil
}

// placeConfig adds the placement to config, and warns if add-ons would misread the result.
func (pl *planner) placeConfig(config *unstructured.Unstructured) error {
	_, err := patch.EditObject(config, func(p *patch.Placement) error {
		err := patch.Add(pl.placement)(p)
		if len(p.NodeSelector) == 0 {
			pl.warn(finding.HalfPlacement, "add-ons made from templates ignore a config's tolerations unless it has a node selector too; give both")
		} else if len(p.Tolerations) == 0 {
			pl.warn(finding.HalfPlacement, "add-ons made from templates lose their own tolerations to a config that has only a node selector; give both")
		}
		return err
	}, nil)
	return err
}

func (pl *planner) warnOfRest() {
	if !pl.given["add-on"] {
		pl.warn(finding.Unreferenced, "the AddOnDeploymentConfig does nothing until add-ons refer to it; give the ClusterManagementAddOns or ManagedClusterAddOns")
	}
	if pl.options.APIVersion != addOnGroup+"/v1alpha1" {
		pl.warn(finding.NeedsConversion, "v1beta1 needs the hub's conversion webhook; without it, fields are accepted and then lost")
	}
	if pl.options.InstallNamespace != "" {
		pl.warn(finding.MovesAddOns, "agentInstallNamespace moves add-ons that are made from templates to %s", pl.options.InstallNamespace)
	}
	if len(pl.placement.Tolerations) > 0 && !pl.given["ManagedCluster"] {
		pl.warn(finding.Replaces, "on ACM, the tolerations annotation replaces the default, %s; give the ManagedCluster to keep it", acmDefault)
	}
	// On ACM the annotations place the operator too.
	if !pl.given["ManagedCluster"] {
		pl.warn(finding.OperatorUnplaced, "the klusterlet operator's own pod is placed separately, by its chart's nodeSelector and tolerations values")
	}
}
