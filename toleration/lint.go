package toleration

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/wellknown"
)

// Warning is a finding of [List.Lint].
type Warning struct {
	// Code is stable, whereas Message may be reworded. The codes are:
	//
	//	tolerates-everything  no key and no effect
	//	shadowed              an earlier entry decides the eviction time instead
	//	redundant             dropping it changes nothing
	//	empty-value           Equal to "", where Exists was probably meant
	//	legacy-master         the old master key, without control-plane
	//	seconds-overflow      too many seconds for the eviction controller's timer
	Code    string `json:"code"`
	Index   int    `json:"index"` // of the entry
	Message string `json:"message"`
}

// Lint returns warnings, in list order, about entries that are valid but
// probably not what was meant.
func (l List) Lint() []Warning {
	var warnings []Warning
	decides := l.decisions()
	needed := l.needed(decides)
	first := newFirstMatch(l)
	for i, t := range l.All() {
		warn := func(code, format string, args ...any) {
			warnings = append(warnings, Warning{code, i, t.String() + " " + fmt.Sprintf(format, args...)})
		}
		if t.Key == "" && t.Operator == Exists && t.Effect == "" {
			warn(wellknown.ToleratesEverything, "tolerates every taint, so the pod may return to a node that is being drained and is never evicted from a dead one; name the taints instead")
		}
		if j := l.shadower(i, decides[i], first); j != noMatch {
			warn("shadowed", "never decides eviction, because %s comes first and matches the same taints; move it before that entry", From(l[j]))
		} else if !needed[i] && t.Validate(nil, everyFeature) == nil {
			warn(wellknown.Redundant, "changes nothing, because other entries cover it")
		}
		if t.Key != "" && t.Operator == Equal && t.Value == "" && !isValueless(t.Key) {
			exists := t
			exists.Operator = Exists
			warn(wellknown.EmptyValue, "matches only a taint without a value; for any value use operator Exists: %s", exists)
		}
		if t.Key == wellknown.Master && first.find(corev1.Taint{Key: wellknown.ControlPlane, Effect: cmp.Or(t.Effect, NoSchedule)}) == noMatch {
			warn("legacy-master", "names a taint that is now called %s; tolerate that too", wellknown.ControlPlane)
		}
		if t.Seconds.N > wellknown.MaxSeconds {
			warn("seconds-overflow", "overflows the eviction controller's timer, which may then fire at once; omit the seconds to stay for ever")
		}
	}
	return warnings
}

// shadower returns the earlier entry that imposes another eviction time on
// entry i, if entry i never gets to decide one.
func (l List) shadower(i int, decides []corev1.Taint, first *firstMatch) int {
	t := From(l[i])
	taint := corev1.Taint{Key: cmp.Or(t.Key, unmentioned), Value: t.Value, Effect: NoExecute}
	switch n, _ := integer(t.Value); t.Operator {
	case Exists:
		taint.Value = unmentioned
	case Gt:
		taint.Value = strconv.FormatInt(n+1, 10)
	case Lt:
		taint.Value = strconv.FormatInt(n-1, 10)
	}
	if !t.Tolerates(taint) || slices.ContainsFunc(decides, func(d corev1.Taint) bool { return d.Effect == NoExecute }) {
		return noMatch
	}
	if j := first.find(taint); l.outcome(j, taint) != l.outcome(i, taint) {
		return j
	}
	return noMatch
}

// isValueless reports whether Kubernetes itself sets this taint, without a value.
func isValueless(key string) bool {
	return key == wellknown.Master || key == wellknown.ControlPlane || strings.HasPrefix(key, "node.kubernetes.io/")
}
