package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// placementFlags are the flags that spell a placement.
type placementFlags struct {
	tolerations  toleration.List
	nodeSelector nodeselector.Labels
	affinity     []string
	file         string

	required nodeselector.Requirements // affinity, once read has parsed it
	// texts are those that the tolerations were read from. One may be a document with other lists.
	texts []string
}

// recordedFlag is a flag that also keeps the texts that it is given.
type recordedFlag struct {
	pflag.Value
	texts *[]string
}

func (f recordedFlag) Set(text string) error {
	*f.texts = append(*f.texts, text)

	return f.Value.Set(text)
}

func (f *placementFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	tolerations := recordedFlag{Value: toleration.NewFlag(&f.tolerations, toleration.Auto), texts: &f.texts}
	flags.VarP(inline(tolerations), "toleration", "t",
		"tolerations, such as pool=batch:NoSchedule; repeatable")
	flags.Var(inline(nodeselector.NewFlag(&f.nodeSelector)), "node-selector",
		"labels that a node must have, such as pool=batch; repeatable")
	flags.Var(inline(repeatable(&f.affinity)), "node-affinity",
		"required node affinity, such as 'zone in (a,b),!spot'; repeatable")
	flags.Var(once(&f.file), "placement", "read tolerations, nodeSelector and nodeAffinity from this `file`")
}

var errEmptyPlacement = errors.New("the placement is empty; give -t, --node-selector, --node-affinity or --placement")

// read returns the placement in the file, with that of the other flags added.
func (f *placementFlags) read(a *app) (patch.Placement, error) {
	var placement patch.Placement
	if f.file != "" {
		var err error
		placement, err = parseFile(a, f.file, func(text []byte) (patch.Placement, error) {
			f.texts = append(f.texts, string(text))

			return patch.ParsePlacement(text)
		})
		if err != nil {
			return patch.Placement{}, err
		}
	}

	for _, text := range f.texts {
		unread, _ := toleration.Auto.Unread(text)
		a.warnOfOtherLists("tolerations", unread)
	}

	// Adding would let the flag's value win in silence.
	if _, err := placement.NodeSelector.Intersect(f.nodeSelector); err != nil {
		return patch.Placement{}, fmt.Errorf("--node-selector and --placement: %w", err)
	}

	for _, text := range f.affinity {
		more, err := nodeselector.ParseRequirements(text)
		if err != nil {
			return patch.Placement{}, fmt.Errorf("--node-affinity: %w", err)
		}
		f.required = append(f.required, more...)
	}

	addFlags := patch.Add(patch.Placement{
		Tolerations:  f.tolerations,
		NodeSelector: f.nodeSelector,
		NodeAffinity: f.required.Affinity(),
	})
	if err := addFlags(&placement); err != nil {
		return patch.Placement{}, err
	}

	if len(placement.Tolerations) == 0 && len(placement.NodeSelector) == 0 && placement.NodeAffinity == nil {
		return patch.Placement{}, errEmptyPlacement
	}

	return placement, nil
}

// readToAdd is read, for a placement that is to go into a cluster. It refuses one
// that could not work there, and warns of likely mistakes.
func (f *placementFlags) readToAdd(a *app, forDaemonSets bool) (patch.Placement, error) {
	a.addsPlacement = true

	placement, err := f.read(a)
	if err != nil {
		return patch.Placement{}, err
	}

	// The parsers validate with every feature on, so only Gt and Lt can fail here.
	if errs := placement.Validate(nil, a.features); len(errs) > 0 {
		const advice = "if the cluster has that feature gate on, pass --comparison-operators"
		return patch.Placement{}, fmt.Errorf("%w; %s", errs[0], advice)
	}

	required := append(placement.NodeSelector.Requirements(), f.required...)
	if !required.Satisfiable() {
		return patch.Placement{}, fmt.Errorf("no node can satisfy %s; remove the requirement that conflicts", required)
	}

	for _, lint := range placement.Tolerations.Lint() {
		if !isIntended(lint, placement.Tolerations, forDaemonSets) {
			a.note("warning: %s", lint.Message)
		}
	}

	return placement, nil
}

// isIntended reports whether a warning is about something that the user has plainly asked for.
func isIntended(lint toleration.Warning, list toleration.List, forDaemonSets bool) bool {
	switch lint.Code {
	case finding.EmptyValue:
		// Whoever typed "key=", or took it from explain or pin, means the empty value.
		return list[lint.Index].Operator == toleration.Equal
	case finding.ToleratesEverything:
		// An agent that must run on every node does tolerate everything.
		return forDaemonSets
	default:
		return false
	}
}
