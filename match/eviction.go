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

// Evicts reports whether a pod with these tolerations is evicted from a node with these
// taints, and when. For each NoExecute taint, the first toleration that matches sets the
// time, even if a later one is longer. If there are several taints, the shortest time
// wins.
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

// EvictsAt is like [Evicts], for a controller that counts the seconds from each taint's
// TimeAdded. Kubernetes' own controller does not do that: it counts from the moment when
// it sees the taint.
//
// EvictsAt returns the earliest time of eviction, which may be in the past, the taint that
// sets that time, and whether the pod is evicted at all.
//
// A taint without a TimeAdded counts from now, so its deadline moves with each call. To
// avoid that, pass new taints through [toleration.Taints.Stamp].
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
