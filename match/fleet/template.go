package fleet

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/nodeselector"

	corev1 "k8s.io/api/core/v1"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// template is all that decides where a pod may run. Pods that are alike share one.
type template struct {
	own codec.Placement // as written, without what Kubernetes adds

	namespace, runtimeClass string
	traits
}

type traits struct {
	live        bool // of a Pod that has been through admission
	daemonSet   bool // of a DaemonSet itself
	daemon      bool // of a DaemonSet, or of one of its Pods
	hostNetwork bool
	bestEffort  bool
}

func newTemplate(w workload.Workload, r *workload.Reading, ownerKind string) template {
	t := template{own: r.InForce()}
	t.live = w.Kind == "Pod" && w.IsLive()
	t.daemonSet = w.Kind == "DaemonSet"
	t.daemon = t.daemonSet || cmp.Or(ownerKind, w.Root.TextAt("metadata", "ownerReferences", "0", "kind")) == "DaemonSet"
	if !t.live {
		t.namespace = cmp.Or(w.Namespace, metav1.NamespaceDefault)
		t.runtimeClass = strings.Clone(r.Node.TextAt("runtimeClassName"))
		t.hostNetwork = r.Node.At("hostNetwork").IsTrue()
		t.bestEffort = isBestEffort(r.Node)
	}
	return t
}

// isBestEffort reports whether a pod spec asks for neither CPU nor memory.
func isBestEffort(spec *tree.Node) bool {
	for _, holder := range slices.Concat([]*tree.Node{spec}, spec.At("containers").Items(), spec.At("initContainers").Items()) {
		for _, amounts := range holder.At("resources").Pairs() {
			for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
				if strings.ContainsAny(amounts.TextAt(string(name)), "123456789") {
					return false
				}
			}
		}
	}
	return true
}

// share returns the cluster's copy of a template.
func (in *intake) share(t template) *template {
	in.key = t.appendKey(in.key[:0])
	shared := cmp.Or(in.templates[string(in.key)], in.cluster.held.templates[string(in.key)])
	if shared == nil {
		shared = new(template)
		*shared = t
		in.templates[string(in.key)] = shared
	}
	return shared
}

// appendKey appends a text that only an equal template has, preferences aside.
func (t *template) appendKey(key []byte) []byte {
	add := func(words ...string) {
		for _, word := range words {
			key = append(binary.AppendUvarint(key, uint64(len(word))+1), word...)
		}
		key = append(key, 0)
	}
	add(t.namespace, t.runtimeClass)
	for _, trait := range []bool{t.live, t.daemonSet, t.daemon, t.hostNetwork, t.bestEffort, term.Required(t.own.NodeAffinity) != nil} {
		key = strconv.AppendBool(key, trait)
	}
	for _, one := range t.own.Tolerations {
		add(one.Key, string(one.Operator), one.Value, string(one.Effect))
		if one.TolerationSeconds != nil {
			add(strconv.FormatInt(*one.TolerationSeconds, 10))
		}
	}
	add()
	for _, label := range slices.Sorted(maps.Keys(t.own.NodeSelector)) {
		add(label, t.own.NodeSelector[label])
	}
	for _, each := range cmp.Or(term.Required(t.own.NodeAffinity), &corev1.NodeSelector{}).NodeSelectorTerms {
		for _, requirements := range [][]corev1.NodeSelectorRequirement{each.MatchExpressions, each.MatchFields} {
			add()
			for _, req := range requirements {
				add(req.Key, string(req.Operator))
				add(req.Values...)
			}
		}
	}
	return key
}

// admitted is a template as the scheduler sees its pods.
type admitted struct {
	spec *corev1.PodSpec
	// ignored are the tolerations that the cluster never matches.
	ignored toleration.List
	// selects is what admission has added to the selector.
	selects nodeselector.Labels
	refusal error
	// missingClass names its RuntimeClass, if the cluster lacks that.
	missingClass string
}

func (c *Cluster) admit(t *template) (a admitted) {
	p := t.own
	p.Tolerations = t.controllersTolerations()
	if !t.live {
		class := c.held.classes[t.runtimeClass]
		if class == nil {
			a.missingClass = t.runtimeClass
		}
		p, a.refusal = admission.Request{Placement: p, BestEffort: t.bestEffort, Namespace: c.held.namespaces[t.namespace], RuntimeClass: class}.Admit()
		a.selects = admission.Selector(c.held.namespaces[t.namespace], class)
	}
	a.spec = c.specOf(p)
	a.ignored = t.own.Tolerations.Without(t.own.Tolerations.Effective(c.Features))
	return a
}

// dropFixes drops those that admission would refuse, since they set a label that it sets.
func (a admitted) dropFixes(groups []Group) {
	for key := range a.selects {
		for i, g := range groups {
			if g.Fix != nil && labels.Set(g.Fix.NodeSelector).Has(key) {
				groups[i].Fix = nil
			}
		}
	}
}

// controllersTolerations returns those of a pod as its controller sends it.
func (t *template) controllersTolerations() toleration.List {
	if !t.daemonSet {
		return t.own.Tolerations
	}
	return match.WithDaemonSetDefaults(&corev1.PodSpec{Tolerations: t.own.Tolerations, HostNetwork: t.hostNetwork})
}

func (c *Cluster) specOf(p codec.Placement) *corev1.PodSpec {
	return &corev1.PodSpec{
		Tolerations: p.Tolerations.Effective(c.Features), NodeSelector: p.NodeSelector,
		Affinity: &corev1.Affinity{NodeAffinity: p.NodeAffinity},
	}
}
