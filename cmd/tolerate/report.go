package main

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func writeExplanation(b *bytes.Buffer, e fleet.Explanation) {
	p := page{b}
	p.line("%s: %s eligible%s", e.Workload, share(e), sample(e.Eligible))
	if e.Refused != "" {
		p.line("  The API server would refuse its pods: %s.", e.Refused)
	}
	if e.MissingRuntimeClass != "" {
		p.line("  The RuntimeClass %s is missing from the input, so what it adds was not considered.", e.MissingRuntimeClass)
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
	if len(e.Ignored) > 0 {
		p.line("  This cluster never matches %s; Gt and Lt need --comparison-operators.", e.Ignored)
	}
	p.evictions(e.Evictions)
	if len(e.Discouraged) > 0 {
		p.line("  PreferNoSchedule taints discourage %s.", names(e.Discouraged))
	}
	if len(e.NotConsidered) > 0 {
		p.line("  Not considered: its %s, which may rule out more nodes.", strings.Join(e.NotConsidered, " and "))
	}
	if e.SchedulerSays != "" {
		p.line("  The scheduler says: %s", e.SchedulerSays)
	}
	if e.Elsewhere != nil {
		p.line("  It may also run elsewhere, on %s: a toleration does not keep a pod on its pool.", names(e.Elsewhere.Nodes))
		if selector := e.Elsewhere.NodeSelector; selector != nil {
			p.line("    to pin it: %s", editCommand("add", e.Workload, e.Source, flagsFor(&patch.Placement{NodeSelector: selector})))
		} else {
			p.line("    to pin it: give the pool's nodes a label that the others lack, and select that")
		}
	}
	p.groups(e)
}

// share is such as "1 of 2 nodes and 0 of 1 pool".
func share(e fleet.Explanation) string {
	pools := poolsIn(e.Eligible)
	var parts []string
	if nodes := e.Total - e.Pools; nodes > 0 || e.Pools == 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", len(e.Eligible)-pools, count(nodes, "node")))
	}
	if e.Pools > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s", pools, count(e.Pools, "pool")))
	}
	return strings.Join(parts, " and ")
}

func (p page) evictions(all []fleet.Eviction) {
	for _, e := range all[:min(len(all), shownGroups)] {
		p.line("  It would be evicted %s from %s, by %s.", when(e.AfterSeconds), names(e.Nodes), toleration.FormatTaint(e.Taint))
	}
	if more := len(all) - shownGroups; more > 0 {
		p.line("  It would be evicted by %s too.", count(more, "other taint"))
	}
}

func (p page) groups(e fleet.Explanation) {
	shown := min(len(e.Groups), shownGroups)
	for i, g := range e.Groups[:shown] {
		lead := "Not on"
		if i == 0 && len(e.Eligible) == 0 {
			lead = "Nearest:"
		}
		p.line("  %s %s", lead, names(g.Nodes))
		p.reasons(g.Reasons)
		if len(e.Eligible) == 0 {
			p.advice(e, g)
		}
	}
	if rest := e.Groups[shown:]; len(rest) > 0 {
		var all, pools int
		for _, g := range rest {
			all += len(g.Nodes)
			pools += poolsIn(g.Nodes)
		}
		p.line("  Not on %s in %s; -o json has them all.", nodesAndPools(all, pools, "more "), count(len(rest), "group"))
	}
}

func (p page) reasons(all []match.Reason) {
	for _, reason := range all[:min(len(all), shownReasons)] {
		hint := reason.Hint
		reason.Hint = ""
		p.line("    %s", reason)
		if hint != "" {
			p.line("      hint: %s", hint)
		}
	}
	if more := len(all) - shownReasons; more > 0 {
		p.line("    and %s", count(more, "more reason"))
	}
}

// advice gives the commands that clear a group's obstacles, and then what no command can.
func (p page) advice(e fleet.Explanation, g fleet.Group) {
	if g.Fix != nil {
		p.line("    fix: %s", editCommand("add", e.Workload, e.Source, flagsFor(g.Fix)))
		return
	}
	var add, remove, commands, rest []string
	for _, r := range g.Reasons {
		switch {
		case r.Cause == match.Cordoned, r.Taint != nil && r.Taint.Key == corev1.TaintNodeUnschedulable:
			commands = []string{"kubectl uncordon " + shell.Quote(g.Nodes[0])}
		case r.Taint != nil && match.Transient(*r.Taint):
			rest = append(rest, "wait for "+r.Taint.Key+" to go")
		case r.Taint != nil:
			add = append(add, "-t", match.Suggest(nil, []corev1.Taint{*r.Taint}).String())
		case r.Cause == match.SelectorMismatch && slices.Contains(slices.Collect(maps.Keys(e.AdmissionSelects)), r.Requirement.Key):
			rest = append(rest, "change what its Namespace or RuntimeClass selects")
		case r.Cause == match.SelectorMismatch:
			remove = append(remove, "--node-selector", r.Requirement.Key+"="+r.Requirement.Values[0])
		default:
			rest = append(rest, "change the node affinity")
		}
	}
	var edits []string
	if len(add) > 0 {
		edits = append(edits, editCommand("add", e.Workload, e.Source, add))
	}
	if len(remove) > 0 {
		edits = append(edits, editCommand("remove", e.Workload, e.Source, remove))
	}
	if e.Source == stdinPath && len(edits) > 1 {
		edits = []string{strings.Join(edits, " | ")}
	}
	commands = append(commands, edits...)
	if len(commands) > 0 {
		p.line("    fix: %s", strings.Join(commands, " && "))
	}
	if len(rest) > 0 {
		p.line("    to do: %s", strings.Join(slices.Compact(rest), "; "))
	}
}

// editCommand returns the whole command that edits one workload in its file, or
// as a filter if it came from standard input.
func editCommand(verb string, t patch.Target, path string, placement []string) string {
	args := append([]string{"tolerate", verb}, placement...)
	steps := make([]string, len(t.Path))
	for i, step := range t.Path {
		steps[i] = strings.ReplaceAll(step, ".", `\.`)
	}
	if slices.Equal(t.Path, []string{"."}) {
		steps = t.Path
	}
	for _, flag := range [][2]string{{"--kind", t.Kind}, {"-n", t.Namespace}, {"--name", t.Name}, {"--path", strings.Join(steps, ".")}} {
		if flag[1] != "" {
			args = append(args, flag[:]...)
		}
	}
	switch {
	case strings.HasPrefix(path, "-") && path != stdinPath:
		args = append(args, "-i", "./"+path)
	case path != stdinPath:
		args = append(args, "-i", path)
	}
	for i, arg := range args {
		args[i] = shell.Quote(arg)
	}
	return strings.Join(args, " ")
}
