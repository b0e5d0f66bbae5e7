package site

import (
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
)

// Release says what sort of stand-in an object is for workloads that it does not
// hold. A controller makes those from a chart, or from files elsewhere.
type Release int

// The sorts of release.
const (
	NoRelease         Release = iota
	FluxHelmRelease           // takes values and patches
	FluxKustomization         // takes patches
	ArgoApplication           // takes values or patches, as its source has it
	K3sHelmChart              // is named, but cannot be edited
)

// releases is the one list of such kinds.
var releases = []struct {
	group, kind string
	sort        Release
}{
	{group: "helm.toolkit.fluxcd.io", kind: "HelmRelease", sort: FluxHelmRelease},
	{group: "kustomize.toolkit.fluxcd.io", kind: "Kustomization", sort: FluxKustomization},
	{group: "argoproj.io", kind: "Application", sort: ArgoApplication},
	{group: "argoproj.io", kind: "ApplicationSet", sort: ArgoApplication},
	{group: "helm.cattle.io", kind: "HelmChart", sort: K3sHelmChart},
	{group: "helm.cattle.io", kind: "HelmChartConfig", sort: K3sHelmChart},
}

// ReleaseOf returns the sort of release that an object is, or NoRelease.
func ReleaseOf(id manifest.ID) Release {
	for _, row := range releases {
		if id.Is(row.group, row.kind) {
			return row.sort
		}
	}

	return NoRelease
}

// IsEditable reports whether values or patches can be written into a release of this sort.
func (r Release) IsEditable() bool {
	return r != NoRelease && r != K3sHelmChart
}

// InstallsWorkloads reports whether an object has an operator install a chart or some manifests,
// in a way that is not understood here.
func InstallsWorkloads(id manifest.ID) bool {
	switch manifest.Group(id.APIVersion) + "/" + id.Kind {
	case "fluxcd.controlplane.io/FluxInstance",
		"helm.crossplane.io/Release",
		"helm.m.crossplane.io/Release",
		"fleet.cattle.io/GitRepo",
		"fleet.cattle.io/HelmOp",
		"kappctrl.k14s.io/App",
		"packaging.carvel.dev/PackageInstall",
		"operators.coreos.com/Subscription",
		"install.istio.io/IstioOperator",
		"addons.cluster.x-k8s.io/HelmChartProxy":
		return true
	default:
		return false
	}
}

// IsRemote reports whether kustomize would fetch an item of a kustomization's resources.
func IsRemote(input string) bool {
	if strings.Contains(input, "://") || strings.Contains(input, "?ref=") || strings.HasPrefix(input, "git@") {
		return true
	}

	// Two more forms need no scheme: github.com/team/base, and deploy@git.example.com:team/base.
	end := strings.IndexAny(input, ":/")
	if end < 0 {
		return false
	}
	host := input[:end]
	isSSH := input[end] == ':' && strings.Contains(host, "@")

	return isSSH || strings.EqualFold(host, "github.com")
}
