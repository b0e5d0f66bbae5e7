package room

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Claim is some alike pods that will look for room on some nodes.
type Claim struct {
	Needs *Needs
	Pods  int
	Nodes NodeSet
}

// Shortage is a resource of which several claims need more than their nodes have in all.
type Shortage struct {
	Needed, Free Request
	// Claims are the indexes of those that compete.
	Claims []int
}

// mostContests bounds the sets of nodes that are tried, each of which costs a pass
// over the claims. A shortage among the others is missed, and none is made up.
const mostContests = 64

// Shortages returns those that it finds, the widest first. No claim is in two of them.
// No pod gives way here, since one that does is short of room in its turn.
//
// Room that only some of the pods may use would hide a shortage among the rest. So
// each set of nodes is judged against the claims that have no node outside it.
func (s *Snapshot) Shortages(claims []Claim) []Shortage {
	var all []Shortage
	for _, nodes := range s.contests(claims) {
		var within []int
		for i, c := range claims {
			if c.Nodes.isWithin(nodes) {
				within = append(within, i)
			}
		}
		all = append(all, s.shortagesOn(nodes, claims, within)...)
	}
	slices.SortStableFunc(all, func(a, b Shortage) int { return cmp.Compare(len(b.Claims), len(a.Claims)) })

	var apart []Shortage
	isNamed := make([]bool, len(claims))
	for _, shortage := range all {
		if slices.ContainsFunc(shortage.Claims, func(i int) bool { return isNamed[i] }) {
			continue
		}

		apart = append(apart, shortage)
		for _, i := range shortage.Claims {
			isNamed[i] = true
		}
	}

	return apart
}

// contests returns the sets of nodes that the most pods are confined to, and the union of all.
func (s *Snapshot) contests(claims []Claim) []NodeSet {
	type contest struct {
		nodes NodeSet
		pods  int
	}

	var all []*contest
	byNodes := map[string]*contest{}
	union := NewNodeSet(len(s.nodes))
	var key []byte
	for _, c := range claims {
		key = key[:0]
		for i, word := range c.Nodes {
			key = binary.LittleEndian.AppendUint64(key, word)
			union[i] |= word
		}

		if byNodes[string(key)] == nil {
			all = append(all, &contest{nodes: c.Nodes})
			byNodes[string(key)] = all[len(all)-1]
		}
		byNodes[string(key)].pods += c.Pods
	}
	slices.SortStableFunc(all, func(a, b *contest) int { return cmp.Compare(b.pods, a.pods) })

	var sets []NodeSet
	for _, c := range all[:min(len(all), mostContests)] {
		sets = append(sets, c.nodes)
	}

	return append(sets, union)
}

func (s *Snapshot) shortagesOn(nodes NodeSet, claims []Claim, within []int) []Shortage {
	needed := Amounts{}
	askers := map[corev1.ResourceName][]int{}
	for _, i := range within {
		for _, request := range claims[i].Needs.Requests {
			pods := min(int64(claims[i].Pods), plenty/request.Amount)
			needed[request.Name] = min(needed[request.Name]+pods*request.Amount, plenty)
			askers[request.Name] = append(askers[request.Name], i)
		}
	}

	v := view{Snapshot: s, givesWayBelow: math.MinInt64}
	var shortages []Shortage
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		ledger := s.ledger(name)
		free := int64(0)
		for node := range nodes.All() {
			free = min(free+max(v.free(ledger, node), 0), plenty)
		}

		if free < needed[name] && len(askers[name]) > 1 {
			shortages = append(shortages, Shortage{
				Needed: Request{Name: name, Amount: needed[name]},
				Free:   Request{Name: name, Amount: free},
				Claims: askers[name],
			})
		}
	}

	return shortages
}
