package fleet

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// No node's name has a slash.
const poolPrefix = "pool/"

// IsPool reports whether a name in an answer is a pool's, such as "pool/gpu", and not a node's.
func IsPool(name string) bool { return strings.HasPrefix(name, poolPrefix) }

// Assume adds a pool whose nodes would have these labels and taints.
func (c *Cluster) Assume(name string, labels nodeselector.Labels, taints toleration.Taints) error {
	if errs := slices.Concat(labels.Validate(field.NewPath("labels")), toleration.ValidateTaints(taints, field.NewPath("taints"))); len(errs) > 0 {
		return errs[0]
	}
	if c.held.has(poolPrefix + name) {
		return fmt.Errorf("there is a pool named %q already", name)
	}
	p := &pool.Pool{Name: name, Labels: nodeselector.Labels{}, Taints: taints.Clone()}
	maps.Copy(p.Labels, labels)
	more := newContents()
	more.addPool(p)
	c.held.take(more)
	return nil
}

func (c *contents) addPool(p *pool.Pool) {
	c.pools = append(c.pools, p)
	c.byName[poolPrefix+p.Name] = nil
}

// nodeOf returns the node that a pool would make for some requirements.
func nodeOf(p *pool.Pool, asked nodeselector.Requirements) (node *corev1.Node, assumed []string) {
	node = &corev1.Node{Spec: corev1.NodeSpec{Taints: p.Taints, Unschedulable: p.Cordoned}}
	node.Name = poolPrefix + p.Name
	node.Labels, assumed = p.LabelsFor(asked)
	return node, assumed
}

// bestNodeOf returns a node of the pool that the pod selects, if it can make one.
func bestNodeOf(p *pool.Pool, spec *corev1.PodSpec, prepared *match.Pod) (node *corev1.Node, assumed []string) {
	selector := nodeselector.Labels(spec.NodeSelector).Requirements()
	terms := termsOf(spec)
	if len(terms) == 0 {
		return nodeOf(p, selector)
	}
	// Backward, so that if no term can be met, the first is the one that is explained.
	for _, t := range slices.Backward(terms) {
		node, assumed = nodeOf(p, slices.Concat(selector, t.MatchExpressions))
		if prepared.Selects(node) {
			break
		}
	}
	return node, assumed
}

func termsOf(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	return cmp.Or(term.Required(spec.Affinity.NodeAffinity), &corev1.NodeSelector{}).NodeSelectorTerms
}

// poolReasons words the hints for a pool, which has choices where a node has labels.
func poolReasons(p *pool.Pool, reasons []match.Reason) []match.Reason {
	for i, r := range reasons {
		reasons[i].Hint = strings.Replace(r.Hint, "the node", "the pool", 1)
		if r.Requirement != nil && p.Offer(r.Requirement.Key) != "" {
			reasons[i].Hint = "the pool offers " + p.Offer(r.Requirement.Key)
		}
	}
	return reasons
}
