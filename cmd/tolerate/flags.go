package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/spell"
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
	cmd.Flags().VarP(toleration.NewFlag(&f.flags.Tolerations, toleration.Auto), "toleration", "t", "tolerations, such as pool=batch:NoSchedule; repeatable")
	cmd.Flags().Var(nodeselector.NewFlag(&f.flags.NodeSelector), "node-selector", "node labels, such as pool=batch; repeatable")
	cmd.Flags().StringArrayVar(&f.affinity, "node-affinity", nil, "required node affinity, such as 'zone in (a,b),!spot'; repeatable")
	cmd.Flags().StringVar(&f.file, "placement", "", "a `file` with tolerations, nodeSelector and nodeAffinity")
}

// read returns the file's placement with the other flags added.
func (f *placementFlags) read(a *app) (p patch.Placement, err error) {
	if f.file != "" {
		in, err := a.readFile(f.file)
		if err != nil {
			return p, err
		}
		p, err = patch.ParsePlacement(in.text)
		if err != nil {
			return p, in.blame(err)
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
func (f *placementFlags) readToAdd(a *app, kind string) (patch.Placement, error) {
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
		meant := w.Code == "empty-value" && p.Tolerations[w.Index].Operator == toleration.Equal ||
			w.Code == "tolerates-everything" && strings.EqualFold(kind, "DaemonSet")
		if !meant {
			a.note("warning: %s", w.Message)
		}
	}
	return p, nil
}

// targetFlags are the flags that pick objects.
type targetFlags struct {
	target patch.Target
	path   string
}

func (f *targetFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.target.APIVersion, "api-version", "", "the objects' API version, such as apps/v1")
	cmd.Flags().StringVar(&f.target.Kind, "kind", "", "the objects' kind, such as Deployment")
	cmd.Flags().StringVarP(&f.target.Namespace, "namespace", "n", "", "the objects' namespace")
	cmd.Flags().StringVar(&f.target.Name, "name", "", "the object's name")
	cmd.Flags().StringVarP(&f.target.LabelSelector, "selector", "l", "", "a selector on the objects' own labels")
	cmd.Flags().StringVar(&f.path, "path", "", "the map that holds the fields, such as spec.workers[*].pod; for Helm, the key prefix")
}

// read returns the target, or none if no flag was given.
func (f *targetFlags) read() ([]patch.Target, error) {
	t := f.target
	if f.path != "" {
		const dot = "\x00" // stands for an escaped dot, and cannot be in an argument
		dotted := strings.NewReplacer(`\.`, dot, "[]", ".*", "[", ".", "]", "").Replace(strings.TrimPrefix(f.path, "."))
		for step := range strings.SplitSeq(dotted, ".") {
			t.Path = append(t.Path, strings.ReplaceAll(step, dot, "."))
		}
		if slices.Contains(t.Path, "") {
			return nil, fmt.Errorf("--path %q has an empty step; write it as spec.template.spec", f.path)
		}
		if last := t.Path[len(t.Path)-1]; last == "tolerations" || last == "nodeSelector" {
			return nil, fmt.Errorf("--path names the map that holds %s, so leave that step out", last)
		}
	}
	if t.APIVersion+t.Kind+t.Namespace+t.Name+t.LabelSelector+f.path == "" {
		return nil, nil
	}
	return []patch.Target{t}, nil
}

// choice is a flag that takes one of a few words.
type choice[W ~string] struct {
	value *W
	words []W
}

func (c choice[W]) Set(s string) error {
	w, ok := spell.Find(s, c.words)
	if !ok {
		return errors.New("use " + spell.Or(c.words))
	}
	*c.value = w
	return nil
}

func (c choice[W]) String() string { return string(*c.value) }
func (choice[W]) Type() string     { return "string" }

func choose[W ~string](cmd *cobra.Command, value *W, name, short, usage string, words ...W) {
	cmd.Flags().VarP(choice[W]{value, words}, name, short, usage+": "+spell.Or(words))
}
