package fleet

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// move is the Pods of one family that are made again, and are alike but for their volumes.
type move struct {
	placement *placement
	preempts  bool
	pods      []movingPod
	// isForced is set if the change evicts one of them, or keeps it from its old node.
	isForced bool
	// pending is how many of them find no node, once that is known.
	pending int
}

type movingPod struct {
	*room.Pod
	// resident is the old Pod's index among the residents.
	resident int
	volumes  []*room.Volume
}

// findPending works out, for each family, how many of its Pods find no node.
func (f *forecast) findPending(outcomes []*outcome) {
	residents, indexOf := f.residents(outcomes)
	f.after.snapshot = f.after.newSnapshot(residents)
	f.before.snapshot = f.before.newSnapshot(residents)

	moves := make([][]*move, len(outcomes))
	for i, o := range outcomes {
		moves[i] = f.movesOf(o, indexOf)
	}

	// A pod that preempts may free more room than it takes, so those are found first.
	mighty := f.ableToPreempt(outcomes, moves, indexOf)
	f.notePreempting(outcomes, moves)
	f.allowForPreemption(f.needingToPreempt(mighty))

	var claims []room.Claim
	var claimants []*outcome
	for i, o := range outcomes {
		var obstacles []room.Obstacle
		for _, m := range moves[i] {
			short := f.shortfallOf(m)
			m.pending = short.Pods
			o.Pending += short.Pods
			o.NotConsidered = append(o.NotConsidered, short.NotJudged...)
			obstacles = append(obstacles, short.Obstacles...)

			if claim, competes := f.claimOf(m, short.Pods); competes {
				claims = append(claims, claim)
				claimants = append(claimants, o)
			}
		}
		o.concludePending(obstacles)
	}

	f.noteCompetition(claims, claimants)
	f.nameChancePreemption(outcomes, moves, mighty)
}

// residents returns every Pod with whether it is sure to stay, and the index of each one that may move.
func (f *forecast) residents(outcomes []*outcome) ([]room.Resident, map[*pod]int) {
	isEvicted := map[*pod]bool{}
	for _, o := range outcomes {
		for _, p := range o.evicted {
			if p.isDaemon() {
				isEvicted[p] = true
			}
		}
	}

	residents := make([]room.Resident, 0, len(f.pods))
	indexOf := map[*pod]int{}
	for _, p := range f.pods {
		if !p.isPod() {
			continue
		}

		r := room.Resident{Pod: &p.Pod, Node: f.nodeOf(p)}
		switch {
		case p.isLeaving && p.isMadeAgain() && p.owner.kind != "ReplicaSet":
			r.Presence = room.Moving // only a ReplicaSet is sure to have made the next one already
		case p.isLeaving:
			r.Presence = room.Terminating
		case isEvicted[p]:
			r.Presence = room.Leaving
		case !f.mayLeave(p):
			r.Presence = room.Staying
		case p.isMadeAgain():
			r.Presence = room.Moving
		default:
			r.Presence = room.Leaving
		}

		if r.Presence == room.Moving || p.node == "" {
			indexOf[p] = len(residents)
		}
		residents = append(residents, r)
	}

	return residents, indexOf
}

// mayLeave reports whether a Pod is on a node that changes, or on one that is evicting it already.
func (f *forecast) mayLeave(p *pod) bool {
	node := f.nodeOf(p)
	if node == room.Nowhere || p.isStatic() {
		return false
	}
	if f.touches(p) && !p.isDaemon() {
		return true
	}

	taints := f.nodes[node].Spec.Taints

	return len(taints) > 0 && fateOn(f.nodes[node], f.admit(p).placement, nil).isDeleted
}

// movesOf sorts the Pods of a family that the scheduler would have to place again.
func (f *forecast) movesOf(o *outcome, indexOf map[*pod]int) []*move {
	type moveID struct {
		placement *placement
		likeness  room.Likeness
	}

	var moves []*move
	byID := map[moveID]*move{}
	isEvicted := sets.New(o.evicted...)

	if o.template != nil && len(o.allPods()) == 0 {
		o.NotConsidered = o.template.notConsidered()
	}

	for _, old := range o.touched {
		if !old.isMadeAgain() || o.isJobOver || o.boundTo() != "" {
			continue
		}

		p, pl := f.successor(o.family, old)
		volumes, unknown := f.volumesOf(p)
		o.NotConsidered = slices.Concat(o.NotConsidered, p.notConsidered(), unknown)
		o.NotConsidered = distinct(o.NotConsidered)
		if p.hasOtherScheduler {
			continue
		}

		id := moveID{placement: pl, likeness: p.Likeness()}
		if byID[id] == nil {
			byID[id] = &move{placement: pl, preempts: !p.demands.neverPreempts}
			moves = append(moves, byID[id])
		}

		m := byID[id]
		m.pods = append(m.pods, movingPod{Pod: &p.Pod, resident: indexOf[old], volumes: volumes})
		m.isForced = m.isForced || isEvicted.Has(old) || f.closesNode(f.nodeOf(old), pl)
	}

	return moves
}

// successor is [contents.replacement], with the labels and the priority that a new template gives.
func (f *forecast) successor(family *family, old *pod) (*pod, *placement) {
	p, pl := f.replacement(family, old)
	if p == old {
		return p, pl
	}

	p.Labels = labels.Merge(old.Labels, family.template.Labels)
	if revision := family.template.controller.updateRevision; revision != "" {
		p.Labels["controller-revision-hash"] = revision
	}
	if class := p.demands.priorityClass; class != old.demands.priorityClass && class != "" {
		p.Priority = math.MaxInt32 // it may preempt any pod
	}

	return p, pl
}

// closesNode reports whether the change makes a node ineligible, now or once it is back in service.
func (f *forecast) closesNode(node int, pl *placement) bool {
	before := cmp.Or(f.beforeLater, f.before).nodes[node]
	after := cmp.Or(f.afterLater, f.after).nodes[node]

	return pl.prepared().Eligible(before) && !pl.prepared().Eligible(after)
}

// shortfallOf returns the pods of a move that the change leaves without a node.
func (f *forecast) shortfallOf(m *move) room.Shortfall {
	short := f.after.shortfall(m, m.preempts)

	// Pods that keep their nodes, and would find none today either, are not this change's doing.
	if short.Pods > 0 && !m.isForced && f.before.shortfall(m, m.preempts).Pods >= short.Pods {
		return room.Shortfall{NotJudged: short.NotJudged}
	}

	return short
}

// shortfall asks about all of a move's pods without their volumes, and about those
// with like volumes on their own. Each answer is a lower bound, so the greater holds.
func (s *state) shortfall(m *move, preempts bool) room.Shortfall {
	together := s.shortfallWith(m, m.pods, nil, preempts)
	if !slices.ContainsFunc(m.pods, func(p movingPod) bool { return len(p.volumes) > 0 }) {
		return together
	}

	apart := room.Shortfall{NotJudged: together.NotJudged}
	for _, pods := range byVolumes(m.pods) {
		short := s.shortfallWith(m, pods, pods[0].volumes, preempts)
		apart.Pods += short.Pods
		apart.Obstacles = append(apart.Obstacles, short.Obstacles...)
	}

	if together.Pods > apart.Pods {
		return together
	}

	return apart
}

// byVolumes sorts pods by which nodes can reach their volumes.
func byVolumes(pods []movingPod) [][]movingPod {
	var groups [][]movingPod
	places := map[string]int{}
	for _, p := range pods {
		var key string
		for _, volume := range p.volumes {
			key += volume.Key + "\x00"
		}

		if _, seen := places[key]; !seen {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], p)
	}

	return groups
}

const causePlacement room.Cause = "placement"

func (s *state) shortfallWith(m *move, pods []movingPod, volumes []*room.Volume, preempts bool) room.Shortfall {
	if s.mayGetNewNode(m.placement, volumes) {
		return room.Shortfall{}
	}
	if s.reachOf(m.placement).nodes == 0 {
		noNode := room.Obstacle{Cause: causePlacement, Reason: "no node is eligible"}
		return room.Shortfall{Pods: len(pods), Obstacles: []room.Obstacle{noNode}}
	}

	q := room.Question{Volumes: volumes, Preempts: preempts, Allowed: s.allowed(m.placement)}
	for _, p := range pods {
		q.Pods = append(q.Pods, p.Pod)
		q.Replaces = append(q.Replaces, p.resident)
	}

	return s.snapshot.Shortfall(q)
}

// concludePending puts the obstacles into words.
func (o *outcome) concludePending(obstacles []room.Obstacle) {
	o.NotConsidered = distinct(o.NotConsidered)

	// Such a StatefulSet makes no further Pod while one is pending.
	isOrdered := o.target.Kind == "StatefulSet" && (o.template == nil || !o.template.controller.isParallel)
	if isOrdered {
		o.Pending = min(o.Pending, 1)
	}

	slices.SortStableFunc(obstacles, room.CompareObstacles)

	var causes, reasons []string
	for _, obstacle := range obstacles {
		causes = append(causes, string(obstacle.Cause))
		reasons = append(reasons, obstacle.Reason)
	}

	const mostReasons = 4
	o.PendingCauses = distinct(causes)
	o.PendingReason = shell.Printable(strings.Join(spell.Few(distinct(reasons), mostReasons), "; "))
}

// claimOf returns the room that the pods of a move will look for, less those that are sure to find none.
func (f *forecast) claimOf(m *move, pending int) (claim room.Claim, competes bool) {
	if !m.isForced || pending == len(m.pods) || f.after.mayGetNewNode(m.placement, nil) {
		return room.Claim{}, false
	}

	return room.Claim{Needs: m.pods[0].Needs, Pods: len(m.pods) - pending, Nodes: f.after.eligible(m.placement)}, true
}

// noteCompetition gives one note to all the families that need more room than there is for them together.
func (f *forecast) noteCompetition(claims []room.Claim, claimants []*outcome) {
	for _, shortage := range f.after.snapshot.Shortages(claims) {
		var competing []*outcome
		for _, i := range shortage.Claims {
			competing = append(competing, claimants[i])
		}
		competing = slices.Compact(competing)

		who := "Its pods"
		if len(competing) > 1 {
			who = fmt.Sprintf("The pods of %d workloads", len(competing))
		}

		for _, o := range competing {
			o.note(finding.TooLittleRoom, "%s compete for too little room: they need %s, and their nodes have %s free.",
				who, shortage.Needed, shortage.Free)
		}
	}
}
