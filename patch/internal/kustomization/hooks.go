package kustomization

import (
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/spell"
)

// warnOfHooks names the workloads that a HelmRelease's post-renderer may never see.
// Only a release that has a postRenderStrategy is known to be for a Flux that can patch hooks.
func (h *host) warnOfHooks(picked []workload.Workload) {
	const most = 5

	if h.hooksInDoubt == nil {
		return
	}

	var hooks []string
	for _, w := range picked {
		if w.Root.TextAt("metadata", "annotations", "helm.sh/hook") != "" {
			hooks = append(hooks, workload.TargetOf(w.ID).String())
		}
	}

	if len(hooks) > 0 {
		h.warnings.Warn(h.hooksInDoubt, nil, finding.NoHooks,
			"helm-controller up to 1.4 never patches hooks, such as %s; place those through the chart's values, "+
				"or, with a later version, set postRenderStrategy to combined", strings.Join(spell.Few(hooks, most), ", "))
	}
}
