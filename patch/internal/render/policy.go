package render

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// This file has the objects of the format "admission-policy". What each policy
// covers is in policyscope.go, and the CEL that it runs in policycel.go.

const policyAPIVersion = "admissionregistration.k8s.io/v1"

const (
	// The server lets an expression cost 1,000,000, and ours costs the number of a
	// placement's tolerations times that of a pod's. This leaves room for 1,000 of the pod's own.
	maxPolicyTolerations = 500
	// The server's CEL parser takes no longer expression.
	maxExpressionBytes = 100_000
	// A patch's numbers pass through a float64, which has every integer up to here.
	maxPolicySeconds = 1 << 53
)

// policyRule starts the output, for whoever reviews it or finds it in a repository.
const policyRule = `# Admission policies that place pods as they are created.
#
# - A new Pod gets the tolerations. One that it has already stays where it is, and takes the seconds given here.
# - It gets the node selector only if it has not chosen its nodes. It has, if it has a nodeName, is a DaemonSet's
#   or a mirror pod, or selects or requires any label but the operating system and the architecture.
#   Nor does it get a node selector that contradicts its operating system or architecture.
# - A DaemonSet's template gets the tolerations when it is created or updated, and its pods keep their seconds.
#
# A live Pod is never touched: running pods change only when they are made again.
# Label selectors are matched against a Pod's own labels, and not against those of its Deployment.
`

// admissionPolicies prints a policy and its binding for each kind of object that each target covers.
func admissionPolicies(scope workload.Scope, p codec.Placement) (string, error) {
	// A job for each target, with none of their kinds settled yet.
	jobs, err := BlindJobs(workload.Scope{Targets: scope.Targets, ExcludeKinds: scope.ExcludeKinds}, p)
	if err != nil {
		return "", err
	}

	p.Tolerations = toleration.List{}.Merge(p.Tolerations) // of entries that differ only in seconds, the first counts
	if err := checkPolicyHolds(p); err != nil {
		return "", err
	}

	scopes, err := policyScopes(scope, jobs)
	if err != nil {
		return "", err
	}

	// A DaemonSet gets only the tolerations in any case.
	if scope.OnlyTolerates(podKind) || !slices.ContainsFunc(scopes, policyScope.isForPods) {
		p.NodeSelector = nil
	}
	if p.IsEmpty() {
		return "", source.Unsupported(
			"an admission policy can give these kinds only tolerations, and the placement has none; " +
				"for a node selector, edit or patch the workloads",
		)
	}

	var documents []string
	for _, s := range scopes {
		program := programFor(s, p)
		if program.longest() > maxExpressionBytes {
			return "", source.Unsupported("the policy would need an expression of more than %d bytes, "+
				"which the API server refuses; give a smaller placement, or edit the workloads", maxExpressionBytes)
		}
		documents = append(documents, "# "+s.describe()+"\n"+policy(s, program).YAML(), binding(s).YAML())
	}
	return policyRule + documentSeparator + strings.Join(documents, documentSeparator), nil
}

// checkPolicyHolds returns an error if a policy cannot carry all of p.
func checkPolicyHolds(p codec.Placement) error {
	if p.Has(site.NodeAffinity) {
		return source.Unsupported(
			"an admission policy cannot hold node affinity; use a node selector instead, or edit the workloads")
	}
	if len(p.Tolerations) > maxPolicyTolerations {
		return source.Unsupported("an admission policy holds at most %d tolerations, and there are %d; "+
			"tolerate a key with any value instead, or edit the workloads", maxPolicyTolerations, len(p.Tolerations))
	}

	for i, t := range p.Tolerations {
		seconds := t.TolerationSeconds
		if seconds != nil && (*seconds > maxPolicySeconds || *seconds < -maxPolicySeconds) {
			return source.Unsupported("an admission policy cannot carry the seconds of %s exactly; "+
				"use 0 to %d, or leave them out to tolerate the taint for ever",
				p.Tolerations[i:i+1], int64(maxPolicySeconds))
		}
	}
	return nil
}

func policy(s policyScope, program policyProgram) *tree.Node {
	spec := tree.NewMap().
		Add("matchConstraints", s.constraints()).
		Add("matchConditions", namedExpressions(program.conditions)).
		// A pod that outgrows the server's budget for CEL must not be refused for it.
		Add("failurePolicy", tree.Keyword("Ignore")).
		// A webhook that runs later may replace the list. A second run changes nothing otherwise.
		Add("reinvocationPolicy", tree.Keyword("IfNeeded")).
		Add("variables", namedExpressions(program.variables)).
		Add("mutations", tree.ListOf(program.mutations, mutation))

	return header(policyAPIVersion, "MutatingAdmissionPolicy", s.metadata()).Add("spec", spec)
}

func binding(s policyScope) *tree.Node {
	spec := tree.NewMap().Add("policyName", tree.String(s.name()))
	return header(policyAPIVersion, "MutatingAdmissionPolicyBinding", s.metadata()).Add("spec", spec)
}

// namedExpressions returns variables or match conditions, or nil if there are none.
func namedExpressions(all []namedExpression) *tree.Node {
	if len(all) == 0 {
		return nil
	}
	return tree.ListOf(all, func(e namedExpression) *tree.Node {
		return tree.NewMap().Add("name", tree.Keyword(e.name)).Add("expression", tree.Literal(e.text+"\n"))
	})
}

// mutation is always a JSON patch. The server refuses an apply configuration that
// names the tolerations, since that list is atomic.
func mutation(expression string) *tree.Node {
	return tree.NewMap().
		Add("patchType", tree.Keyword("JSONPatch")).
		Add("jsonPatch", tree.NewMap().Add("expression", tree.Literal(expression+"\n")))
}

func refuseObjectsForPolicy(merge) (string, error) {
	return "", source.Unsupported("admission-policy always keeps what each pod has, and takes no current objects; " +
		"give namespaces or a label selector instead")
}
