package fleet

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// No node's name has a slash.
const poolPrefix = "pool/"

// IsPool reports whether a name in an answer is a pool's, such as "pool/gpu", and not a node's.
func IsPool(name string) bool {
	return strings.HasPrefix(name, poolPrefix)
}

// MakesNoNode means that a pool will make no node for the pod, whatever its placement.
// It is then the only reason, and the reason's hint says why.
const MakesNoNode match.Cause = "MakesNoNode"

// Assume adds a pool whose nodes would have these labels and taints.
func (c *Cluster) Assume(name string, labels nodeselector.Labels, taints toleration.Taints) error {
	if err := validateNode(labels, taints); err != nil {
		return err
	}

	assumed := &pool.Pool{Name: name, Labels: nodeselector.Labels{}, Taints: taints.Clone()}
	maps.Copy(assumed.Labels, labels)

	_, err := c.fill(intake{}, func(in *intake) error {
		if in.hasPool(name) {
			return fmt.Errorf("there is a pool named %q already", name)
		}
		in.taken.put(entry{id: objectID{kind: "assumed pool", name: name}, object: storedPools{assumed}})

		return nil
	})

	return err
}

// validateNode returns the first error that the server would give for a Node's labels and taints.
func validateNode(labels nodeselector.Labels, taints toleration.Taints) error {
	errs := labels.Validate(field.NewPath("labels"))
	errs = append(errs, toleration.ValidateTaints(taints, field.NewPath("taints"))...)
	if len(errs) > 0 {
		return errs[0]
	}

	return nil
}

// storedPools are the pools of one object.
type storedPools []*pool.Pool

func (pools storedPools) addTo(c *contents) {
	c.pools = append(c.pools, pools...)
}

func (in *intake) readPools(d *codec.Decoder, o manifest.Object) {
	if in.leavesOut(o) {
		return
	}

	var pools storedPools
	names := sets.New[string]()
	for _, p := range pool.KindOf(o.ID).Read(d, o) {
		if names.Has(p.Name) || in.hasPool(p.Name) {
			d.Note(o.Root, nil, "", "%s is given twice", poolPrefix+p.Name)
		}
		names.Insert(p.Name)
		pools = append(pools, &p)
	}

	// The files for one cluster may each have a ClusterConfig of its name, with other node groups.
	in.taken.put(entry{id: idOf(o.ID), object: pools, isTwin: !in.replaces})
}

// hasPool reports whether a pool of this name comes from an object that is not being replaced.
func (in *intake) hasPool(name string) bool {
	if _, isTaken := in.taken.poolHolders[name]; isTaken {
		return true
	}

	holder, isHeld := in.cluster.store.poolHolders[name]
	_, isAnew := in.taken.find(holder)

	return isHeld && (!in.replaces || !isAnew)
}

// nodeOf returns the node that a pool would make for some requirements, and the keys
// of the labels that it is only assumed to have.
func nodeOf(p *pool.Pool, asked nodeselector.Requirements) (node *corev1.Node, assumed []string) {
	node = &corev1.Node{Spec: corev1.NodeSpec{Taints: p.Taints, Unschedulable: p.Cordoned}}
	node.Name = poolPrefix + p.Name
	node.Labels, assumed = p.LabelsFor(asked)

	return node, assumed
}

// bestNodeOf returns a node of the pool that the pod selects, if it can make one.
func (pl *placement) bestNodeOf(p *pool.Pool) (node *corev1.Node, assumed []string) {
	selector := nodeselector.Labels(pl.spec.NodeSelector).Requirements()
	terms := pl.terms()
	if len(terms) == 0 {
		return nodeOf(p, selector)
	}

	// Backward, so that if no term can be met, the first is the one that is explained.
	for _, t := range slices.Backward(terms) {
		node, assumed = nodeOf(p, slices.Concat(selector, t.MatchExpressions))
		if pl.prepared().Selects(node) {
			break
		}
	}

	return node, assumed
}

// whyNoNodeFrom says why a pool makes no node for the pod even if they match, or returns "".
func (pl *placement) whyNoNodeFrom(p *pool.Pool) string {
	if p.MakesNoNode != "" {
		return p.MakesNoNode
	}

	_, namesHostname := pl.spec.NodeSelector[corev1.LabelHostname]
	for _, t := range pl.terms() {
		for _, requirement := range t.MatchExpressions {
			if requirement.Key == corev1.LabelHostname {
				namesHostname = true
			}
		}
	}

	if namesHostname && p.IgnoresHostnames {
		return "Karpenter ignores a pod that selects by " + corev1.LabelHostname
	}

	return ""
}

// fitsPool reports whether the pool is eligible.
func (pl *placement) fitsPool(p *pool.Pool) bool {
	if pl.whyNoNodeFrom(p) != "" {
		return false
	}
	node, _ := pl.bestNodeOf(p)

	return pl.prepared().Eligible(node)
}

// mayReach reports whether some new node of a pool may reach all of the volumes.
func mayReach(p *pool.Pool, volumes []*room.Volume) bool {
	for _, volume := range volumes {
		terms := volume.Terms()
		if len(terms) > 0 &&
			!slices.ContainsFunc(terms, func(t corev1.NodeSelectorTerm) bool { return mayMeet(p, t) }) {
			return false
		}
	}

	return true
}

// mayMeet goes only by the labels that the pool mentions, and by the hostname, which no
// new node shares with an old one. A storage driver gives a node labels of its own.
func mayMeet(p *pool.Pool, t corev1.NodeSelectorTerm) bool {
	known := slices.DeleteFunc(slices.Clone(t.MatchExpressions), func(r corev1.NodeSelectorRequirement) bool {
		return !p.Mentions(r.Key) && r.Key != corev1.LabelHostname
	})
	if len(known) == 0 {
		return true
	}

	node, _ := nodeOf(p, known)
	matcher := term.NewMatcher(corev1.NodeSelectorTerm{MatchExpressions: known})

	return matcher.Matches(node)
}

// poolReasons words the hints for a pool, which has choices where a node has labels.
func poolReasons(p *pool.Pool, reasons []match.Reason) []match.Reason {
	for i, r := range reasons {
		reasons[i].Hint = strings.Replace(r.Hint, "the node", "the pool", 1)
		if r.Requirement == nil {
			continue
		}

		if offer := p.Offer(r.Requirement.Key); offer != "" {
			reasons[i].Hint = "the pool offers " + offer
		}
	}

	return reasons
}
