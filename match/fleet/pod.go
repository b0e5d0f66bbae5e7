package fleet

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/workload"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// pod is a Pod, or the pods that one template makes.
type pod struct {
	target patch.Target
	origin string
	own    codec.Placement // as written, without what Kubernetes adds
	node   string          // that it is bound to

	otherConstraints []string
	schedulerSays    string

	live        bool // a Pod that has been through admission
	daemon      bool // a DaemonSet, or one of its Pods
	hostNetwork bool
}

func newPod(origin string, w workload.Workload, r *workload.Reading, byPath bool) *pod {
	p := &pod{
		target:      patch.Target(w.TargetAt(r)),
		origin:      origin,
		own:         r.InForce(),
		node:        strings.Clone(r.Node.TextAt("nodeName")),
		live:        w.Kind == "Pod" && w.IsLive(),
		daemon:      w.Kind == "DaemonSet" || w.Root.TextAt("metadata", "ownerReferences", "0", "kind") == "DaemonSet",
		hostNetwork: r.Node.At("hostNetwork").IsTrue(),
	}
	if len(w.Readings) == 1 && len(w.Known.Sites) > 0 && !byPath {
		p.target.Path = nil
	}
	if p.node == "" {
		p.otherConstraints = otherConstraints(r)
		p.schedulerSays = strings.Clone(condition(w.Object, "PodScheduled").TextAt("message"))
	}
	return p
}

func otherConstraints(r *workload.Reading) (names []string) {
	affinity := cmp.Or(r.Source(site.NodeAffinity), &r.Place).Node.At("affinity")
	for _, c := range []struct {
		name string
		node *tree.Node
	}{
		{"pod affinity", affinity.At("podAffinity")},
		{"pod anti-affinity", affinity.At("podAntiAffinity")},
		{"topology spread", r.Node.At("topologySpreadConstraints")},
	} {
		if !c.node.IsEmpty() {
			names = append(names, c.name)
		}
	}
	return names
}

func condition(o manifest.Object, name string) *tree.Node {
	for _, c := range o.Root.At("status", "conditions").Items() {
		if c.TextAt("type") == name {
			return c
		}
	}
	return nil
}

// isFinished reports whether an object will never need a node again.
func isFinished(o manifest.Object) bool {
	phase := o.Root.TextAt("status", "phase")
	holds := func(name string) bool { return condition(o, name).TextAt("status") == "True" }
	return o.Is("", "Pod") && (phase == "Succeeded" || phase == "Failed") || o.Kind == "Job" && (holds("Complete") || holds("Failed"))
}

// asScheduled returns the pod as the scheduler sees it: with the tolerations
// that Kubernetes adds, and without those that the cluster never matches.
func (c *Cluster) asScheduled(p *pod) *corev1.PodSpec {
	spec := &corev1.PodSpec{
		Tolerations: p.own.Tolerations, NodeSelector: p.own.NodeSelector,
		Affinity: &corev1.Affinity{NodeAffinity: p.own.NodeAffinity}, HostNetwork: p.hostNetwork,
	}
	switch {
	case p.target.Kind == "DaemonSet":
		spec.Tolerations = match.WithDaemonSetDefaults(spec)
	case !p.live:
		spec.Tolerations = match.WithPodDefaults(spec.Tolerations)
	}
	spec.Tolerations = toleration.List(spec.Tolerations).Effective(c.Features)
	return spec
}

// sameVerdict reports whether two pods fit the same nodes, for the same reasons.
func (p *pod) sameVerdict(q *pod) bool {
	for _, f := range codec.Fields() {
		if !p.own.Same(f, q.own) {
			return false
		}
	}
	return p.target.Kind == q.target.Kind && p.live == q.live && p.daemon == q.daemon && p.hostNetwork == q.hostNetwork
}
