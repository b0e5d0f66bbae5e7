package ocm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/patch"
)

// The API group of add-ons and their configs, and its versions.
const (
	addOnGroup = "addon.open-cluster-management.io"
	addOnAlpha = addOnGroup + "/v1alpha1"
	addOnBeta  = addOnGroup + "/v1beta1"
)

// The kinds that need more than a patch of their nodePlacement.
const (
	klusterletKind       = "Klusterlet"
	klusterletConfigKind = "KlusterletConfig"
	clusterKind          = "ManagedCluster"
	configKind           = "AddOnDeploymentConfig"
	hubAddOnKind         = "ClusterManagementAddOn" // an add-on, for all clusters
	clusterAddOnKind     = "ManagedClusterAddOn"    // an add-on, on one cluster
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
	// a patch for the one called "klusterlet". That patch cannot see the existing
	// tolerations, so it replaces them.
	Klusterlet []Patch `json:"klusterlet,omitempty"`
	// Config is to be created on the hub. It is nil if it was given.
	Config *unstructured.Unstructured `json:"config,omitempty"`
	// Hub has the patches for what was given of the hub's objects: the config,
	// the add-ons, ManagedClusters, KlusterletConfigs and the ClusterManager.
	Hub []Patch `json:"hub,omitempty"`
	// Annotations are for ACM's ManagedClusters that were not given.
	Annotations map[string]string `json:"annotations,omitempty"`
	// Warnings say what may keep the plan from having its intended effect.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Warning is something that may keep a plan from having its intended effect.
type Warning struct {
	// Code is a constant of package finding, such as finding.Replaces. It is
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
	o.APIVersion = cmp.Or(o.APIVersion, addOnAlpha)
	if err := o.validate(); err != nil {
		return nil, err
	}

	// Rendering also validates the placement, so it is done even if a Klusterlet is given.
	blind, err := blindKlusterletPatch(p)
	if err != nil {
		return nil, err
	}

	// The patch for one object may depend on the others, so all are read first.
	pl := planner{placement: p, options: o}
	for _, obj := range current {
		copied, err := unstructuredCopy(obj)
		if err != nil {
			return nil, err
		}
		pl.objects = append(pl.objects, copied)
	}
	for _, obj := range pl.objects {
		if err := pl.add(obj); err != nil {
			return nil, err
		}
	}

	if err := pl.addWhatWasNotGiven(blind); err != nil {
		return nil, err
	}
	pl.warnOfWholePlan()
	return &pl.plan, nil
}

// validate checks options whose defaults are filled in.
func (o Options) validate() error {
	if o.Namespace == "" {
		return errors.New("the AddOnDeploymentConfig needs a namespace on the hub")
	}
	if o.APIVersion != addOnAlpha && o.APIVersion != addOnBeta {
		return fmt.Errorf("unknown API version %q; use %s or v1beta1", o.APIVersion, addOnAlpha)
	}

	return cmp.Or(
		validateName(o.Name, validation.IsDNS1123Subdomain),
		validateName(o.Namespace, validation.IsDNS1123Label),
		validateName(o.InstallNamespace, validation.IsDNS1123Label),
	)
}

// validateName applies one of apimachinery's rules to a name, unless that is empty.
func validateName(name string, rule func(string) []string) error {
	if name == "" {
		return nil
	}
	if messages := rule(name); len(messages) > 0 {
		return fmt.Errorf("invalid name %q: %s", name, messages[0])
	}
	return nil
}

// blindKlusterletPatch returns the patch for a Klusterlet that cannot be seen.
func blindKlusterletPatch(p patch.Placement) (Patch, error) {
	target := patch.Target{
		APIVersion: "operator.open-cluster-management.io/v1",
		Kind:       klusterletKind,
		Name:       "klusterlet",
	}

	body, err := patch.Render(patch.MergePatch, p, target)
	if err != nil {
		return Patch{}, err
	}
	return Patch{Target: target, Body: bytes.TrimSuffix(body, []byte("\n"))}, nil
}
