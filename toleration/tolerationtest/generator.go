package tolerationtest

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/toleration"
)

// Generator makes random tolerations, taints, nodes and pod specs. It draws on
// few keys and values, so that they often match, and these include words that
// trip parsers and YAML.
//
// A seed gives the same values within one version of this module. The zero
// Generator has the seed 0. A Generator is not safe for concurrent use.
type Generator struct {
	// NearlyValid makes some values invalid, each by a small mistake. Otherwise
	// the API server accepts everything that is generated.
	NearlyValid bool
	// Features are those of the cluster to generate for.
	Features toleration.Features

	source rand.PCG
}

// NewGenerator returns a generator of valid values.
func NewGenerator(seed uint64) *Generator {
	return &Generator{source: *rand.NewPCG(seed, 0)}
}

// The common words make matches likely. The odd ones are valid too, but look like
// a keyword, a number or a boolean, or are as long as is allowed.
var (
	commonKeys = []string{"pool", "gpu", "example.com/zone"}
	oddKeys    = []string{
		"key", "value", "effect", "operator", "all", "Exists", "NoSchedule", "null", "y", "on", "op", "for", "in",
		"010", "tolerations", "Tolerations", "Pool", corev1.TaintNodeUnschedulable, strings.Repeat("k", 63),
	}

	commonValues = []string{"", "a", "b", "5", "7"}
	oddValues    = []string{
		"true", "yes", "null", "y", "0", "6", "007", "1.10", "1e3", "A", "key", "all", "Exists", "NoSchedule",
		"9223372036854775807", strings.Repeat("v", 63),
	}
)

// intBelow draws a number from 0 to n-1.
func (g *Generator) intBelow(n int) int {
	return rand.New(&g.source).IntN(n)
}

func (g *Generator) oneIn(n int) bool {
	return g.intBelow(n) == 0
}

// slips decides whether to make a mistake at this point.
func (g *Generator) slips() bool {
	return g.NearlyValid && g.oneIn(8)
}

func pick[T any](g *Generator, items ...T) T {
	return items[g.intBelow(len(items))]
}

// several draws between least and most items, both included.
func several[T any](g *Generator, least, most int, draw func() T) []T {
	var items []T
	for range least + g.intBelow(most-least+1) {
		items = append(items, draw())
	}
	return items
}

// word draws a key or a value, and may spoil it.
func (g *Generator) word(common, odd []string) string {
	word := pick(g, common...)
	if g.oneIn(5) {
		word = pick(g, odd...)
	}
	if !g.slips() {
		return word
	}

	// The last two take a name, or a prefix, to about its greatest length.
	at := g.intBelow(len(word) + 1)
	inserted := pick(g, "-", ".", "_", "/", "//", " ", "=", ":", "*", "+", "\n", "é", "X", "UP.io/",
		strings.Repeat("x", 60), strings.Repeat("x.", 126)+"x/")
	return word[:at] + inserted + word[at:]
}

func (g *Generator) key() string {
	if g.slips() && g.oneIn(3) {
		return ""
	}
	return g.word(commonKeys, oddKeys)
}

func (g *Generator) value() string {
	return g.word(commonValues, oddValues)
}

func (g *Generator) effect() toleration.Effect {
	if g.slips() {
		return pick[toleration.Effect](g, "", "noschedule", "NO_EXECUTE", "NoSelect", "NoSchedule ")
	}
	return pick(g, wellknown.Effects()...)
}

// Toleration returns a toleration, whose operator is sometimes omitted.
func (g *Generator) Toleration() corev1.Toleration {
	t := toleration.Toleration{Key: g.key(), Operator: pick(g, "", toleration.Equal, toleration.Exists)}
	switch {
	case g.oneIn(12):
		t.Key = ""
		t.Operator = toleration.Exists
	case g.Features.ComparisonOperators && g.oneIn(3):
		t.Operator = pick(g, toleration.Gt, toleration.Lt)
		t.Value = pick(g, "-5", "0", "4", "5", "6", "7", strconv.FormatInt(math.MaxInt64, 10))
	case t.Operator != toleration.Exists:
		t.Value = g.value()
	}
	if g.slips() {
		t.Operator = pick(g, "exists", "In", "Equals", toleration.Exists, toleration.Gt, toleration.Lt)
	}

	if !g.oneIn(4) {
		t.Effect = g.effect()
	}

	// Seconds are valid only with NoExecute.
	isTimed := t.Effect == toleration.NoExecute && g.oneIn(2)
	if isTimed || g.slips() {
		t.Seconds = toleration.For(pick[int64](g, -1, 0, 4, 8, 300, math.MaxInt64))
	}
	return t.Core()
}

// Tolerations returns up to five tolerations.
func (g *Generator) Tolerations() toleration.List {
	return several(g, 0, 5, g.Toleration)
}

// Taint returns a taint.
func (g *Generator) Taint() corev1.Taint {
	return corev1.Taint{Key: g.key(), Value: g.value(), Effect: g.effect()}
}

// Taints returns up to three taints, for one node.
func (g *Generator) Taints() (taints []corev1.Taint) {
	for _, taint := range several(g, 0, 3, g.Taint) {
		// The API server refuses two taints with the same key and effect.
		isRepeat := slices.ContainsFunc(taints, func(earlier corev1.Taint) bool { return earlier.MatchTaint(&taint) })
		if !isRepeat || g.NearlyValid {
			taints = append(taints, taint)
		}
	}
	return taints
}

// labels draws up to most labels. It returns nil for none.
func (g *Generator) labels(most int) map[string]string {
	keys := several(g, 0, most, g.key)
	if len(keys) == 0 {
		return nil
	}

	labels := map[string]string{}
	for _, key := range keys {
		labels[key] = g.value()
	}
	return labels
}

func (g *Generator) nodeName() string {
	return "node-" + strconv.Itoa(g.intBelow(3))
}

// Node returns a node with labels and taints, which is sometimes cordoned. Names repeat.
func (g *Generator) Node() *corev1.Node {
	return &corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: g.nodeName(), Labels: g.labels(5)},
		Spec:       corev1.NodeSpec{Taints: g.Taints(), Unschedulable: g.oneIn(10)},
	}
}

// PodSpec returns a spec with one container and tolerations, and sometimes a
// node selector or node affinity.
func (g *Generator) PodSpec() *corev1.PodSpec {
	spec := &corev1.PodSpec{
		Containers:  []corev1.Container{{Name: "main", Image: "example.com/main"}},
		Tolerations: g.Tolerations(),
	}

	if g.oneIn(3) {
		spec.NodeSelector = g.labels(2)
	}
	if !g.oneIn(2) {
		spec.Affinity = &corev1.Affinity{NodeAffinity: g.nodeAffinity()}
	}
	return spec
}

// nodeAffinity draws required terms, and sometimes a preferred one.
func (g *Generator) nodeAffinity() *corev1.NodeAffinity {
	required := &corev1.NodeSelector{}
	if !g.slips() {
		required.NodeSelectorTerms = several(g, 1, 3, g.term)
	}

	var preferred []corev1.PreferredSchedulingTerm
	if g.oneIn(4) {
		weight := pick[int32](g, 1, 50, 100)
		if g.slips() {
			weight = pick[int32](g, -1, 0, 101)
		}
		preferred = append(preferred, corev1.PreferredSchedulingTerm{Weight: weight, Preference: g.term()})
	}

	return &corev1.NodeAffinity{
		RequiredDuringSchedulingIgnoredDuringExecution:  required,
		PreferredDuringSchedulingIgnoredDuringExecution: preferred,
	}
}

// term draws a term, which is sometimes empty.
func (g *Generator) term() corev1.NodeSelectorTerm {
	var t corev1.NodeSelectorTerm
	if !g.oneIn(8) {
		t.MatchExpressions = several(g, 1, 2, g.expression)
	}
	if g.oneIn(6) {
		t.MatchFields = append(t.MatchFields, g.field())
	}
	return t
}

// field draws an entry of matchFields. Its slip is to be shaped like an expression.
func (g *Generator) field() corev1.NodeSelectorRequirement {
	req := corev1.NodeSelectorRequirement{
		Key:      metav1.ObjectNameField,
		Operator: pick(g, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn),
		Values:   []string{g.nodeName()},
	}

	if g.NearlyValid && g.oneIn(4) {
		req = g.expression()
		req.Key = pick(g, req.Key, metav1.ObjectNameField)
	}
	return req
}

// expression draws an entry of matchExpressions.
func (g *Generator) expression() corev1.NodeSelectorRequirement {
	operators := []corev1.NodeSelectorOperator{
		corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt,
		corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist,
	}

	req := corev1.NodeSelectorRequirement{Key: g.key(), Operator: pick(g, operators...)}
	switch req.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		req.Values = several(g, 1, 3, g.value)
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		// An odd bound may be no number. The API server accepts that, and the scheduler does not.
		req.Values = []string{g.word([]string{"5", "6", "7"}, oddValues)}
	}

	if g.slips() {
		req.Operator = pick(g, append(operators, "", "in", "Equal")...)
	}
	return req
}
