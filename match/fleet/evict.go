package fleet

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// evict fills in the Pods of a family that the change deletes.
func (f *forecast) evict(o *outcome) {
	// A DaemonSet's controller goes by the template as it is written, and not as it is admitted.
	var daemon *placement
	if o.isDaemonSet() {
		daemon = f.placementOf(o.daemonTemplate().asSent())
	}

	drained := 0
	spared := map[*placement]bool{}
	for _, p := range o.pods {
		if !f.touches(p) || f.admit(p).refusal != nil {
			continue
		}
		o.touched = append(o.touched, p)

		eviction := PodEviction{Pod: p.target.Name, Node: p.node}
		after, isDeleted := f.deletion(p, daemon)
		isMovable := !p.isDaemon() && !p.isStatic()

		pl := f.admit(p).placement

		switch {
		case isMovable && f.change.Drain && (!isDeleted || after > 0):
			drained++ // a drain does not wait for a toleration's seconds
		case isDeleted:
			eviction.AfterSeconds = int64(after.Seconds())
			if !spared[pl] {
				spared[pl] = true
				o.SparedBy = o.SparedBy.Merge(f.tolerationsForNewTaints(pl.spec.Tolerations))
			}
		case isMovable && f.isReplaced[f.nodeOf(p)]:
			// Karpenter drains the node, which nobody has asked for.
		default:
			continue
		}

		o.evicted = append(o.evicted, p)
		o.Evictions = append(o.Evictions, eviction)
	}

	slices.SortStableFunc(
		o.Evictions,
		func(a, b PodEviction) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) },
	)
	o.Drained = drained > 0 && drained == len(o.Evictions)
	o.noteJobFailure()
}

// deletion reports whether the change has a controller delete a Pod, or sooner than it would have.
func (f *forecast) deletion(p *pod, daemon *placement) (after time.Duration, isDeleted bool) {
	node := f.nodeOf(p)
	was := fateOn(f.before.nodes[node], f.admit(p).placement, daemon)
	now := fateOn(f.after.nodes[node], f.admit(p).placement, daemon)

	switch {
	case !now.isDeleted:
		return 0, false
	case !was.isDeleted:
		return now.after, true
	}

	// The controller never restarts a timer that is running, however few seconds the
	// new taint is tolerated for. Only a deletion that needs no timer comes sooner.
	return 0, now.isAtOnce && was.after > 0
}

// fate says whether a Pod is deleted from a node.
type fate struct {
	isDeleted bool
	after     time.Duration
	// isAtOnce is set if no timer is involved, which differs from one of zero seconds.
	isAtOnce bool
}

func fateOn(node *corev1.Node, pod, daemon *placement) fate {
	if daemon != nil && len(boundReasons(daemon, node, false)) > 0 {
		return fate{isDeleted: true, isAtOnce: true}
	}

	tolerations := toleration.List(pod.spec.Tolerations)
	eviction, isDeleted := match.Evicts(tolerations, node.Spec.Taints)
	isAtOnce := isDeleted && slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
		return taint.Effect == toleration.NoExecute && !tolerations.Tolerates(taint)
	})

	return fate{isDeleted: isDeleted, after: eviction.After, isAtOnce: isAtOnce}
}

// noteJobFailure says what the evictions do to a Job, which counts each as a failure.
func (o *outcome) noteJobFailure() {
	if o.target.Kind != "Job" || len(o.evicted) == 0 {
		return
	}

	switch {
	case o.template == nil:
		o.note(finding.JobMayFail,
			"Each eviction counts against the Job's backoffLimit, so it may fail for good; give the Job to know.")
	case int64(len(o.evicted)) > o.template.controller.spareFailures:
		o.isJobOver = true
		o.note(finding.JobFails, "The Job fails for good: its backoffLimit or its podFailurePolicy allows no retry.")
	case o.template.controller.mayFailSooner:
		o.note(finding.JobMayFail, "The Job may fail for good, by its podFailurePolicy or its backoffLimitPerIndex.")
	}
}
