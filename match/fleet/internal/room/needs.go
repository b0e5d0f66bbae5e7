package room

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
)

// Pod is all that decides whether a pod has room, and what room it takes.
type Pod struct {
	Namespace string
	Labels    labels.Set
	Priority  int32
	*Needs
}

// Needs is what a pod spec asks of a node and of its neighbours. Replicas share one.
type Needs struct {
	// Requests are in order of name, and include the pod's own place under "pods".
	Requests []Request

	ports        []hostPort
	affinity     []affinityTerm
	antiAffinity []affinityTerm
	spread       []spreadConstraint

	// key is the same for two Needs that are alike.
	key [sha256.Size]byte
}

// Likeness is the same for pods that may be asked about together, in one [Question].
type Likeness struct {
	needs     [sha256.Size]byte
	namespace string
	priority  int32
	// ownValues are those of the labels that its selectors take from the pod.
	ownValues string
}

// Likeness returns the pod's.
func (p *Pod) Likeness() Likeness {
	like := Likeness{needs: p.key, namespace: p.Namespace, priority: p.Priority}
	addValues := func(s podSelector) {
		for _, key := range slices.Concat(s.matchKeys, s.mismatchKeys) {
			like.ownValues += fmt.Sprint(p.Labels.Has(key), "=", p.Labels[key], ",")
		}
	}

	for _, t := range slices.Concat(p.affinity, p.antiAffinity) {
		addValues(t.podSelector)
	}
	for _, c := range p.spread {
		addValues(c.podSelector)
	}

	return like
}

// NeedsOf reads a pod's spec, and its status if it is being resized. It changes the
// pod, by filling in the defaults that the API server gives to a new one.
func NeedsOf(pod *corev1.Pod) (*Needs, error) {
	fillInRequests(&pod.Spec)
	needs := &Needs{Requests: requestsOf(pod), ports: hostPortsOf(&pod.Spec)}

	var err error
	needs.spread, err = hardConstraints(pod.Spec.TopologySpreadConstraints)
	if err != nil {
		return nil, err
	}

	affinity := pod.Spec.Affinity
	if affinity != nil && affinity.PodAffinity != nil {
		needs.affinity, err = compileTerms(affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		if err != nil {
			return nil, err
		}
	}
	if affinity != nil && affinity.PodAntiAffinity != nil {
		needs.antiAffinity, err = compileTerms(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
		if err != nil {
			return nil, err
		}
	}

	needs.key = sha256.Sum256(needs.appendText(nil))

	return needs, nil
}

func (n *Needs) appendText(text []byte) []byte {
	for _, r := range n.Requests {
		text = strconv.AppendInt(append(text, r.Name+"="...), r.Amount, 10)
		text = append(text, '\n')
	}
	for _, port := range n.ports {
		text = fmt.Appendln(text, port, port.address)
	}
	for _, t := range n.affinity {
		text = fmt.Appendln(text, "with", t.text, t.matchKeys, t.mismatchKeys, t.topologyKey)
	}
	for _, t := range n.antiAffinity {
		text = fmt.Appendln(text, "apart", t.text, t.matchKeys, t.mismatchKeys, t.topologyKey)
	}
	for _, c := range n.spread {
		text = fmt.Appendln(text, c.text, c.matchKeys, c.topologyKey, c.maxSkew, c.minDomains)
		text = fmt.Appendln(text, c.honorsAffinity, c.honorsTaints)
	}

	return text
}

// fillInRequests lets a limit stand in for a missing request.
func fillInRequests(spec *corev1.PodSpec) {
	requested := map[corev1.ResourceName]bool{}
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			resources := &containers[i].Resources
			resources.Requests = withDefaults(resources.Requests, resources.Limits)
			for name := range resources.Requests {
				requested[name] = true
			}
		}
	}

	// The whole pod's limit stands in only where no container has a request.
	if spec.Resources != nil {
		limits := maps.Clone(spec.Resources.Limits)
		for name := range requested {
			delete(limits, name)
		}
		spec.Resources.Requests = withDefaults(spec.Resources.Requests, limits)
	}
}

func withDefaults(requests, defaults corev1.ResourceList) corev1.ResourceList {
	all := corev1.ResourceList{}
	maps.Copy(all, defaults)
	maps.Copy(all, requests)

	return all
}

func requestsOf(pod *corev1.Pod) []Request {
	amounts := AmountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{UseStatusResources: true}))
	amounts[corev1.ResourcePods] = 1

	var requests []Request
	for _, name := range slices.Sorted(maps.Keys(amounts)) {
		if amounts[name] > 0 {
			requests = append(requests, Request{Name: name, Amount: amounts[name]})
		}
	}

	return requests
}

// HasRequests reports whether the pod asks for more than its place under "pods".
func (n *Needs) HasRequests() bool {
	return len(n.Requests) > 1
}

// NeighbourRules names the pod's rules that depend on which other pods there are.
func (n *Needs) NeighbourRules() []string {
	var names []string
	if len(n.affinity) > 0 {
		names = append(names, PodAffinity)
	}
	if len(n.antiAffinity) > 0 {
		names = append(names, PodAntiAffinity)
	}
	if len(n.spread) > 0 {
		names = append(names, TopologySpread)
	}
	if len(n.ports) > 0 {
		names = append(names, "host ports")
	}

	return names
}

// The rules about other pods, as they are named when they cannot be judged.
const (
	PodAffinity     = "pod affinity"
	PodAntiAffinity = "pod anti-affinity"
	TopologySpread  = "topology spread"
)
