// Package admission does to a new pod's placement what the API server does,
// in its order: PodNodeSelector, DefaultTolerationSeconds, PodTolerationRestriction
// and RuntimeClass.
package admission

import (
	"cmp"
	"fmt"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/nodeselector"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// Namespace is what a Namespace's annotations say of its pods.
type Namespace struct {
	Name     string
	Defaults codec.Placement
	Allowed  toleration.List // if it is not empty, the only tolerations that a pod may have
	// Restricts is set if an annotation shows that PodTolerationRestriction is on.
	Restricts bool
	// Broken says why no pod is admitted, if an annotation is invalid.
	Broken string
}

// ReadNamespace reads a Namespace, which the server stores whatever its annotations say.
func ReadNamespace(o manifest.Object) *Namespace {
	var d codec.Decoder
	n := &Namespace{Name: o.Name, Defaults: d.NamespaceDefaults(o.Root, codec.EveryFeature()), Allowed: d.NamespaceAllowed(o.Root)}
	annotations := o.Root.At("metadata", "annotations")
	n.Restricts = annotations.At(wellknown.NamespaceTolerations) != nil || annotations.At(wellknown.NamespaceAllowed) != nil
	for _, f := range d.Faults {
		if f.Fatal || f.Code == finding.Invalid {
			n.Broken = f.Field + ": " + f.Text()
		}
	}
	return n
}

// RuntimeClass is what a RuntimeClass adds to the pods that name it.
type RuntimeClass struct {
	Name       string
	Scheduling *codec.Placement // nil if it has none
}

// ReadRuntimeClass reads a RuntimeClass.
func ReadRuntimeClass(d *codec.Decoder, o manifest.Object) *RuntimeClass {
	class := &RuntimeClass{Name: o.Name}
	for _, at := range site.Locate(o.Root, site.Kind{}, []site.Site{site.RuntimeClassScheduling()}, &d.Faults) {
		if !at.Node.IsNull() {
			p := d.Placement(&at)
			d.Validate(&at, p, codec.EveryFeature())
			class.Scheduling = &p
		}
	}
	return class
}

// Request is a new pod, with the objects that bear on it. Either may be nil.
type Request struct {
	codec.Placement
	BestEffort   bool // it asks for neither CPU nor memory
	Namespace    *Namespace
	RuntimeClass *RuntimeClass
}

// Admit returns the placement that the Pod has once it is stored, or why it is refused.
func (r Request) Admit() (p codec.Placement, err error) {
	namespace := cmp.Or(r.Namespace, &Namespace{})
	if namespace.Broken != "" {
		return p, fmt.Errorf("the Namespace %s has a bad annotation: %s", namespace.Name, namespace.Broken)
	}
	p = r.Placement
	p.NodeSelector, err = p.NodeSelector.Intersect(namespace.Defaults.NodeSelector)
	if err != nil {
		return p, fmt.Errorf("the node selector of the Namespace %s: %w", namespace.Name, err)
	}
	p.Tolerations = match.WithPodDefaults(p.Tolerations)
	extra := namespace.Defaults.Tolerations
	if namespace.Restricts && !r.BestEffort {
		extra = append(slices.Clip(extra), corev1.Toleration{Key: corev1.TaintNodeMemoryPressure, Operator: toleration.Exists, Effect: toleration.NoSchedule})
	}
	if len(extra) > 0 {
		p.Tolerations = merge(p.Tolerations, extra)
	}
	if err := namespace.check(p.Tolerations); err != nil || r.RuntimeClass == nil || r.RuntimeClass.Scheduling == nil {
		return p, err
	}
	p.NodeSelector, err = p.NodeSelector.Intersect(r.RuntimeClass.Scheduling.NodeSelector)
	if err != nil {
		return p, fmt.Errorf("the node selector of the RuntimeClass %s: %w", r.RuntimeClass.Name, err)
	}
	p.Tolerations = merge(p.Tolerations, r.RuntimeClass.Scheduling.Tolerations)
	return p, namespace.check(p.Tolerations)
}

// Selector returns the labels that admission adds. Either argument may be nil.
func Selector(n *Namespace, class *RuntimeClass) (added nodeselector.Labels) {
	if n != nil {
		added = n.Defaults.NodeSelector
	}
	if class != nil && class.Scheduling != nil {
		added, _ = added.Intersect(class.Scheduling.NodeSelector) // a conflict refuses the pod
	}
	return added
}

func (n *Namespace) check(l toleration.List) error {
	for _, t := range l {
		if len(n.Allowed) > 0 && !slices.ContainsFunc(n.Allowed, func(allowed corev1.Toleration) bool { return covers(allowed, t) }) {
			return fmt.Errorf("the Namespace %s does not allow the toleration %s", n.Name, toleration.From(t))
		}
	}
	return nil
}

// merge is not List.Merge: an entry goes if one that is kept before it covers it,
// or a different one after it does. So a pod's own entry may vanish, and with it its seconds.
func merge(own, extra toleration.List) (kept toleration.List) {
	all := slices.Concat(own, extra)
	for i, t := range all {
		coversIt := func(other corev1.Toleration) bool { return covers(other, t) }
		outdoesIt := func(other corev1.Toleration) bool { return !isIdentical(other, t) && covers(other, t) }
		if !slices.ContainsFunc(kept, coversIt) && !slices.ContainsFunc(all[i+1:], outdoesIt) {
			kept = append(kept, t)
		}
	}
	return kept
}

func isIdentical(a, b corev1.Toleration) bool {
	return a.Operator == b.Operator && toleration.From(a) == toleration.From(b)
}

// covers is the server's own test, which is stricter than Toleration.Covers about
// an omitted operator, and knows nothing of Gt and Lt.
func covers(a, b corev1.Toleration) bool {
	isTimed := a.Effect == toleration.NoExecute && a.TolerationSeconds != nil
	switch {
	case isIdentical(a, b):
		return true
	case a.Key != b.Key && (a.Key != "" || a.Operator != toleration.Exists), a.Effect != b.Effect && a.Effect != "":
		return false
	case isTimed && (b.TolerationSeconds == nil || *b.TolerationSeconds > *a.TolerationSeconds):
		return false
	}
	isEqual := a.Operator == toleration.Equal || a.Operator == ""
	return a.Operator == toleration.Exists || isEqual && b.Operator == toleration.Equal && a.Value == b.Value
}
