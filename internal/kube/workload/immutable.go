package workload

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
)

// ErrImmutable is patch.ErrImmutable.
var ErrImmutable = errors.New("immutable")

// CheckMutable refuses a revision that the API server forbids on a live Pod or Job.
func (r Revision) CheckMutable() error {
	if !r.Known.Builtin || !r.IsLive() {
		return nil
	}
	switch r.Known.Name {
	case "Job":
		if !isJobMutable(r.Root) && !tree.Equal(r.Root.At("spec"), r.Next.At("spec")) {
			return fmt.Errorf("%w: a Job's placement may change only while it is suspended and has no active pods", ErrImmutable)
		}
	case "Pod":
		for i, reading := range r.Readings {
			if slices.Equal(reading.Steps, []string{"spec"}) {
				return checkPodUpdate(reading.Own, r.Outcomes[i].After, !reading.Node.At("schedulingGates").IsEmpty())
			}
		}
	}
	return nil
}

// isJobMutable is the rule from Kubernetes 1.36. An older server also refuses a
// Job that has run before, and says so itself.
func isJobMutable(job *tree.Node) bool {
	status := job.At("status")
	stopped := slices.ContainsFunc(status.At("conditions").Items(), func(c *tree.Node) bool {
		return c.TextAt("type") == "Suspended" && c.TextAt("status") == "True"
	})
	idle := status.At("active").IsNull() || status.TextAt("active") == "0"
	return job.At("spec", "suspend").IsTrue() && idle && (stopped || status.At("startTime").IsNull())
}

func checkPodUpdate(old, next codec.Placement, gated bool) error {
	if errs := next.Tolerations.ValidateUpdate(old.Tolerations, field.NewPath("spec", "tolerations")); len(errs) > 0 {
		return fmt.Errorf("%w: %w", ErrImmutable, errs[0])
	}
	var reason string
	switch {
	case !gated && (!old.Same(site.NodeSelector, next) || !old.Same(site.NodeAffinity, next)):
		reason = "a Pod's nodeSelector and node affinity cannot change, unless it has a scheduling gate"
	case !old.NodeSelector.Matches(next.NodeSelector):
		reason = "a gated Pod's nodeSelector may only gain keys"
	case !onlyAppends(term.Required(old.NodeAffinity), term.Required(next.NodeAffinity)):
		reason = "a gated Pod's required node affinity keeps its terms, and each may only gain requirements at its end"
	default:
		return nil
	}
	return fmt.Errorf("%w: %s", ErrImmutable, reason)
}

func onlyAppends(old, next *corev1.NodeSelector) bool {
	if old == nil || len(old.NodeSelectorTerms) == 0 {
		return true
	}
	return next != nil && slices.EqualFunc(old.NodeSelectorTerms, next.NodeSelectorTerms, func(old, next corev1.NodeSelectorTerm) bool {
		if term.IsEmpty(old) {
			return term.IsEmpty(next)
		}
		next.MatchExpressions = next.MatchExpressions[:min(len(next.MatchExpressions), len(old.MatchExpressions))]
		next.MatchFields = next.MatchFields[:min(len(next.MatchFields), len(old.MatchFields))]
		return term.SpeltAlike(old, next)
	})
}
