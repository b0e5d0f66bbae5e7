package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// targetFlags are the flags that pick objects: any of a flag's values, and all of the flags.
type targetFlags struct {
	apiVersion, selector                    string
	kinds, namespaces, names, paths, except []string
	crds                                    []string
}

func (f *targetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(once{&f.apiVersion}, "api-version", "the objects' API version, such as apps/v1")
	flags.Var(words{&f.kinds}, "kind", "the objects' kind, such as Deployment; repeatable")
	flags.Var(words{&f.except}, "exclude-kind", "a `kind` to leave alone; repeatable")
	flags.VarP(words{&f.namespaces}, "namespace", "n", "the objects' namespace; repeatable")
	flags.Var(words{&f.names}, "name", "the object's name; repeatable")
	flags.VarP(once{&f.selector}, "selector", "l", "a selector on the objects' own labels")
	flags.Var(words{&f.crds}, "crds", "a file or a folder of CustomResourceDefinitions, whose kinds are then known; repeatable")
	flags.Var(words{&f.paths}, "path", "the map that holds the fields, such as spec.workers[*].pod or . for the top level; for Helm, the key prefix; repeatable")
}

func (f *targetFlags) namesKind(kind string) bool {
	return slices.ContainsFunc(f.kinds, func(k string) bool { return strings.EqualFold(k, kind) })
}

// picking is the targets, and which of them have matched in any file so far.
type picking struct {
	scope     patch.Scope
	flags     [][]string // that each target is made of
	unmatched []error
}

// read returns a target for each combination of the values, or none if no flag was given.
func (f *targetFlags) read(a *app) (*picking, error) {
	catalog, err := a.readCRDs(f.crds)
	if err != nil {
		return nil, err
	}
	p := &picking{scope: patch.Scope{ExcludeKinds: f.except, Catalog: catalog}}
	if f.apiVersion == "" && f.selector == "" && len(slices.Concat(f.kinds, f.namespaces, f.names, f.paths)) == 0 {
		return p, nil
	}
	p.scope.Targets = []patch.Target{{APIVersion: f.apiVersion, LabelSelector: f.selector}}
	p.flags = [][]string{nil}
	p.multiply("--kind", f.kinds, func(t *patch.Target, kind string) { t.Kind = kind })
	p.multiply("--namespace", f.namespaces, func(t *patch.Target, namespace string) { t.Namespace = namespace })
	p.multiply("--name", f.names, func(t *patch.Target, name string) { t.Name = name })
	var invalid error
	p.multiply("--path", f.paths, func(t *patch.Target, path string) {
		steps, err := parsePath(path)
		t.Path = steps
		invalid = cmp.Or(invalid, err)
	})
	p.unmatched = slices.Repeat([]error{patch.ErrNoMatch}, len(p.flags))
	return p, invalid
}

func (p *picking) multiply(flag string, values []string, set func(*patch.Target, string)) {
	if len(values) == 0 {
		return
	}
	var targets []patch.Target
	var flags [][]string
	for i, t := range p.scope.Targets {
		for j, value := range values {
			if slices.Index(values, value) == j {
				set(&t, value)
				targets = append(targets, t)
				flags = append(flags, append(slices.Clip(p.flags[i]), flag+" "+shell.Quote(value)))
			}
		}
	}
	p.scope.Targets = targets
	p.flags = flags
}

func parsePath(path string) (steps []string, _ error) {
	if path == "." {
		return []string{path}, nil
	}
	const dot = "\x00" // stands for an escaped dot, and cannot be in an argument
	dotted := strings.NewReplacer(`\.`, dot, "[]", ".*", "[", ".", "]", "").Replace(strings.TrimPrefix(path, "."))
	for step := range strings.SplitSeq(dotted, ".") {
		steps = append(steps, strings.ReplaceAll(step, dot, "."))
	}
	switch last := steps[len(steps)-1]; {
	case slices.Contains(steps, ""):
		return nil, fmt.Errorf("--path %q has an empty step; write it as spec.template.spec", path)
	case last != "tolerations" && last != "nodeSelector":
		return steps, nil
	case len(steps) == 1:
		return nil, fmt.Errorf("--path names the map that holds %s, so give --path . for the top level", last)
	default:
		return nil, fmt.Errorf("--path names the map that holds %s, so leave that step out", last)
	}
}

// in returns the scope for one file.
func (p *picking) in(f walk.File) patch.Scope {
	s := p.scope
	s.Origin = f.Origin
	return s
}

// record takes the report on one more file.
func (p *picking) record(r patch.Report) {
	for i, err := range r.TargetErrors {
		// A file with an object of an unknown kind has the better reason.
		if old := p.unmatched[i]; old != nil && (err == nil || !errors.Is(old, patch.ErrUnknownKind)) {
			p.unmatched[i] = err
		}
	}
}

// conclude returns an error if no target has matched, and warns of a value that has not.
func (p *picking) conclude(a *app) error {
	matched := map[string]bool{}
	for i, err := range p.unmatched {
		for _, flag := range p.flags[i] {
			matched[flag] = matched[flag] || err == nil
		}
	}
	if len(p.unmatched) > 0 && !slices.Contains(p.unmatched, nil) {
		return p.unmatched[0]
	}
	for _, flag := range slices.Sorted(maps.Keys(matched)) {
		if !matched[flag] {
			a.warnings.add(finding.NoMatch, "warning: "+flag+" matches no workload", flag, "")
		}
	}
	return nil
}

func (f *targetFlags) onlyDaemonSets() bool { return len(f.kinds) == 1 && f.namesKind("DaemonSet") }
