package match

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/toleration"
)

// Eviction says when a pod is removed from a node, and for which taint.
type Eviction struct {
	// After counts from when the controller sees the taint. Where the seconds
	// overflow it saturates, whereas the controller's timer wraps around.
	After time.Duration `json:"after"`
	Taint corev1.Taint  `json:"taint"` // the one that decides
}

// Evicts reports whether a pod with these tolerations is evicted from a node
// with these taints. For each NoExecute taint the first matching entry counts,
// and not the longest; across taints the shortest time wins.
func Evicts(l toleration.List, taints []corev1.Taint) (Eviction, bool) {
	var soonest Eviction
	evicted := false

	finder := taintmatch.NewFinder(l, len(taints))
	for _, taint := range taints {
		after, evicts := evictsAfter(l, finder, &taint)
		if evicts && (!evicted || after < soonest.After) {
			soonest = Eviction{After: after, Taint: *taint.DeepCopy()}
			evicted = true
		}
	}
	return soonest, evicted
}

// EvictsAt is [Evicts] for controllers that count from each taint's TimeAdded, or
// from now if it has none. Kubernetes' own does not: it counts from when it sees the taint.
//
// It returns the earliest time, which may be in the past, and the taint that sets
// it. Stamp new taints with [toleration.Taints.Stamp], or their time moves with now.
func EvictsAt(l toleration.List, taints []corev1.Taint, now time.Time) (time.Time, corev1.Taint, bool) {
	var earliest time.Time
	var cause corev1.Taint
	evicted := false

	finder := taintmatch.NewFinder(l, len(taints))
	for _, taint := range taints {
		after, evicts := evictsAfter(l, finder, &taint)
		if !evicts {
			continue
		}

		added := now
		if !taint.TimeAdded.IsZero() {
			added = taint.TimeAdded.Time
		}

		if at := added.Add(after); !evicted || at.Before(earliest) {
			earliest = at
			cause = *taint.DeepCopy()
			evicted = true
		}
	}
	return earliest, cause, evicted
}

// evictsAfter returns how long one taint lets the pod stay, and reports whether it
// evicts the pod at all. The finder is that of l.
func evictsAfter(l toleration.List, finder taintmatch.Finder, taint *corev1.Taint) (time.Duration, bool) {
	if taint.Effect != toleration.NoExecute {
		return 0, false
	}

	// An untolerated taint evicts at once, and one that is tolerated without seconds never does.
	first := finder.Find(taint)
	switch {
	case first == taintmatch.NoMatch:
		return 0, true
	case l[first].TolerationSeconds == nil:
		return 0, false
	default:
		return evictionDelay(*l[first].TolerationSeconds), true
	}
}

// evictionDelay converts tolerationSeconds. A negative number counts as zero, and
// one that overflows as the longest duration.
func evictionDelay(seconds int64) time.Duration {
	if seconds > wellknown.MaxSeconds {
		return math.MaxInt64
	}
	return time.Duration(max(seconds, 0)) * time.Second
}
