package fleet

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/patch"
)

// pod is a Pod, or the pods that one template makes.
type pod struct {
	// Pod has its namespace, its labels and its priority, as its neighbours see them.
	room.Pod
	template *template
	demands  *demands
	podVolumes
	// unjudged names the fields of its spec that the answers leave out.
	unjudged []string

	target patch.Target
	origin string
	node   string // that it is bound to
	// owner is the controller of the object. For a static pod that is its Node.
	owner ownerName
	// controller is set for a template.
	controller *controller

	// isPicked is set if the cluster's scope takes it in. Any other is only a neighbour.
	isPicked bool
	// isLeaving is set if it is being deleted, or is a ReplicaSet that a newer one has replaced.
	isLeaving bool
	// hasOtherScheduler is set if some other program than kube-scheduler picks its node.
	hasOtherScheduler bool
	// isUnready and isStarting decide whether a budget protects it.
	isUnready, isStarting bool

	schedulerSays string
}

type ownerName struct{ kind, name string }

// template is a pod's placement as it is written. Pods that are alike share one.
type template struct {
	own codec.Placement
	// selectorPaths is for [Explanation.SelectorPaths].
	selectorPaths map[string][]string
	// isLive is set for a Pod that has been through admission.
	isLive bool
	// isDaemonSet is set for a DaemonSet itself, whose controller adds tolerations.
	isDaemonSet bool
}

// storedWorkload is the pods of one object, which has several if it has several templates.
type storedWorkload []*pod

func (w storedWorkload) addTo(c *contents) {
	c.pods = append(c.pods, w...)
}

func (p *pod) setDemands(id manifest.ID, d *demands) {
	p.demands = d
	p.Namespace = namespaceOf(id)
	p.Needs = d.needs
	if d.priority != nil {
		p.Priority = *d.priority
	}
}

// readStatus takes a Pod's phase, and a function that looks up one of its conditions.
func (p *pod) readStatus(phase corev1.PodPhase, condition func(corev1.PodConditionType) (status, message string)) {
	p.isStarting = phase == corev1.PodPending

	ready, _ := condition(corev1.PodReady)
	p.isUnready = ready == string(corev1.ConditionFalse)

	if p.node == "" {
		_, message := condition(corev1.PodScheduled)
		p.schedulerSays = strings.Clone(message)
	}
}

// notConsidered names what the answers leave out of the pod's own spec.
func (p *pod) notConsidered() []string {
	names := slices.Concat(p.unjudged, p.unjudgedVolumes)
	if p.demands.unreadable != "" {
		names = append(names, "requests, ports and rules about other pods ("+p.demands.unreadable+")")
	}

	return names
}

func (p *pod) isPod() bool {
	return p.target.Kind == "Pod"
}

// isDaemon reports whether the pod belongs on every node that it may run on.
func (p *pod) isDaemon() bool {
	return p.template.isDaemonSet || p.owner.kind == "DaemonSet"
}

// isStatic reports whether the Pod only mirrors one that a kubelet runs by itself.
func (p *pod) isStatic() bool {
	return p.owner.kind == "Node"
}

// isMadeAgain reports whether a controller would make a new Pod for this one, on any node.
func (p *pod) isMadeAgain() bool {
	return p.owner.kind != "" && !p.isDaemon() && !p.isStatic()
}

// outer returns the Deployment or the CronJob above a Pod's controller, as far as the
// controller's name shows it.
func (o ownerName) outer() (ownerName, bool) {
	cut := strings.LastIndexByte(o.name, '-')
	if cut < 0 {
		return ownerName{}, false
	}

	switch {
	case o.kind == "ReplicaSet":
		return ownerName{kind: "Deployment", name: o.name[:cut]}, true
	case o.kind == "Job" && lex.IsDigits(o.name[cut+1:]):
		return ownerName{kind: "CronJob", name: o.name[:cut]}, true
	}

	return ownerName{}, false
}

// withOuter returns the objects by which a target may pick a Pod that has this controller.
func (o ownerName) withOuter(apiVersion, namespace string) []manifest.ID {
	ids := []manifest.ID{{APIVersion: apiVersion, Kind: o.kind, Namespace: namespace, Name: o.name}}
	if outer, hasOuter := o.outer(); hasOuter {
		ids = append(ids, manifest.ID{APIVersion: apiVersion, Kind: outer.kind, Namespace: namespace, Name: outer.name})
	}

	return ids
}

// manifestOwner returns the object in whose manifest a live Pod's spec is written, or the zero Target.
func (p *pod) manifestOwner() patch.Target {
	if !p.template.isLive || p.owner.kind == "" || p.isStatic() {
		return patch.Target{}
	}

	owner := p.owner
	outer, hasOuter := owner.outer()
	// A ReplicaSet of its own may have a hyphen in its name too, but its Pods have no hash.
	if hasOuter && (outer.kind == "CronJob" || p.Labels.Has("pod-template-hash")) {
		owner = outer
	}

	return patch.Target{Kind: owner.kind, Namespace: p.target.Namespace, Name: owner.name}
}
