package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/shell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/toleration"
)

// What a terminal shows of a large cluster. JSON has everything.
const (
	shownNames   = 3
	shownGroups  = 5
	shownReasons = 8
)

func writeExplanation(b *bytes.Buffer, r fleet.Explanation) {
	line := func(format string, args ...any) { fmt.Fprintf(b, format+"\n", args...) }
	line("%s: %d of %s eligible%s", r.Workload, len(r.Eligible), count(r.Total, "node"), sample(r.Eligible))
	if r.Node != "" {
		line("  It is bound to %s.", r.Node)
	}
	if len(r.Ignored) > 0 {
		line("  This cluster never matches %s; Gt and Lt need --comparison-operators.", r.Ignored)
	}
	for _, e := range r.Evictions[:min(len(r.Evictions), shownGroups)] {
		when := fmt.Sprintf("after %ds", e.AfterSeconds)
		if e.AfterSeconds == 0 {
			when = "at once"
		}
		line("  It would be evicted %s from %s, by %s.", when, names(e.Nodes), toleration.FormatTaint(e.Taint))
	}
	if more := len(r.Evictions) - shownGroups; more > 0 {
		line("  It would be evicted by %s too.", count(more, "other taint"))
	}
	if len(r.Discouraged) > 0 {
		line("  PreferNoSchedule taints discourage %s.", names(r.Discouraged))
	}
	if e := r.Elsewhere; e != nil {
		line("  It may also run elsewhere, on %s: a toleration does not keep a pod on its pool.", names(e.Nodes))
		if e.NodeSelector != nil {
			line("    to pin it: tolerate add --node-selector %s", shell.Quote(e.NodeSelector.String()))
		} else {
			line("    to pin it: give the pool's nodes a label that the others lack, and select that")
		}
	}
	for i, g := range r.Groups[:min(len(r.Groups), shownGroups)] {
		lead := "Not on"
		if i == 0 && len(r.Eligible) == 0 {
			lead = "Nearest:"
		}
		line("  %s %s", lead, names(g.Nodes))
		for _, reason := range g.Reasons[:min(len(g.Reasons), shownReasons)] {
			hint := reason.Hint
			reason.Hint = ""
			line("    %s", reason)
			if hint != "" {
				line("      hint: %s", hint)
			}
		}
		if more := len(g.Reasons) - shownReasons; more > 0 {
			line("    and %s", count(more, "more reason"))
		}
		if len(r.Eligible) == 0 {
			line("    fix: %s", advice(g))
		}
	}
	if rest := r.Groups[min(len(r.Groups), shownGroups):]; len(rest) > 0 {
		nodes := 0
		for _, g := range rest {
			nodes += len(g.Nodes)
		}
		line("  Not on %s in %s; -o json has them all.", count(nodes, "more node"), count(len(rest), "group"))
	}
}

func advice(g fleet.Group) string {
	if g.Fix != nil {
		words := []string{"tolerate add"}
		for _, flag := range flagsFor(g.Fix) {
			words = append(words, shell.Quote(flag))
		}
		return strings.Join(words, " ")
	}
	var steps []string
	for _, r := range g.Reasons[:min(len(g.Reasons), shownReasons)] {
		var step string
		switch {
		case r.Cause == match.Cordoned, r.Taint != nil && r.Taint.Key == corev1.TaintNodeUnschedulable:
			step = "kubectl uncordon"
		case r.Taint != nil && match.Transient(*r.Taint):
			step = "wait for " + r.Taint.Key + " to go"
		case r.Taint != nil:
			step = "tolerate add -t " + shell.Quote(match.Suggest(nil, []corev1.Taint{*r.Taint}).String())
		case r.Cause == match.SelectorMismatch:
			step = "tolerate remove --node-selector " + shell.Quote(r.Requirement.Key+"="+r.Requirement.Values[0])
		default:
			step = "change the node affinity"
		}
		if !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return strings.Join(steps, "; ")
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func names(nodes []string) string { return count(len(nodes), "node") + sample(nodes) }

func sample(nodes []string) string {
	switch {
	case len(nodes) == 0:
		return ""
	case len(nodes) > shownNames:
		return " (" + strings.Join(nodes[:shownNames], ", ") + ", …)"
	}
	return " (" + strings.Join(nodes, ", ") + ")"
}
