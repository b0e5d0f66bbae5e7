package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// targetFlags are the flags that pick objects. An object must match every flag
// that is given, in any one of that flag's values.
type targetFlags struct {
	apiVersion, selector            string
	kinds, namespaces, names, paths []string
	excludedKinds                   []string
	crds                            []string
	tolerateOnly                    []string
}

func (f *targetFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(once(&f.apiVersion), "api-version", "only objects of this API `version`, such as apps/v1")
	flags.Var(repeatable(&f.kinds), "kind", "only objects of this `kind`, such as Deployment; repeatable")
	flags.Var(repeatable(&f.excludedKinds), "exclude-kind", "skip the objects of this `kind`; repeatable")
	flags.VarP(repeatable(&f.namespaces), "namespace", "n", "only objects in this `namespace`; repeatable")
	flags.Var(repeatable(&f.names), "name", "only objects with this `name`; repeatable")
	flags.VarP(once(&f.selector), "selector", "l", "only objects whose own labels match this `selector`")
	flags.Var(repeatable(&f.crds), "crds",
		"learn more kinds from the CustomResourceDefinitions in this `file` or folder; repeatable")
	flags.Var(repeatable(&f.paths), "path", "the `path` of the map that holds the tolerations, "+
		"such as spec.workers[*].pod, or . for the top level; in Helm's values, the key prefix; repeatable")
}

// registerTolerateOnly adds the flag for a command that writes or verifies a placement.
func (f *targetFlags) registerTolerateOnly(cmd *cobra.Command) {
	cmd.Flags().Var(repeatable(&f.tolerateOnly), "tolerate-only",
		"apply only the tolerations to this `kind`, and not the node selector or affinity; repeatable")
}

func (f *targetFlags) onlyDaemonSets() bool {
	return len(f.kinds) == 1 && strings.EqualFold(f.kinds[0], "DaemonSet")
}

// read returns what the flags select.
func (f *targetFlags) read(a *app) (*selection, error) {
	catalog, err := a.readCRDs(f.crds)
	if err != nil {
		return nil, err
	}

	combinations, err := f.combinations()
	if err != nil {
		return nil, err
	}

	scope := patch.Scope{ExcludeKinds: f.excludedKinds, TolerateOnly: f.tolerateOnly, Catalog: catalog}

	return newSelection(scope, combinations), nil
}

// combination is the target that one value of each flag makes.
type combination struct {
	target patch.Target
	values []string // those of the repeatable flags, as in "--name web"
}

// combinations returns every way to take one value of each flag, or none if no flag was given.
func (f *targetFlags) combinations() ([]combination, error) {
	repeated := slices.Concat(f.kinds, f.namespaces, f.names, f.paths)
	if f.apiVersion == "" && f.selector == "" && len(repeated) == 0 {
		return nil, nil
	}

	steps := map[string][]string{}
	for _, path := range f.paths {
		parsed, err := parsePath(path)
		if err != nil {
			return nil, err
		}
		steps[path] = parsed
	}

	all := []combination{{target: patch.Target{APIVersion: f.apiVersion, LabelSelector: f.selector}}}
	all = combine(all, "--kind", f.kinds, func(t *patch.Target, kind string) { t.Kind = kind })
	all = combine(all, "--namespace", f.namespaces, func(t *patch.Target, name string) { t.Namespace = name })
	all = combine(all, "--name", f.names, func(t *patch.Target, name string) { t.Name = name })
	all = combine(all, "--path", f.paths, func(t *patch.Target, path string) { t.Path = steps[path] })

	return all, nil
}

// combine extends each combination by each value of one more flag.
func combine(all []combination, flag string, values []string, set func(*patch.Target, string)) []combination {
	if len(values) == 0 {
		return all
	}

	var extended []combination
	for _, base := range all {
		for i, value := range values {
			if slices.Contains(values[:i], value) {
				continue // a value given twice would print its patch twice
			}

			next := combination{target: base.target, values: slices.Clone(base.values)}
			set(&next.target, value)
			next.values = append(next.values, flag+" "+shell.Quote(value))
			extended = append(extended, next)
		}
	}

	return extended
}

// parsePath splits the value of --path into steps. It takes a.b[0], a.b.0,
// jq's .a.b[] for a.b[*], and a\.b for a key with a dot in it.
func parsePath(path string) ([]string, error) {
	if path == "." {
		return []string{path}, nil
	}

	const escapedDot = "\x00" // no argument can have this byte
	toDots := strings.NewReplacer(`\.`, escapedDot, "[]", ".*", "[", ".", "]", "")

	var steps []string
	for step := range strings.SplitSeq(toDots.Replace(strings.TrimPrefix(path, ".")), ".") {
		if step == "" {
			return nil, fmt.Errorf("--path %q has an empty step; write it as spec.template.spec", path)
		}
		steps = append(steps, strings.ReplaceAll(step, escapedDot, "."))
	}

	last := steps[len(steps)-1]
	switch {
	case last != "tolerations" && last != "nodeSelector":
		return steps, nil
	case len(steps) == 1:
		return nil, fmt.Errorf("--path names the map that holds %s, so give --path . for the top level", last)
	default:
		return nil, fmt.Errorf("--path names the map that holds %s, so leave that step out", last)
	}
}

// formatPath is the reverse of parsePath.
func formatPath(steps []string) string {
	if slices.Equal(steps, []string{"."}) {
		return "."
	}

	escaped := make([]string, len(steps))
	for i, step := range steps {
		escaped[i] = strings.ReplaceAll(step, ".", `\.`)
	}

	return strings.Join(escaped, ".")
}
