package toleration

import (
	"cmp"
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
	index := taintmatch.NewIndex(l)
	decides := l.decisions(index)
	lint := linter{list: l, index: index, decides: decides, needed: l.needed(decides)}

	for i, t := range l.All() {
		lint.checkWildcard(i, t)
		lint.checkUse(i, t)
		lint.checkEmptyValue(i, t)
		lint.checkLegacyKey(i, t)
		lint.checkSeconds(i, t)
	}

	return lint.warnings
}

// linter holds what is known of a whole list. Each of its checks judges entry i, which is t.
type linter struct {
	list    List
	index   *taintmatch.Index
	decides [][]corev1.Taint // see List.decisions
	needed  []bool           // see List.needed

	warnings []Warning
}

// warn adds a warning whose message is the entry, followed by what is said of it.
func (c *linter) warn(i int, code, predicate string) {
	message := From(c.list[i]).String() + " " + predicate
	c.warnings = append(c.warnings, Warning{Code: code, Index: i, Message: message})
}

// checkWildcard warns of the entry with which no taint blocks the pod any more.
func (c *linter) checkWildcard(i int, t Toleration) {
	if t.Key != "" || t.Operator != Exists {
		return
	}

	const risk = "so the pod may return to a node that is being drained"
	if t.Effect == "" {
		c.warn(i, finding.ToleratesEverything,
			"tolerates every taint, "+risk+" and is never evicted from a dead one; name the taints instead")
		return
	}

	// PreferNoSchedule never blocks, so the other two effects are enough.
	noSchedule := c.index.Find(corev1.Taint{Key: unmentioned, Effect: NoSchedule})
	noExecute := c.index.Find(corev1.Taint{Key: unmentioned, Effect: NoExecute})
	if i == max(noSchedule, noExecute) {
		c.warn(i, finding.ToleratesEverything,
			"and an earlier entry together tolerate every taint that blocks, "+risk+"; name the taints instead")
	}
}

// checkUse warns of an entry that does not get its way, or that makes no difference.
func (c *linter) checkUse(i int, t Toleration) {
	if earlier, found := c.shadowingEntry(i, t); found {
		c.warn(i, finding.Shadowed, "never decides eviction, because "+earlier.String()+
			" comes first and matches the same taints; move it before that entry")
		return
	}

	// An invalid entry may match nothing at all, and Validate has more to say of it.
	if !c.needed[i] && t.isValid() {
		c.warn(i, finding.Redundant, "changes nothing, because other entries cover it")
	}
}

// shadowingEntry returns the earlier entry that imposes another eviction time on
// entry i, if entry i never gets to decide one.
func (c *linter) shadowingEntry(i int, t Toleration) (earlier Toleration, found bool) {
	taint := evictingTaintFor(t)
	if !t.Tolerates(taint) {
		return Toleration{}, false
	}

	evicts := func(witness corev1.Taint) bool { return witness.Effect == NoExecute }
	if slices.ContainsFunc(c.decides[i], evicts) {
		return Toleration{}, false
	}

	first := c.index.Find(taint)
	if c.list.outcome(first, taint) == c.list.outcome(i, taint) {
		return Toleration{}, false
	}

	return From(c.list[first]), true
}

// evictingTaintFor returns a NoExecute taint that t matches, if it matches any.
func evictingTaintFor(t Toleration) corev1.Taint {
	taint := corev1.Taint{Key: cmp.Or(t.Key, unmentioned), Value: t.Value, Effect: NoExecute}

	// A bound that is no integer matches nothing, so any number serves for it.
	bound, _ := taintmatch.Integer(t.Value)

	switch t.Operator {
	case Exists:
		taint.Value = unmentioned
	case Gt:
		taint.Value = strconv.FormatInt(bound+1, 10)
	case Lt:
		taint.Value = strconv.FormatInt(bound-1, 10)
	}

	return taint
}

// checkEmptyValue warns of Equal to "", which is what a key with no operator means.
func (c *linter) checkEmptyValue(i int, t Toleration) {
	wantsNoValue := t.Operator == Equal && t.Value == ""
	if !wantsNoValue || t.Key == "" || isValueless(t.Key) {
		return
	}

	t.Operator = Exists
	c.warn(i, finding.EmptyValue,
		"matches only a taint without a value; for any value use operator Exists: "+t.String())
}

// isValueless reports whether Kubernetes itself sets this taint, without a value.
func isValueless(key string) bool {
	return key == wellknown.Master || key == wellknown.ControlPlane || strings.HasPrefix(key, "node.kubernetes.io/")
}

func (c *linter) checkLegacyKey(i int, t Toleration) {
	if t.Key != wellknown.Master {
		return
	}

	successor := corev1.Taint{Key: wellknown.ControlPlane, Effect: cmp.Or(t.Effect, NoSchedule)}
	if c.index.Find(successor) == taintmatch.NoMatch {
		c.warn(i, finding.LegacyMaster,
			"names a taint that is now called "+wellknown.ControlPlane+"; tolerate that too")
	}
}

func (c *linter) checkSeconds(i int, t Toleration) {
	if t.Seconds.N > wellknown.MaxSeconds {
		c.warn(i, finding.SecondsOverflow, "overflows the eviction controller's timer, which may then fire at once; "+
			"omit the seconds to stay for ever")
	}
}
