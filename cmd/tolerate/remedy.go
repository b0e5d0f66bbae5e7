package main

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
)

// remedy is what would let a workload onto a group of nodes.
type remedy struct {
	commands []string // for a shell, in order
	byHand   []string // what no command can do
	// editsWorkload is set if some command changes the workload, and not only a node.
	editsWorkload bool
}

func remedyFor(e fleet.Explanation, group fleet.Group) remedy {
	if group.Fix != nil {
		return remedy{commands: []string{fixCommand("add", e, flagsFor(group.Fix))}, editsWorkload: true}
	}

	// No single addition is enough, so each obstacle gets a step of its own.
	var r remedy
	var addFlags, removeFlags []string
	for _, why := range group.Reasons {
		switch {
		case why.Cause == fleet.MakesNoNode:
			// Nothing about the workload would help.
		case isCordon(why):
			// A cordon shows both as a field and as a taint, and one command lifts both.
			r.commands = []string{"kubectl uncordon " + shell.Quote(group.Nodes[0])}
		case why.Taint != nil && match.Transient(*why.Taint):
			r.byHand = append(r.byHand, "wait for "+why.Taint.Key+" to go")
		case why.Taint != nil:
			addFlags = append(addFlags, "-t", match.Suggest(nil, []corev1.Taint{*why.Taint}).String())
		case why.Cause != match.SelectorMismatch:
			r.byHand = append(r.byHand, "change the node affinity")
		case isFromAdmission(e, why.Requirement.Key):
			r.byHand = append(r.byHand, "change what its Namespace or RuntimeClass selects")
		case labels.Set(group.Meant).Has(why.Requirement.Key):
			// The value that was meant takes the place of this one.
		default:
			removeFlags = append(removeFlags, "--node-selector", why.Requirement.Key+"="+why.Requirement.Values[0])
		}
	}

	// Dropping a mistyped label alone would let the pod onto any node.
	addFlags = append(addFlags, flagsFor(&patch.Placement{NodeSelector: group.Meant})...)

	edits := editCommands(e, addFlags, removeFlags)
	r.editsWorkload = len(edits) > 0
	r.commands = append(r.commands, edits...)
	r.byHand = slices.Compact(r.byHand)

	return r
}

func isCordon(why match.Reason) bool {
	if why.Taint != nil {
		return why.Taint.Key == corev1.TaintNodeUnschedulable
	}

	return why.Cause == match.Cordoned
}

// isFromAdmission reports whether a key of the selector is added when a pod is created, and so is not in the manifest.
func isFromAdmission(e fleet.Explanation, key string) bool {
	_, ok := e.AdmissionSelects[key]

	return ok
}

// editCommands returns the commands that add and remove some flags' placements. Either may be empty.
func editCommands(e fleet.Explanation, addFlags, removeFlags []string) []string {
	var commands []string
	if len(addFlags) > 0 {
		commands = append(commands, fixCommand("add", e, addFlags))
	}
	if len(removeFlags) > 0 {
		commands = append(commands, fixCommand("remove", e, removeFlags))
	}

	isFilter := e.Source == walk.Stdin || e.Controller.Kind != ""
	if isFilter && len(commands) > 1 {
		return []string{strings.Join(commands, " | ")}
	}

	return commands
}

// fixCommand returns the command that edits an explained workload. Editing the dump of a
// live Pod would change nothing, so for that it is a filter for its controller's manifest.
func fixCommand(verb string, e fleet.Explanation, placementFlags []string) string {
	if e.Controller.Kind == "" {
		return editCommand(verb, e.Workload, e.Source, placementFlags)
	}

	// A manifest often leaves the namespace to whatever applies it.
	return editCommand(verb, patch.Target{Kind: e.Controller.Kind, Name: e.Controller.Name}, walk.Stdin, placementFlags)
}

// editCommand returns the whole command that edits one workload in its file, or
// as a filter if it came from standard input.
func editCommand(verb string, workload patch.Target, path string, placementFlags []string) string {
	args := append([]string{"tolerate", verb}, placementFlags...)

	addFlag := func(flag, value string) {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	addFlag("--kind", workload.Kind)
	addFlag("-n", workload.Namespace)
	addFlag("--name", workload.Name)
	addFlag("--path", formatPath(workload.Path))

	if path != walk.Stdin {
		if strings.HasPrefix(path, "-") {
			path = "./" + path // or it would be taken for a flag
		}
		args = append(args, "-i", path)
	}

	for i, arg := range args {
		args[i] = shell.Quote(arg)
	}

	return strings.Join(args, " ")
}

// flagsFor spells the tolerations and the selector of a placement, which may be nil.
func flagsFor(placement *patch.Placement) []string {
	if placement == nil {
		return nil
	}

	var flags []string
	for _, t := range placement.Tolerations.All() {
		flags = append(flags, "-t", t.String())
	}
	for _, label := range placement.NodeSelector.Requirements() {
		flags = append(flags, "--node-selector", label.Key+"="+label.Values[0])
	}

	return flags
}
