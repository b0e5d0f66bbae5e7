package toleration

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/taintmatch"
	"tolerate.example/tolerate/internal/rule/wellknown"
)

// Operator says how a toleration's value relates to a taint's.
type Operator = corev1.TolerationOperator

// Effect is what a taint does to the pods that do not tolerate it.
type Effect = corev1.TaintEffect

// The operators. Gt and Lt need [Features.ComparisonOperators] on the cluster.
const (
	Equal  Operator = "Equal"  // the taint has this value
	Exists Operator = "Exists" // the taint has any value
	Gt     Operator = "Gt"     // the taint's value is a greater integer
	Lt     Operator = "Lt"     // the taint's value is a smaller integer
)

// The effects.
const (
	NoSchedule       Effect = "NoSchedule"
	PreferNoSchedule Effect = "PreferNoSchedule"
	NoExecute        Effect = "NoExecute"
)

var (
	operators = wellknown.Operators()
	effects   = wellknown.Effects()
)

// Toleration is one toleration as a comparable value. It may be invalid; see
// [Toleration.Validate].
type Toleration struct {
	Key      string   // empty, with Exists, means every key
	Operator Operator // empty means Equal
	Value    string
	Effect   Effect // empty means every effect

	// The tag makes viper refuse tolerationSeconds, which it would otherwise drop.
	Seconds Seconds `mapstructure:"tolerationSeconds"`
}

// Seconds is how long a pod may stay on a node with a NoExecute taint. The zero value
// means that there is no limit. Use [For] to set a limit.
type Seconds struct {
	N   int64
	Set bool // without it, N is ignored; [For] sets both
}

// Features says which optional feature gates a cluster has. The zero value stands for a
// cluster with the default gates.
type Features struct {
	// ComparisonOperators is the gate TaintTolerationComparisonOperators, which
	// exists from Kubernetes 1.35.
	ComparisonOperators bool
}

// For returns a limit of n seconds. Zero or less evicts at once.
func For(n int64) Seconds {
	return Seconds{N: n, Set: true}
}

// effective maps the limits that act alike to one value.
func (s Seconds) effective() Seconds {
	if !s.Set {
		return Seconds{}
	}

	return For(max(s.N, 0))
}

// isShorterThan reports whether s evicts a pod sooner than other does.
func (s Seconds) isShorterThan(other Seconds) bool {
	if !s.Set {
		return false
	}

	return !other.Set || s.effective().N < other.effective().N
}

// From converts a corev1.Toleration to a Toleration. An omitted operator becomes Equal.
func From(t corev1.Toleration) Toleration {
	u := Toleration{Key: t.Key, Operator: cmp.Or(t.Operator, Equal), Value: t.Value, Effect: t.Effect}
	if t.TolerationSeconds != nil {
		u.Seconds = For(*t.TolerationSeconds)
	}

	return u
}

// ForTaint returns the narrowest toleration for a taint, whatever its effect. It
// matches that key, that value and that effect, and no others.
func ForTaint(t corev1.Taint) Toleration {
	return Toleration{Key: t.Key, Operator: Equal, Value: t.Value, Effect: t.Effect}
}

// Core converts t to the corev1.Toleration that a PodSpec stores.
func (t Toleration) Core() corev1.Toleration {
	stored := corev1.Toleration{Key: t.Key, Operator: t.Operator, Value: t.Value, Effect: t.Effect}
	if t.Seconds.Set {
		seconds := t.Seconds.N
		stored.TolerationSeconds = &seconds
	}

	return stored
}

// identity is the part of t that decides what it matches: all but the seconds,
// with the operator filled in.
func (t Toleration) identity() Toleration {
	t.Operator = cmp.Or(t.Operator, Equal)
	t.Seconds = Seconds{}

	return t
}

// Tolerates reports whether t matches the taint. Seconds play no part. Gt and
// Lt are always understood; see [List.Effective] for a cluster without them.
func (t Toleration) Tolerates(taint corev1.Taint) bool {
	// Core would allocate for the seconds.
	stored := corev1.Toleration{Key: t.Key, Operator: t.Operator, Value: t.Value, Effect: t.Effect}

	return taintmatch.Matches(&stored, &taint)
}

// Covers reports whether t tolerates every taint that u does, for at least as long.
func (t Toleration) Covers(u Toleration) bool {
	if t.Key != "" && t.Key != u.Key {
		return false
	}
	if t.Effect != "" && t.Effect != u.Effect {
		return false
	}

	// Seconds matter only for the taints that evict.
	matchesNoExecute := u.Effect == "" || u.Effect == NoExecute
	if matchesNoExecute && t.Seconds.isShorterThan(u.Seconds) {
		return false
	}

	return t.identity().coversValues(u.identity())
}

// coversValues reports whether t matches every value that u does. Both are
// identities, and t covers the key and the effect of u.
func (t Toleration) coversValues(u Toleration) bool {
	switch {
	case t.Operator == Exists:
		return true
	case t.Operator == u.Operator && t.Value == u.Value:
		return true
	case u.Operator == Equal, u.Operator == t.Operator:
		// A bound covers a tighter one just when it admits that bound as a value.
		return t.Tolerates(corev1.Taint{Key: u.Key, Value: u.Value, Effect: u.Effect})
	default:
		return false
	}
}
