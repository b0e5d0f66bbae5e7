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
	// Namespace is the config's namespace on the hub. It is required.
	Namespace string
	// Name is the config's name. The default is "tolerate-placement".
	Name string
	// APIVersion is the config's API version. The default is addon.open-cluster-management.io/v1alpha1,
	// which every hub serves without a conversion webhook.
	APIVersion string
	// InstallNamespace is the agentInstallNamespace of a new config. Leave it empty to keep
	// each add-on in its current namespace. The field is written even then, because the
	// API server's default for it would move some add-ons.
	InstallNamespace string
}

// Patch is a JSON merge patch for one object. If the object that you gave had a
// resourceVersion, the patch carries it, and fails if the object has changed since.
type Patch struct {
	Target patch.Target    `json:"target"`
	Body   json.RawMessage `json:"body"`
}

// Plan lists what to create and what to patch in order to place the klusterlet and the
// add-ons. An object that needs no change gets no patch.
type Plan struct {
	// Klusterlet holds the patches to apply on the managed cluster. If you gave no Klusterlet,
	// it holds a patch for the one named "klusterlet". That patch cannot see the existing
	// tolerations, so it replaces them.
	Klusterlet []Patch `json:"klusterlet,omitempty"`
	// Config is the AddOnDeploymentConfig to create on the hub. It is nil if you gave that config.
	Config *unstructured.Unstructured `json:"config,omitempty"`
	// Hub holds the patches to apply on the hub. They are for the objects that you gave: the
	// config, the add-ons, ManagedClusters, KlusterletConfigs and the ClusterManager.
	Hub []Patch `json:"hub,omitempty"`
	// Annotations place the klusterlet on ACM. Set them on each ManagedCluster that you did not give.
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
// Pass the objects that exist as current. Give each ClusterManagementAddOn or
// ManagedClusterAddOn that you want to place, as v1alpha1 or v1beta1. You may also give the
// Klusterlet, the AddOnDeploymentConfig, ManagedClusters, KlusterletConfigs and the
// ClusterManager. Place does not modify these objects.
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
