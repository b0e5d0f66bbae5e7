package fleet

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/match/fleet/internal/room"
)

// NoRoom is some eligible nodes that have no room for a pod, for one reason. As in the
// scheduler's message, a node counts under the first of its filters that refuses the pod.
type NoRoom struct {
	Nodes []string `json:"nodes"`
	// Cause is ports, resources, volumes, spread, affinity or anti-affinity.
	Cause string `json:"cause"`
	// Resources are those that the nodes have too little of.
	Resources []corev1.ResourceName `json:"resources,omitempty"`
	// Reason puts it into words, which may change.
	Reason string `json:"reason"`
}

// neighbours are the Pods that are on nodes, as a new pod meets them.
type neighbours struct {
	indexOf map[*pod]int
	// expected has the index of each template that has made no Pod yet.
	expected map[*pod]int
	// podsOf has the Pods that each template has made.
	podsOf map[*pod][]*pod
	// priorityOf has the priority that each class, or the lack of one, has given to some live Pod.
	priorityOf map[string]int32
	// knowsSizes is set if any node says what it has.
	knowsSizes bool
}

func (x *explainer) knownNeighbours() *neighbours {
	if x.neighbours != nil {
		return x.neighbours
	}

	n := &neighbours{
		indexOf:    map[*pod]int{},
		expected:   map[*pod]int{},
		podsOf:     map[*pod][]*pod{},
		priorityOf: map[string]int32{},
	}
	n.knowsSizes = slices.ContainsFunc(x.allocatable, func(a room.Amounts) bool { return a != nil })

	var residents []room.Resident
	for _, p := range x.pods {
		if !p.isPod() || p.node == "" {
			continue
		}

		r := room.Resident{Pod: &p.Pod, Node: x.nodeOf(p)}
		if p.isLeaving {
			r.Presence = room.Terminating
		}
		n.indexOf[p] = len(residents)
		residents = append(residents, r)

		if p.demands.priority != nil {
			n.priorityOf[p.demands.priorityClass] = p.Priority
		}
	}

	for _, f := range x.families() {
		if f.template != nil {
			n.podsOf[f.template] = append(n.podsOf[f.template], f.allPods()...)
		}
	}

	// Manifests are applied together, so one may bring the partner that another's affinity needs.
	for _, p := range x.pods {
		isToCome := !p.template.isLive && p.node == "" && len(n.podsOf[p]) == 0
		if isToCome && !p.isLeaving && (p.controller == nil || !p.controller.isScaledToZero) {
			n.expected[p] = len(residents)
			residents = append(residents, room.Resident{Pod: &p.Pod, Node: room.Nowhere, Presence: room.Expected})
		}
	}

	x.snapshot = x.newSnapshot(residents)
	x.neighbours = n

	return n
}

// podsShowDevicePlugin reports whether a template's own Pods show that ExtendedResourceToleration is on.
func (x *explainer) podsShowDevicePlugin(p *pod) bool {
	return len(p.demands.devices) > 0 && slices.ContainsFunc(x.knownNeighbours().podsOf[p], (*pod).showsDevicePlugin)
}

// judgeRoom fills in the eligible nodes that have no room, and what it could not judge.
func (x *explainer) judgeRoom(e *Explanation, p *pod, pl *placement) {
	n := x.knownNeighbours()
	volumes, unknownVolumes := x.volumesOf(p)

	notConsidered := slices.Concat(p.notConsidered(), unknownVolumes, n.unjudgedFor(p))
	defer func() { e.NotConsidered = distinct(notConsidered) }()

	if len(e.Eligible) == 0 || !p.demands.isRoomJudged || p.hasOtherScheduler {
		return
	}

	// Only pools are eligible. If no node at all was given, they may have some already.
	if IsPool(e.Eligible[0]) {
		e.Pending = len(x.nodes) > 0 && !x.mayGetNewNode(pl, volumes)
		return
	}

	// Without sizes, neighbours or volumes, nothing but the pod's own rules can be in its way.
	if !n.knowsSizes && len(n.indexOf)+len(volumes)+len(p.NeighbourRules()) == 0 && !p.HasRequests() {
		return
	}

	q := n.questionFor(p)
	q.Volumes = volumes
	q.Allowed = x.allowed(pl)

	refused, notJudged := x.snapshot.Obstacles(q)
	notConsidered = append(notConsidered, notJudged...)

	withoutRoom := 0
	for _, r := range refused {
		noRoom := NoRoom{Cause: string(r.Cause), Resources: r.Lacks, Reason: r.Reason}
		for _, node := range r.Nodes {
			noRoom.Nodes = append(noRoom.Nodes, x.names[node])
		}
		e.WithoutRoom = append(e.WithoutRoom, noRoom)
		withoutRoom += len(r.Nodes)
	}

	if withoutRoom == x.reachOf(pl).nodes && !x.mayGetNewNode(pl, volumes) {
		e.Pending = x.snapshot.Shortfall(q).Pods > 0
	}
}

// unjudgedFor names what of a pod cannot be judged for lack of other objects.
func (n *neighbours) unjudgedFor(p *pod) []string {
	isOperators := !p.demands.isRoomJudged && p.demands.unreadable == ""
	if isOperators && n.knowsSizes {
		return []string{"requests, ports and volumes (its operator sets them)"}
	}
	if len(n.indexOf) > 0 {
		return nil
	}

	names := p.NeighbourRules()
	if p.template.isLive && p.HasRequests() && n.knowsSizes {
		names = append(names, "requests beside those of other pods (no Pod on a node was given)")
	}

	return names
}

// questionFor asks about one new pod. That of a template stands in for the Pods that it has already.
func (n *neighbours) questionFor(p *pod) room.Question {
	asked := p.Pod
	if p.demands.priority == nil {
		priority, isKnown := n.priorityOf[p.demands.priorityClass]
		if !isKnown && p.demands.priorityClass != "" {
			priority = math.MaxInt32 // it may preempt any pod
		}
		asked.Priority = priority
	}
	if more := revisionLabels(p.target.Kind); more != nil {
		asked.Labels = labels.Merge(more, p.Labels)
	}

	q := room.Question{Pods: []*room.Pod{&asked}, Preempts: !p.demands.neverPreempts}
	for _, own := range n.podsOf[p] {
		if i, isBound := n.indexOf[own]; isBound {
			q.Replaces = append(q.Replaces, i)
		}

		// Its Pods show the cluster's default class.
		if p.demands.priority == nil && p.demands.priorityClass == "" {
			asked.Priority = max(asked.Priority, own.Priority)
		}
	}
	if i, isExpected := n.expected[p]; isExpected {
		q.Replaces = append(q.Replaces, i)
	}

	return q
}

// revisionLabels returns the labels by which a controller tells the Pods of a new template
// from all others. They are what matchLabelKeys is mostly used for.
func revisionLabels(kind string) labels.Set {
	const unique = "the.next.revision"

	switch kind {
	case "Deployment":
		return labels.Set{"pod-template-hash": unique}
	case "StatefulSet", "DaemonSet":
		return labels.Set{"controller-revision-hash": unique}
	case "Job", "CronJob":
		return labels.Set{"controller-uid": unique, "batch.kubernetes.io/controller-uid": unique}
	}

	return nil
}
