package main

import (
	"fmt"
	"strings"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/toleration"
)

// explanationText returns what explain prints about one workload.
func explanationText(e fleet.Explanation) []byte {
	var p page

	p.line("%s: %s eligible%s", e.Workload, eligibleShare(e), sample(e.Eligible))
	p.room(e)
	p.premises(e)
	p.evictions(e.Evictions)
	p.caveats(e)
	p.elsewhere(e)
	p.groups(e)

	return p.Bytes()
}

// eligibleShare returns a phrase such as "1 of 2 nodes and 0 of 1 pool".
func eligibleShare(e fleet.Explanation) string {
	nodes := e.Total - e.Pools
	eligiblePools := countPools(e.Eligible)

	ofNodes := fmt.Sprintf("%d of %s", len(e.Eligible)-eligiblePools, count(nodes, "node"))
	ofPools := fmt.Sprintf("%d of %s", eligiblePools, count(e.Pools, "pool"))

	switch {
	case e.Pools == 0:
		return ofNodes
	case nodes == 0:
		return ofPools
	default:
		return ofNodes + " and " + ofPools
	}
}

// room says which of the eligible nodes have no room.
func (p *page) room(e fleet.Explanation) {
	withoutRoom := 0
	for _, full := range e.WithoutRoom {
		withoutRoom += len(full.Nodes)
	}

	switch {
	case e.Pending && withoutRoom == 0:
		p.line("  It has no node, since each of those pools is at its limit or cannot reach its volumes.")
	case e.Pending:
		p.line("  It has no node, since none of those has room for it.")
	case withoutRoom > 0 && withoutRoom == len(e.Eligible):
		p.line("  None of those has room now. It can only get in by preempting, or once a terminating pod is gone.")
	}

	shown, rest := splitAt(e.WithoutRoom, shownGroups)
	for _, full := range shown {
		p.line("  No room on %s: %s [%s]", describeNodes(full.Nodes), full.Reason, full.Cause)
	}
	if len(rest) > 0 {
		p.line("  No room on other nodes for %s; -o json has them all.", count(len(rest), "more reason"))
	}
}

// premises says what the count of eligible nodes rests on.
func (p *page) premises(e fleet.Explanation) {
	if e.Refused != "" {
		p.line("  The API server would refuse its pods: %s.", e.Refused)
	}
	if e.MissingRuntimeClass != "" {
		p.line("  The RuntimeClass %s is missing from the input, so what it adds was not considered.",
			e.MissingRuntimeClass)
	}
	if len(e.Assumed) > 0 {
		p.line("  A pool's machines are assumed to have the %s that it asks for.", strings.Join(e.Assumed, " and "))
	}

	switch {
	case e.Node != "" && e.Total == 0:
		p.line("  It is bound to %s, which is not among the nodes.", e.Node)
	case e.Node != "":
		p.line("  It is bound to %s.", e.Node)
	}

	if len(e.Bypassed) > 0 {
		p.line(
			"  Its nodeName takes it past the scheduler, which would keep it off for %s.",
			toleration.Taints(e.Bypassed),
		)
	}

	if len(e.Ignored) > 0 {
		p.line("  This cluster never matches %s; Gt and Lt need --comparison-operators.", e.Ignored)
	}
}

func (p *page) evictions(all []fleet.Eviction) {
	shown, rest := splitAt(all, shownGroups)

	for _, e := range shown {
		p.line("  It would be evicted %s from %s, by %s.",
			when(e.AfterSeconds), describeNodes(e.Nodes), toleration.FormatTaint(e.Taint))
	}
	if len(rest) > 0 {
		p.line("  It would be evicted by %s too.", count(len(rest), "other taint"))
	}
}

// caveats says why an eligible node may still not get the pod.
func (p *page) caveats(e fleet.Explanation) {
	if len(e.Discouraged) > 0 {
		p.line("  PreferNoSchedule taints discourage %s.", describeNodes(e.Discouraged))
	}
	p.notConsidered(e.NotConsidered)
	if e.SchedulerSays != "" {
		p.line("  The scheduler says: %s", e.SchedulerSays)
	}
}

// elsewhere warns of a workload that tolerates a pool's taints, but is not held to that pool.
func (p *page) elsewhere(e fleet.Explanation) {
	if e.Elsewhere == nil {
		return
	}

	p.line("  It may also run elsewhere, on %s: a toleration does not keep a pod on its pool.",
		describeNodes(e.Elsewhere.Nodes))

	if e.Elsewhere.NodeSelector == nil {
		p.line("    to pin it: give the pool's nodes a label that the others lack, and select that")
		return
	}

	p.line("    to pin it: %s", strings.Join(pinCommands(e), " && "))
	p.whereToFix(e)
}

// whereToFix says what a command for a live Pod is to be run on.
func (p *page) whereToFix(e fleet.Explanation) {
	if e.Controller.Kind != "" {
		p.line("    Run that on the manifest of %s, which makes this Pod.", e.Controller)
	}
}

// groups says why the other nodes are not eligible and, if no node is, what would fix that.
func (p *page) groups(e fleet.Explanation) {
	shown, rest := splitAt(e.Groups, shownGroups)
	hasNoNode := len(e.Eligible) == 0

	for i, group := range shown {
		lead := "Not on"
		if i == 0 && hasNoNode {
			lead = "Nearest:"
		}
		size := len(group.Nodes) + group.OmittedNodes
		p.line("  %s %s%s", lead, nodesAndPools(size, countPools(group.Nodes), ""), sample(group.Nodes))

		p.reasons(group.Reasons)
		if hasNoNode {
			p.remedy(e, remedyFor(e, group))
		}
	}

	more := len(rest) + e.OmittedGroups
	if more == 0 {
		return
	}

	total := e.Total - len(e.Eligible)
	pools := e.Pools - countPools(e.Eligible)
	for _, group := range shown {
		total -= len(group.Nodes) + group.OmittedNodes
		pools -= countPools(group.Nodes)
	}
	p.line("  Not on %s in %s; -o json has them all.", nodesAndPools(total, pools, "more "), count(more, "group"))
}

func (p *page) reasons(all []match.Reason) {
	shown, rest := splitAt(all, shownReasons)

	for _, why := range shown {
		if why.Cause == fleet.MakesNoNode {
			p.line("    it makes no node: %s", why.Hint)
			continue
		}

		// A reason prints its hint in parentheses, but here the hint gets a line of its own.
		hint := why.Hint
		why.Hint = ""

		p.line("    %s", why)
		if hint != "" {
			p.line("      hint: %s", hint)
		}
	}
	if len(rest) > 0 {
		p.line("    and %s", count(len(rest), "more reason"))
	}
}

func (p *page) remedy(e fleet.Explanation, r remedy) {
	if len(r.commands) > 0 {
		p.line("    fix: %s", strings.Join(r.commands, " && "))
	}
	if r.editsWorkload {
		p.whereToFix(e)
	}
	if len(r.byHand) > 0 {
		p.line("    to do: %s", strings.Join(r.byHand, "; "))
	}
}
