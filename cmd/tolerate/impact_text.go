package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
)

// impactText returns what impact prints: the totals, and then the first few workloads.
func impactText(impact fleet.Impact) []byte {
	listed := withoutRepeatedParents(impact.Workloads)

	var p page
	p.line("%s, by changing %s", totalsOf(impact.Workloads), describeNodes(impact.Nodes))
	p.competition(listed)

	shown, rest := splitAt(listed, shownWorkloads)
	for _, w := range shown {
		p.affected(w)
	}
	if len(rest) > 0 {
		p.line("And %s; -o json has them all.", count(len(rest), "more workload"))
	}

	return p.Bytes()
}

// totalsOf counts a Deployment and its ReplicaSets as one workload.
func totalsOf(all []fleet.Affected) string {
	// Manifests for several places may have workloads of one name, and each of those counts.
	hasParts := map[string]bool{}
	for _, w := range all {
		if w.PartOf != nil {
			hasParts[w.PartOf.String()] = true
		}
	}

	var pending, evicted int
	affected, stranded := map[string]bool{}, map[string]bool{}
	for i, w := range all {
		pending += w.Pending
		evicted += len(w.Evictions)

		name := strconv.Itoa(i)
		if whole := cmp.Or(w.PartOf, &w.Workload).String(); hasParts[whole] {
			name = whole
		}

		affected[name] = true
		if w.Stranded() {
			stranded[name] = true
		}
	}

	totals := fmt.Sprintf("%s evicted, %s left without a node, %d affected in all",
		count(evicted, "pod"), count(len(stranded), "workload"), len(affected))
	if pending > 0 {
		return "At least " + count(pending, "pod") + " pending, " + totals
	}

	return totals
}

// withoutRepeatedParents drops a Deployment or a CronJob of which its ReplicaSet or its Job says all.
func withoutRepeatedParents(all []fleet.Affected) []fleet.Affected {
	type counts struct {
		workload      string
		before, after int
	}

	isSaid := map[counts]bool{}
	for _, w := range all {
		if w.PartOf != nil {
			isSaid[counts{workload: w.PartOf.String(), before: w.Before, after: w.After}] = true
		}
	}

	return slices.DeleteFunc(slices.Clone(all), func(w fleet.Affected) bool {
		return isSaid[counts{workload: w.Workload.String(), before: w.Before, after: w.After}]
	})
}

// competition prints one line for each set of workloads that compete for too little room.
func (p *page) competition(all []fleet.Affected) {
	var messages []string
	names := map[string][]string{}
	for _, w := range all {
		for _, note := range w.Notes {
			if note.Code != finding.TooLittleRoom {
				continue
			}

			if names[note.Message] == nil {
				messages = append(messages, note.Message)
			}
			names[note.Message] = append(names[note.Message], w.Workload.String())
		}
	}

	for _, message := range messages {
		p.line("%s%s", message, sample(names[message]))
	}
}

func (p *page) affected(w fleet.Affected) {
	name := w.Workload.String()
	if w.PartOf != nil {
		name += " (of " + w.PartOf.String() + ")"
	}

	p.line("%s: %s eligible before, %s after",
		name, nodesAndPools(w.Before, w.PoolsBefore, ""), nodesAndPools(w.After, w.PoolsAfter, ""))

	p.pendingPods(w)
	p.evictedPods(w)
	if outcome := outcomeOf(w); outcome != "" {
		p.line("  %s", outcome)
	}
	for _, note := range w.Notes {
		if note.Code != finding.TooLittleRoom {
			p.line("  %s", note.Message)
		}
	}
	p.notConsidered(w.NotConsidered)

	if len(w.SparedBy) > 0 {
		p.line("  to spare it: -t %s", shell.Quote(w.SparedBy.String()))
	}
}

func (p *page) pendingPods(w fleet.Affected) {
	if w.Pending == 0 {
		return
	}

	timing := ""
	if len(w.Evictions) == 0 {
		timing = " once restarted"
	}
	p.line("  %s pending%s: %s", count(w.Pending, "pod"), timing, w.PendingReason)
}

// evictionWave is the pods that are evicted at the same time.
type evictionWave struct {
	afterSeconds int64
	pods         []string
}

// evictedPods prints a line for each time at which pods go. The library lists the soonest first.
func (p *page) evictedPods(w fleet.Affected) {
	if w.Drained {
		var pods []string
		for _, e := range w.Evictions {
			pods = append(pods, e.Pod)
		}
		p.line("  %s evicted by the drain%s", count(len(pods), "pod"), sample(pods))

		return
	}

	var waves []evictionWave
	for i, e := range w.Evictions {
		if i == 0 || e.AfterSeconds != w.Evictions[i-1].AfterSeconds {
			waves = append(waves, evictionWave{afterSeconds: e.AfterSeconds})
		}
		last := &waves[len(waves)-1]
		last.pods = append(last.pods, e.Pod)
	}

	later := len(w.Evictions)
	shown, _ := splitAt(waves, shownGroups)
	for _, wave := range shown {
		p.line("  %s evicted %s%s", count(len(wave.pods), "pod"), when(wave.afterSeconds), sample(wave.pods))
		later -= len(wave.pods)
	}
	if later > 0 {
		p.line("  %s evicted later", count(later, "more pod"))
	}
}

// outcomeOf returns a sentence on what becomes of a workload's pods, or "" if they are simply made again.
func outcomeOf(w fleet.Affected) string {
	evicted := len(w.Evictions) > 0

	switch {
	case evicted && w.Workload.Kind == "Node": // a mirror pod's owner is its Node
		return "These are static pods: only their mirrors are deleted, and they keep running."
	case evicted && w.NoController:
		return "It has no controller to recreate it."
	case evicted && w.Stranded():
		return "Its new pods would have no node."
	case w.Stranded():
		return "Any pod that keeps running could never be scheduled again."
	default:
		return ""
	}
}
