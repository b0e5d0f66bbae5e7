package fleet

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/codec"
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

	live        bool // a Pod that has been through admission
	daemon      bool // a DaemonSet, or one of its Pods
	hostNetwork bool
}

func newPod(origin string, w workload.Workload, r *workload.Reading) *pod {
	p := &pod{
		target:      patch.Target(w.TargetAt(r)),
		origin:      origin,
		own:         r.Own,
		node:        strings.Clone(r.Node.TextAt("nodeName")),
		live:        w.Kind == "Pod" && w.IsLive(),
		daemon:      w.Kind == "DaemonSet" || w.Root.TextAt("metadata", "ownerReferences", "0", "kind") == "DaemonSet",
		hostNetwork: r.Node.At("hostNetwork").IsTrue(),
	}
	if len(w.Readings) == 1 {
		p.target.Path = nil
	}
	return p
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
