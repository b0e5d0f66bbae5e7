package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// placementFlags are the flags that spell a placement.
type placementFlags struct {
	flags    patch.Placement
	affinity []string
	required nodeselector.Requirements // what affinity spells
	file     string
}

func (f *placementFlags) register(cmd *cobra.Command) {
	cmd.Flags().VarP(inline{toleration.NewFlag(&f.flags.Tolerations, toleration.Auto)}, "toleration", "t", "tolerations, such as pool=batch:NoSchedule; repeatable")
	cmd.Flags().Var(inline{nodeselector.NewFlag(&f.flags.NodeSelector)}, "node-selector", "node labels, such as pool=batch; repeatable")
	cmd.Flags().Var(inline{words{&f.affinity}}, "node-affinity", "required node affinity, such as 'zone in (a,b),!spot'; repeatable")
	cmd.Flags().Var(once{&f.file}, "placement", "a `file` with tolerations, nodeSelector and nodeAffinity")
}

// read returns the file's placement with the other flags added.
func (f *placementFlags) read(a *app) (p patch.Placement, err error) {
	if f.file != "" {
		p, err = parseFile(a, f.file, patch.ParsePlacement)
		if err != nil {
			return p, err
		}
	}
	if _, err := p.NodeSelector.Intersect(f.flags.NodeSelector); err != nil {
		return p, fmt.Errorf("--node-selector and --placement: %w", err)
	}
	for _, text := range f.affinity {
		more, err := nodeselector.ParseRequirements(text)
		if err != nil {
			return p, fmt.Errorf("--node-affinity: %w", err)
		}
		f.required = append(f.required, more...)
	}
	f.flags.NodeAffinity = f.required.Affinity()
	if err := patch.Add(f.flags)(&p); err != nil {
		return p, err
	}
	if len(p.Tolerations) == 0 && len(p.NodeSelector) == 0 && p.NodeAffinity == nil {
		return p, errors.New("the placement is empty; give -t, --node-selector, --node-affinity or --placement")
	}
	return p, nil
}

// readToAdd is read, for a placement that is to go into a cluster.
func (f *placementFlags) readToAdd(a *app, forDaemonSets bool) (patch.Placement, error) {
	p, err := f.read(a)
	if err != nil {
		return p, err
	}
	if errs := p.Validate(nil, a.features); len(errs) > 0 {
		return p, fmt.Errorf("%w; if the cluster has it on, pass --comparison-operators", errs[0])
	}
	if len(f.required) > 0 {
		reqs := append(p.NodeSelector.Requirements(), f.required...)
		if !reqs.Satisfiable() {
			return p, fmt.Errorf("no node can satisfy %s", reqs)
		}
	}
	for _, w := range p.Tolerations.Lint() {
		// Whoever typed "key=", or took it from explain or pin, means the empty value.
		meant := w.Code == finding.EmptyValue && p.Tolerations[w.Index].Operator == toleration.Equal ||
			w.Code == finding.ToleratesEverything && forDaemonSets
		if !meant {
			a.note("warning: %s", w.Message)
		}
	}
	return p, nil
}
