package main

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// remedy is what would let a workload onto a group of nodes.
type remedy struct {
	commands []string // for a shell, in order
	byHand   []string // what no command can do
	// editsWorkload is set if some command changes the workload, and not only a node.
	editsWorkload bool
}

func remedyFor(e fleet.Explanation, group fleet.Group) remedy {
	edits := fixEdits{e: e}
	if group.Fix != nil {
		edits.tolerate(group.Fix.Tolerations)
		for _, label := range group.Fix.NodeSelector.Requirements() {
			edits.setLabel(label.Key, label.Values[0], edits.pathOf(label.Key))
		}

		return remedy{commands: edits.commands(), editsWorkload: true}
	}

	// No single addition is enough, so each obstacle gets a step of its own.
	var r remedy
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
			edits.tolerate(match.Suggest(nil, []corev1.Taint{*why.Taint}))
		case why.Cause != match.SelectorMismatch:
			r.byHand = append(r.byHand, "change the node affinity")
		case isFromAdmission(e, why.Requirement.Key):
			r.byHand = append(r.byHand, "change what its Namespace or RuntimeClass selects")
		default:
			edits.replaceLabel(why.Requirement.Key, why.Requirement.Values[0], group.Meant)
		}
	}

	commands := edits.commands()
	r.editsWorkload = len(commands) > 0
	r.commands = append(r.commands, commands...)
	r.byHand = slices.Compact(r.byHand)

	return r
}

// pinCommands returns what keeps a workload to its pool. An operator may refuse a selector
// that is spread over two places, so the label goes beside those that it has.
func pinCommands(e fleet.Explanation) []string {
	path := e.Workload.Path
	if keys := slices.Sorted(maps.Keys(e.SelectorPaths)); len(keys) > 0 {
		path = e.SelectorPaths[keys[0]]
	}

	edits := fixEdits{e: e}
	for _, label := range e.Elsewhere.NodeSelector.Requirements() {
		edits.setLabel(label.Key, label.Values[0], path)
	}

	return edits.commands()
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

// fixEdits gathers the edits of one workload, with one command for each verb and path.
type fixEdits struct {
	e   fleet.Explanation
	all []fixEdit
}

type fixEdit struct {
	verb        string
	path        []string
	tolerations []string // flags, as are labels
	labels      []string
}

// at returns the edit for a verb and a path, which may be a new one.
func (f *fixEdits) at(verb string, path []string) *fixEdit {
	i := slices.IndexFunc(f.all, func(edit fixEdit) bool { return edit.verb == verb && slices.Equal(edit.path, path) })
	if i < 0 {
		i = len(f.all)
		f.all = append(f.all, fixEdit{verb: verb, path: path})
	}

	return &f.all[i]
}

// pathOf returns the path that holds a label of the workload's selector.
func (f *fixEdits) pathOf(key string) []string {
	if path, isElsewhere := f.e.SelectorPaths[key]; isElsewhere {
		return path
	}

	return f.e.Workload.Path
}

func (f *fixEdits) tolerate(tolerations toleration.List) {
	for _, t := range tolerations.All() {
		edit := f.at("add", f.e.Workload.Path)
		edit.tolerations = append(edit.tolerations, "-t", t.String())
	}
}

func (f *fixEdits) setLabel(key, value string, path []string) {
	edit := f.at("add", path)
	edit.labels = append(edit.labels, "--node-selector", key+"="+value)
}

// replaceLabel takes a label out of the selector. Dropping a mistyped one alone would let the
// pod onto any node, so the one that was meant takes its place. That has its key or its value.
func (f *fixEdits) replaceLabel(key, value string, meant nodeselector.Labels) {
	path := f.pathOf(key)
	if meantValue, isMeant := meant[key]; isMeant {
		f.setLabel(key, meantValue, path)
		return
	}

	for _, label := range meant.Requirements() {
		if label.Values[0] == value {
			f.setLabel(label.Key, value, path)
		}
	}

	edit := f.at("remove", path)
	edit.labels = append(edit.labels, "--node-selector", key+"="+value)
}

// commands returns the additions and then the removals. Filters are joined into one pipeline.
func (f *fixEdits) commands() []string {
	slices.SortStableFunc(f.all, func(a, b fixEdit) int { return strings.Compare(a.verb, b.verb) })

	workload, source := f.e.Workload, f.e.Source
	if owner := f.e.Controller; owner.Kind != "" {
		// Editing the dump of a live Pod would change nothing, so this is a filter for its
		// controller's manifest. That often leaves the namespace to whatever applies it.
		workload, source = patch.Target{Kind: owner.Kind, Name: owner.Name}, walk.Stdin
	}

	var commands []string
	for _, edit := range f.all {
		if f.e.Controller.Kind == "" {
			workload.Path = edit.path
		}
		commands = append(
			commands,
			editCommand(edit.verb, workload, source, slices.Concat(edit.tolerations, edit.labels)),
		)
	}

	if source == walk.Stdin && len(commands) > 1 {
		return []string{strings.Join(commands, " | ")}
	}

	return commands
}

// editCommand returns the whole command that edits one workload in its file, or
// as a filter if it came from standard input.
func editCommand(verb string, workload patch.Target, path string, placementFlags []string) string {
	args := slices.Concat(programWords(), []string{verb}, placementFlags)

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
