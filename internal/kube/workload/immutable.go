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
		return r.checkJob()
	case "Pod":
		return r.checkPod()
	default:
		return nil
	}
}

func (r Revision) checkJob() error {
	// An owner may change its annotation alone, which is always allowed.
	if isJobMutable(r.Root) || tree.Equal(r.Root.At("spec"), r.Next.At("spec")) {
		return nil
	}

	return forbidden("a Job's placement may change only while it is suspended and has no active pods")
}

// isJobMutable is the rule from Kubernetes 1.36. An older server also refuses a Job that has run
// before, and says so itself.
func isJobMutable(job *tree.Node) bool {
	if !job.At("spec", "suspend").IsTrue() {
		return false
	}

	status := job.At("status")
	if !status.At("active").IsNull() && status.TextAt("active") != "0" {
		return false
	}

	// Once a Job has started, its controller must have confirmed that it is suspended.
	isConfirmed := slices.ContainsFunc(status.At("conditions").Items(), func(condition *tree.Node) bool {
		return condition.TextAt("type") == "Suspended" && condition.TextAt("status") == "True"
	})

	return isConfirmed || status.At("startTime").IsNull()
}

func (r Revision) checkPod() error {
	for i, reading := range r.Readings {
		if slices.Equal(reading.Steps, []string{"spec"}) {
			isGated := !reading.Node.At("schedulingGates").IsEmpty()

			return checkPodUpdate(reading.Own, r.Outcomes[i].After, isGated)
		}
	}

	return nil
}

// checkPodUpdate applies the server's rules for a Pod. It may gain tolerations. While a scheduling
// gate holds it back, it may also be narrowed to fewer nodes.
func checkPodUpdate(old, next codec.Placement, isGated bool) error {
	errs := next.Tolerations.ValidateUpdate(old.Tolerations, field.NewPath("spec", "tolerations"))
	if len(errs) > 0 {
		// The error about a dropped entry comes last, and is the one about what may change.
		return fmt.Errorf("%w: %w", ErrImmutable, errs[len(errs)-1])
	}

	selectsAlike := old.Same(site.NodeSelector, next) && old.Same(site.NodeAffinity, next)

	switch {
	case !isGated && !selectsAlike:
		return forbidden("a Pod's nodeSelector and node affinity cannot change, unless it has a scheduling gate")
	case !old.NodeSelector.Matches(next.NodeSelector):
		return forbidden("a gated Pod's nodeSelector may only gain keys")
	case !onlyAppends(term.Required(old.NodeAffinity), term.Required(next.NodeAffinity)):
		return forbidden("a gated Pod's required node affinity keeps its terms, " +
			"and each may only gain requirements at its end")
	default:
		return nil
	}
}

func forbidden(reason string) error {
	return fmt.Errorf("%w: %s", ErrImmutable, reason)
}

// onlyAppends reports whether next has the terms of old, each with at most some more requirements
// at its end. A Pod without any term may get whatever terms it likes.
func onlyAppends(old, next *corev1.NodeSelector) bool {
	if old == nil || len(old.NodeSelectorTerms) == 0 {
		return true
	}

	return next != nil && slices.EqualFunc(old.NodeSelectorTerms, next.NodeSelectorTerms, isStartOf)
}

// isStartOf reports whether next begins with the requirements of old, in the same spelling.
func isStartOf(old, next corev1.NodeSelectorTerm) bool {
	// An empty term selects nothing, so adding to it would widen.
	if term.IsEmpty(old) {
		return term.IsEmpty(next)
	}

	next.MatchExpressions = next.MatchExpressions[:min(len(next.MatchExpressions), len(old.MatchExpressions))]
	next.MatchFields = next.MatchFields[:min(len(next.MatchFields), len(old.MatchFields))]

	return term.SpeltAlike(old, next)
}
