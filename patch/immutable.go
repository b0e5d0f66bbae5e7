package patch

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/term"
	"tolerate.example/tolerate/internal/tree"
)

// ErrImmutable is wrapped by the error for a change that the API server forbids
// on a live Pod or Job.
var ErrImmutable = errors.New("immutable")

func (x object) checkMutable(next *tree.Node) error {
	if !x.kind.Builtin || !x.root.IsLive() {
		return nil
	}
	switch x.kind.Name {
	case "Job":
		if x.root.TextAt("spec", "suspend") != "true" || !x.root.At("status", "startTime").IsNull() {
			return fmt.Errorf("%w: a Job's placement may change only while it is suspended and has never started", ErrImmutable)
		}
	case "Pod":
		before, _ := read(x.root, x.kind.Sites)
		after, _ := read(next, x.kind.Sites)
		if len(before) == 1 && len(after) == 1 {
			return checkPodUpdate(before[0].Placement, after[0].Placement, !x.root.At("spec", "schedulingGates").IsEmpty())
		}
	}
	return nil
}

func checkPodUpdate(old, next Placement, gated bool) error {
	if errs := next.Tolerations.ValidateUpdate(old.Tolerations, fieldPath([]string{"spec", tolerationsField})); len(errs) > 0 {
		return fmt.Errorf("%w: %w", ErrImmutable, errs[0])
	}
	var reason string
	switch {
	case !gated && (!maps.Equal(old.NodeSelector, next.NodeSelector) || !tree.Equal(shape.Affinity(old.NodeAffinity), shape.Affinity(next.NodeAffinity))):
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
		return termKey(old) == termKey(next)
	})
}
