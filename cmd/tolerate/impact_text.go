package main

import (
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
)

// impactText returns what impact prints: the totals, and then the first few workloads.
func impactText(impact fleet.Impact) []byte {
	var evicted, stranded int
	for _, w := range impact.Workloads {
		evicted += len(w.Evictions)
		if w.Stranded() {
			stranded++
		}
	}

	var p page
	p.line("%s evicted, %s left without a node, %d affected in all, by changing %s",
		count(evicted, "pod"), count(stranded, "workload"), len(impact.Workloads), describeNodes(impact.Nodes))

	shown, rest := splitAt(impact.Workloads, shownWorkloads)
	for _, w := range shown {
		p.affected(w)
	}
	if len(rest) > 0 {
		p.line("And %s; -o json has them all.", count(len(rest), "more workload"))
	}

	return p.Bytes()
}

func (p *page) affected(w fleet.Affected) {
	p.line("%s: %s eligible before, %s after",
		w.Workload, nodesAndPools(w.Before, w.PoolsBefore, ""), nodesAndPools(w.After, w.PoolsAfter, ""))

	p.evictedPods(w)
	if outcome := outcomeOf(w); outcome != "" {
		p.line("  %s", outcome)
	}
	if len(w.SparedBy) > 0 {
		p.line("  to spare it: -t %s", shell.Quote(w.SparedBy.String()))
	}
}

// evictionWave is the pods that are evicted at the same time.
type evictionWave struct {
	afterSeconds int64
	pods         []string
}

// evictedPods prints a line for each time at which pods go. The library lists the soonest first.
func (p *page) evictedPods(w fleet.Affected) {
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
