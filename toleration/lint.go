package toleration

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/rule/wellknown"
)

// Warning is a finding of [List.Lint].
type Warning struct {
	// Code is a constant of package finding, such as [finding.Shadowed]. It is
	// stable, whereas Message may be reworded.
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
	first := taintmatch.NewIndex(l)
	// The entry from which on no taint blocks.
	everything := max(first.Find(corev1.Taint{Key: unmentioned, Effect: NoSchedule}), first.Find(corev1.Taint{Key: unmentioned, Effect: NoExecute}))
	for i, t := range l.All() {
		warn := func(code, format string, args ...any) {
			warnings = append(warnings, Warning{code, i, t.String() + " " + fmt.Sprintf(format, args...)})
		}
		if t.Key == "" && t.Operator == Exists && (t.Effect == "" || i == everything) {
			warn(finding.ToleratesEverything, "%s", everythingMessage(t))
		}
		if j := l.shadower(i, decides[i], first); j != taintmatch.NoMatch {
			warn(finding.Shadowed, "never decides eviction, because %s comes first and matches the same taints; move it before that entry", From(l[j]))
		} else if !needed[i] && t.Validate(nil, everyFeature) == nil {
			warn(finding.Redundant, "changes nothing, because other entries cover it")
		}
		if t.Key != "" && t.Operator == Equal && t.Value == "" && !isValueless(t.Key) {
			exists := t
			exists.Operator = Exists
			warn(finding.EmptyValue, "matches only a taint without a value; for any value use operator Exists: %s", exists)
		}
		if t.Key == wellknown.Master && first.Find(corev1.Taint{Key: wellknown.ControlPlane, Effect: cmp.Or(t.Effect, NoSchedule)}) == taintmatch.NoMatch {
			warn(finding.LegacyMaster, "names a taint that is now called %s; tolerate that too", wellknown.ControlPlane)
		}
		if t.Seconds.N > wellknown.MaxSeconds {
			warn(finding.SecondsOverflow, "overflows the eviction controller's timer, which may then fire at once; omit the seconds to stay for ever")
		}
	}
	return warnings
}

func everythingMessage(t Toleration) string {
	const advice = "so the pod may return to a node that is being drained"
	if t.Effect == "" {
		return "tolerates every taint, " + advice + " and is never evicted from a dead one; name the taints instead"
	}
	return "and an earlier entry together tolerate every taint that blocks, " + advice + "; name the taints instead"
}

// shadower returns the earlier entry that imposes another eviction time on
// entry i, if entry i never gets to decide one.
func (l List) shadower(i int, decides []corev1.Taint, first *taintmatch.Index) int {
	t := From(l[i])
	taint := corev1.Taint{Key: cmp.Or(t.Key, unmentioned), Value: t.Value, Effect: NoExecute}
	switch n, _ := taintmatch.Integer(t.Value); t.Operator {
	case Exists:
		taint.Value = unmentioned
	case Gt:
		taint.Value = strconv.FormatInt(n+1, 10)
	case Lt:
		taint.Value = strconv.FormatInt(n-1, 10)
	}
	if !t.Tolerates(taint) || slices.ContainsFunc(decides, func(d corev1.Taint) bool { return d.Effect == NoExecute }) {
		return taintmatch.NoMatch
	}
	if j := first.Find(taint); l.outcome(j, taint) != l.outcome(i, taint) {
		return j
	}
	return taintmatch.NoMatch
}

// isValueless reports whether Kubernetes itself sets this taint, without a value.
func isValueless(key string) bool {
	return key == wellknown.Master || key == wellknown.ControlPlane || strings.HasPrefix(key, "node.kubernetes.io/")
}
