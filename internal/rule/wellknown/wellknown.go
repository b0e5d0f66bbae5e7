// Package wellknown holds the names and numbers that several packages must agree on.
package wellknown

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/spell"
)

// The operators that compare integers. k8s.io/api has constants for them only from v0.35.
const (
	Gt corev1.TolerationOperator = "Gt"
	Lt corev1.TolerationOperator = "Lt"
)

// The key of control-plane nodes, and its former name.
const (
	ControlPlane = "node-role.kubernetes.io/control-plane"
	Master       = "node-role.kubernetes.io/master"
)

// The annotations with which a Namespace places its pods.
const (
	NamespaceTolerations = "scheduler.alpha.kubernetes.io/defaultTolerations"
	NamespaceAllowed     = "scheduler.alpha.kubernetes.io/tolerationsWhitelist"
	NamespaceSelector    = "scheduler.alpha.kubernetes.io/node-selector"
)

// MaxSeconds is the most seconds that fit a time.Duration. Beyond it, the timer
// of the eviction controller wraps around.
const MaxSeconds = math.MaxInt64 / int64(time.Second)

// Placement names the patches and objects that this module generates, so that
// a later run can find them. Users' files hold it, so it must not change.
const Placement = "tolerate-placement"

// Effects returns the effects that a taint may have.
func Effects() []corev1.TaintEffect {
	return []corev1.TaintEffect{
		corev1.TaintEffectNoSchedule,
		corev1.TaintEffectPreferNoSchedule,
		corev1.TaintEffectNoExecute,
	}
}

// Operators returns the operators of a toleration. The last two need a feature gate.
func Operators() []corev1.TolerationOperator {
	return []corev1.TolerationOperator{corev1.TolerationOpEqual, corev1.TolerationOpExists, Gt, Lt}
}

// IsEffect reports whether s spells an effect as the parsers read one: in any
// letter case, and with or without underscores.
func IsEffect(s string) bool {
	_, ok := spell.Find(s, Effects())

	return ok
}

// Renamed reports whether a node label is deprecated, and what it is now called.
// The replacement is empty for a label that was dropped without one.
func Renamed(key string) (replacement string, deprecated bool) {
	replacement, deprecated = renamed[key]

	return replacement, deprecated
}

var renamed = map[string]string{
	Master:                                          ControlPlane,
	"beta.kubernetes.io/os":                         "kubernetes.io/os",
	"beta.kubernetes.io/arch":                       "kubernetes.io/arch",
	"beta.kubernetes.io/instance-type":              "node.kubernetes.io/instance-type",
	"failure-domain.beta.kubernetes.io/zone":        "topology.kubernetes.io/zone",
	"failure-domain.beta.kubernetes.io/region":      "topology.kubernetes.io/region",
	"scheduler.alpha.kubernetes.io/preferAvoidPods": "",
	"app.kubernetes.io/created-by":                  "",
}
