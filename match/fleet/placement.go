package fleet

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// placement is a pod's tolerations, selector and required affinity, as the scheduler
// sees them. Within one question there is one for all the pods that are alike, so
// what depends on it alone is worked out once.
type placement struct {
	spec     *corev1.PodSpec
	compiled *match.Pod // made when it is first needed
}

// placementOf returns the question's placement for p.
func (c *contents) placementOf(p codec.Placement) *placement {
	key := appendKey(nil, p)
	if known := c.placements[string(key)]; known != nil {
		return known
	}

	pl := &placement{spec: &corev1.PodSpec{
		Tolerations:  p.Tolerations.Effective(c.features),
		NodeSelector: p.NodeSelector,
		Affinity:     &corev1.Affinity{NodeAffinity: term.Affinity(term.Required(p.NodeAffinity), nil)},
	}}
	c.placements[string(key)] = pl

	return pl
}

func (pl *placement) prepared() *match.Pod {
	if pl.compiled == nil {
		pl.compiled = match.Prepare(pl.spec)
	}

	return pl.compiled
}

func (pl *placement) fields() codec.Placement {
	return codec.Placement{
		Tolerations:  pl.spec.Tolerations,
		NodeSelector: pl.spec.NodeSelector,
		NodeAffinity: pl.spec.Affinity.NodeAffinity,
	}
}

func (pl *placement) terms() []corev1.NodeSelectorTerm {
	return cmp.Or(term.Required(pl.spec.Affinity.NodeAffinity), &corev1.NodeSelector{}).NodeSelectorTerms
}

// everyTaint returns the tolerations of a pod that no taint blocks.
func everyTaint() toleration.List {
	return toleration.List{{Operator: toleration.Exists}}
}

// appendKey appends a text that only an equal placement has, preferred terms aside.
func appendKey(key []byte, p codec.Placement) []byte {
	for _, t := range p.Tolerations {
		key = appendWords(key, t.Key, string(t.Operator), t.Value, string(t.Effect))
		if t.TolerationSeconds != nil {
			key = strconv.AppendInt(key, *t.TolerationSeconds, 10)
		}
		key = append(key, ',')
	}
	key = appendWords(key)

	selected := slices.AppendSeq(make([]string, 0, 8), maps.Keys(p.NodeSelector))
	slices.Sort(selected)
	for _, label := range selected {
		key = appendWords(key, label, p.NodeSelector[label])
	}

	required := term.Required(p.NodeAffinity)
	if required == nil {
		return key
	}
	key = appendWords(key)

	for _, t := range required.NodeSelectorTerms {
		for _, requirements := range [][]corev1.NodeSelectorRequirement{t.MatchExpressions, t.MatchFields} {
			for _, r := range requirements {
				key = appendWords(key, r.Key, string(r.Operator))
				key = appendWords(key, r.Values...)
			}
			key = appendWords(key)
		}
	}

	return key
}

// appendWords appends each word with its length before it, and then a zero.
func appendWords(key []byte, words ...string) []byte {
	for _, word := range words {
		key = binary.AppendUvarint(key, uint64(len(word))+1)
		key = append(key, word...)
	}

	return append(key, 0)
}
