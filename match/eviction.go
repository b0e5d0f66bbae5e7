package match

import (
	"iter"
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

	for taint, after := range evictions(l, taints) {
		if !evicted || after < soonest.After {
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

	for taint, after := range evictions(l, taints) {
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

// evictions yields each taint that evicts the pod, with how long it lets the pod stay.
func evictions(l toleration.List, taints []corev1.Taint) iter.Seq2[corev1.Taint, time.Duration] {
	return func(yield func(corev1.Taint, time.Duration) bool) {
		finder := taintmatch.NewFinder(l, len(taints))
		for _, taint := range taints {
			if taint.Effect != toleration.NoExecute {
				continue
			}

			// An untolerated taint evicts at once, and one that is tolerated without seconds never does.
			var after time.Duration
			if i := finder.Find(&taint); i != taintmatch.NoMatch {
				seconds := l[i].TolerationSeconds
				if seconds == nil {
					continue
				}
				after = evictionDelay(*seconds)
			}

			if !yield(taint, after) {
				return
			}
		}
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
