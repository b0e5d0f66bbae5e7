package fleet

import (
	"cmp"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// A pod that preempts may free more room than it takes, and so let in a pod of another
// workload that had none. Its victims are made again, and may preempt in their turn.

func (m *move) priority() int32 {
	return m.pods[0].Priority
}

func (f *forecast) canPreempt(m *move) bool {
	return m.preempts && f.after.snapshot.HasPriorityBelow(m.priority())
}

// ableToPreempt returns the moves whose pods are allowed to preempt some other. Beside
// those of the change, they are the Pods that are pending, or on their way elsewhere, already.
func (f *forecast) ableToPreempt(outcomes []*outcome, moves [][]*move, indexOf map[*pod]int) []*move {
	all := slices.Concat(moves...)
	for _, o := range outcomes {
		var last *pod
		for _, p := range o.pods {
			resident, needsNode := indexOf[p]
			if !needsNode || f.touches(p) {
				continue
			}

			// Replicas come one after another.
			if last == nil || last.template != p.template || last.Likeness() != p.Likeness() {
				all = append(all, &move{placement: f.admit(p).placement, preempts: !p.demands.neverPreempts})
			}
			last = p

			volumes, _ := f.volumesOf(p)
			m := all[len(all)-1]
			m.pods = append(m.pods, movingPod{Pod: &p.Pod, resident: resident, volumes: volumes})
		}
	}

	return slices.DeleteFunc(all, func(m *move) bool { return !f.canPreempt(m) })
}

// gainByPreempting returns how many more of a move's pods may find a node if they preempt.
func (f *forecast) gainByPreempting(m *move) int {
	short := f.after.shortfall(m, false).Pods
	if short == 0 {
		return 0
	}

	return short - f.after.shortfall(m, true).Pods
}

// notePreempting notes the families whose pods the change forces to preempt.
func (f *forecast) notePreempting(outcomes []*outcome, moves [][]*move) {
	for i, o := range outcomes {
		pods := 0
		for _, m := range moves[i] {
			if m.isForced && f.canPreempt(m) {
				pods += f.gainByPreempting(m)
			}
		}

		if pods > 0 {
			o.note(finding.Preempts, "%d of its new pods can only get in by preempting pods of lower priority.", pods)
		}
	}
}

// needingToPreempt returns those of some moves that have too little room without, alone or together.
func (f *forecast) needingToPreempt(mighty []*move) []*move {
	var needy, claimants []*move
	var claims []room.Claim
	for _, m := range mighty {
		if f.gainByPreempting(m) > 0 {
			needy = append(needy, m)
		}

		if claim, competes := f.claimOf(m, 0); competes {
			claims = append(claims, claim)
			claimants = append(claimants, m)
		}
	}

	for _, shortage := range f.after.snapshot.Shortages(claims) {
		for _, i := range shortage.Claims {
			needy = append(needy, claimants[i])
		}
	}

	return needy
}

// allowForPreemption stops counting on the Pods that some moves may preempt, and on those that these may.
func (f *forecast) allowForPreemption(moves []*move) {
	if len(moves) == 0 {
		return
	}

	type preemptor struct {
		placement *placement
		priority  int32
	}

	snapshot := f.after.snapshot
	isAllowedFor := map[preemptor]bool{}
	allowFor := func(p preemptor) {
		if !isAllowedFor[p] {
			isAllowedFor[p] = true
			snapshot.AllowForPreemption(f.after.eligible(p.placement), p.priority)
		}
	}

	for _, m := range moves {
		allowFor(preemptor{placement: m.placement, priority: m.priority()})
	}

	// A victim has a lower priority than the pod before it, so one pass from the top finds all.
	var mighty []*pod
	for _, p := range f.pods {
		if p.isPod() && p.isMadeAgain() && !p.demands.neverPreempts && snapshot.HasPriorityBelow(p.Priority) {
			mighty = append(mighty, p)
		}
	}
	slices.SortStableFunc(mighty, func(a, b *pod) int { return cmp.Compare(b.Priority, a.Priority) })

	for _, p := range mighty {
		if node := f.nodeOf(p); node != room.Nowhere && snapshot.MayBePreempted(node, p.Priority) {
			allowFor(preemptor{placement: f.admit(p).placement, priority: p.Priority})
		}
	}
}

// nameChancePreemption names the one doubt that does not go in a pod's favour. A pod that
// has room may still preempt, if others come first and take it. To count on that would
// excuse every lack of room in any change that moves one pod of a high priority.
func (f *forecast) nameChancePreemption(outcomes []*outcome, moves [][]*move, mighty []*move) {
	if len(mighty) == 0 || !slices.ContainsFunc(outcomes, func(o *outcome) bool { return o.Pending > 0 }) {
		return
	}
	f.allowForPreemption(mighty)

	mayDoBetter := func(m *move) bool { return m.pending > 0 && f.after.shortfall(m, m.preempts).Pods < m.pending }
	for i, o := range outcomes {
		if slices.ContainsFunc(moves[i], mayDoBetter) {
			o.NotConsidered = append(o.NotConsidered, "room that pods of higher priority may free by preempting")
		}
	}
}
