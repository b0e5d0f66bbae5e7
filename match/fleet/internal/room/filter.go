package room

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/spell"
)

// Question is some pods that need a node.
type Question struct {
	// Pods all have the same [Likeness]. There is at least one.
	Pods []*Pod
	// Volumes are those that each of the pods must reach.
	Volumes []*Volume
	// Replaces lists the residents that these pods stand in for, which are gone.
	Replaces []int
	// Preempts is set if pods of lower priority give way.
	Preempts bool
	// Allowed returns the nodes that the pods' selector and node affinity allow, or
	// their tolerations, or both, or all nodes. The eligible nodes are those for both.
	Allowed func(byLabels, byTaints bool) NodeSet
}

// Cause is the kind of an obstacle.
type Cause string

// The causes.
const (
	Ports        Cause = "ports"
	Resources    Cause = "resources"
	Volumes      Cause = "volumes"
	Spread       Cause = "spread"
	Affinity     Cause = "affinity"
	AntiAffinity Cause = "anti-affinity"
)

// Obstacle is why a node has no room.
type Obstacle struct {
	Cause  Cause
	Reason string
	// Lacks lists the resources that the node has too little of.
	Lacks []corev1.ResourceName
}

// limit is how many of the pods each domain of a topology can take.
type limit struct {
	*topology
	obstacle Obstacle
	allowed  []int
}

// filter is a question, ready to be tried on many nodes.
type filter struct {
	view
	question Question
	pod      *Pod // the first of them
	count    int
	replaced map[int]bool

	requests  []demand
	ports     map[int]hostPort
	reachable []NodeSet // for each volume
	spreading []*spread
	attracted []attraction
	keptAway  []domainSet // by its own anti-affinity
	keptOut   []domainSet // by the residents' anti-affinity

	// unjudged names the rules that the snapshot says too little about.
	unjudged []string
}

func (s *Snapshot) newFilter(q Question, rightNow bool) *filter {
	f := &filter{
		view:     view{Snapshot: s, rightNow: rightNow, givesWayBelow: math.MinInt64},
		question: q,
		pod:      q.Pods[0],
		count:    len(q.Pods),
		replaced: map[int]bool{},
	}
	if q.Preempts {
		f.givesWayBelow = int64(f.pod.Priority)
	}
	for _, i := range q.Replaces {
		f.replaced[i] = true
	}

	for _, volume := range q.Volumes {
		f.reachable = append(f.reachable, s.nodesThatReach(volume))
	}

	f.requests = f.demands()
	f.ports = f.takenPorts()
	f.spreading = f.spreads()
	f.attracted = f.attractions()
	f.keptAway = f.repulsions()
	f.keptOut = f.repelledFrom()

	return f
}

// replacedInTheWay returns the replaced residents that would otherwise take room.
func (f *filter) replacedInTheWay() []Resident {
	var found []Resident
	for _, i := range f.question.Replaces {
		if r := f.residents[i]; f.counts(standingOf(r, yes)) {
			found = append(found, r)
		}
	}

	return found
}

// refusal is an obstacle in a form that is cheap to make and to compare, since one
// is made for every node. Only the distinct ones are put into words.
type refusal struct {
	check check
	// which is the volume, the term or the constraint, by its index.
	which int
	port  hostPort
	// lacks has a bit for each of the pod's first requests that does not fit.
	lacks uint64
	// allLack is used where one refusal stands for several nodes.
	allLack uint64
}

type check uint8

const (
	passes check = iota
	portTaken
	tooSmall
	volumeElsewhere
	lacksSpreadLabel
	tooSkewed
	noPartner
	ownAntiAffinity
	theirAntiAffinity
)

func (f *filter) checkPorts(node int) refusal {
	if port, isTaken := f.ports[node]; isTaken {
		return refusal{check: portTaken, port: port}
	}

	return refusal{}
}

func (f *filter) checkResources(node int) refusal {
	var r refusal
	for i := range f.requests {
		if f.fitting(&f.requests[i], node) == 0 {
			r.check = tooSmall
			r.lacks |= 1 << min(i, 63)
		}
	}

	return r
}

func (f *filter) checkVolumes(node int) refusal {
	for i, nodes := range f.reachable {
		if !nodes.Has(node) {
			return refusal{check: volumeElsewhere, which: i}
		}
	}

	return refusal{}
}

// checkSpread takes a limit for each constraint, or nil to check the labels alone.
func (f *filter) checkSpread(node int, limits []limit) refusal {
	for i, s := range f.spreading {
		domain := s.counted.domainOf[node]
		if domain == noDomain {
			return refusal{check: lacksSpreadLabel, which: i}
		}
		if limits != nil && limits[i].allowed[domain] == 0 {
			return refusal{check: tooSkewed, which: i}
		}
	}

	return refusal{}
}

func (f *filter) checkNeighbours(node int) refusal {
	for i, a := range f.attracted {
		if !a.allows(node) {
			return refusal{check: noPartner, which: i}
		}
	}
	for i, domains := range f.keptAway {
		if domains.hasDomainOf(node) {
			return refusal{check: ownAntiAffinity, which: i}
		}
	}
	for _, domains := range f.keptOut {
		if domains.hasDomainOf(node) {
			return refusal{check: theirAntiAffinity}
		}
	}

	return refusal{}
}

func (f *filter) describe(r refusal) Obstacle {
	switch r.check {
	case portTaken:
		return Obstacle{Cause: Ports, Reason: "its host port " + r.port.String() + " is taken"}
	case volumeElsewhere:
		return Obstacle{Cause: Volumes, Reason: f.question.Volumes[r.which].reason()}
	case lacksSpreadLabel:
		return Obstacle{
			Cause:  Spread,
			Reason: "its topology spread needs the label " + f.spreading[r.which].topologyKey,
		}
	case tooSkewed:
		return f.spreading[r.which].limit(nil, 1).obstacle
	case noPartner:
		return Obstacle{
			Cause:  Affinity,
			Reason: "its pod affinity finds no partner " + inTheSame(f.attracted[r.which].key),
		}
	case ownAntiAffinity:
		return Obstacle{
			Cause:  AntiAffinity,
			Reason: "its anti-affinity meets a pod " + inTheSame(f.keptAway[r.which].key),
		}
	case theirAntiAffinity:
		return Obstacle{Cause: AntiAffinity, Reason: "another pod's anti-affinity keeps it out"}
	}

	o := Obstacle{Cause: Resources}
	var amounts []string
	for i, d := range f.requests {
		if r.lacks&(1<<min(i, 63)) != 0 {
			o.Lacks = append(o.Lacks, d.Name)
			amounts = append(amounts, describeRequest(d.Request))
		}
	}
	o.Reason = "there is no room for " + spell.Or(amounts)

	return o
}

func describeRequest(r Request) string {
	if r.Name == corev1.ResourcePods {
		return "another pod"
	}

	return "its " + r.String()
}

// notJudged names what the snapshot says too little about, each once.
func (f *filter) notJudged() []string {
	slices.Sort(f.unjudged)

	return slices.Compact(f.unjudged)
}

// noteUnknownSize is called for a node that has not refused the pod.
func (f *filter) noteUnknownSize(node int) {
	const name = "requests (a node has no status.allocatable)"
	if f.nodes[node].Allocatable == nil && f.pod.HasRequests() && !slices.Contains(f.unjudged, name) {
		f.unjudged = append(f.unjudged, name)
	}
}
