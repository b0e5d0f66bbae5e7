package workload

import (
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/toleration"
)

// traps are what an operator does with a change that the manifest does not show.
var traps = map[string]func(consequence){
	"Workflow": argoMerge, "WorkflowTemplate": argoMerge, "ClusterWorkflowTemplate": argoMerge, "CronWorkflow": argoMerge,
	"SparkApplication": sparkSelectors, "CephCluster": cephOSDs, "Elasticsearch": elasticSpread,
}

// argoMerge warns where Argo merges two lists of tolerations by their keys.
func argoMerge(c consequence) {
	if len(c.at.Outer) > 0 {
		return
	}
	referenced := c.at.Node.At("workflowTemplateRef") != nil
	if referenced {
		c.warn(finding.MergedByOperator, "it refers to a WorkflowTemplate, whose templates keep any placement of their own; place that too")
	}
	if !c.changed(site.Tolerations) || !referenced && c.at.Node.At("templateDefaults", "tolerations").IsEmpty() {
		return
	}
	keys := map[string]bool{"": true}
	for _, t := range c.after.Tolerations {
		if keys[t.Key] {
			c.warn(finding.MergedByOperator, "Argo merges its tolerations with others by their keys, which fails for %s; give each a key of its own", toleration.From(t))
		}
		keys[t.Key] = true
	}
}

func sparkSelectors(c consequence) {
	isRole := len(c.at.Outer) > 0
	if isRole && c.changed(site.NodeSelector) && c.after.Has(site.NodeSelector) && !c.Root.At("spec", "nodeSelector").IsEmpty() {
		c.warn(finding.MergedByOperator, "the operator refuses spec.nodeSelector beside a role's own; move its labels into driver and executor")
	}
}

func cephOSDs(c consequence) {
	if slices.Contains(c.at.Steps, "all") && c.Root.At("spec", "storage", "onlyApplyOSDPlacement").IsTrue() {
		c.warn(finding.MergedByOperator, "with onlyApplyOSDPlacement, OSDs take nothing from spec.placement.all; give the path spec.placement.osd too")
	}
}

func elasticSpread(c consequence) {
	if c.after.Has(site.NodeAffinity) && c.at.Node.At("affinity") == nil {
		c.warn(finding.MergedByOperator, "any affinity replaces the operator's default, which spreads the pods over hosts; add a podAntiAffinity to keep that")
	}
}
