package render

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// helmSettings returns the values under each job's path, in the shape that
// charts share with pod specs.
func helmSettings(jobs []Job) ([]Setting, error) {
	if err := checkKindsAlike(jobs, func(j Job) string { return site.Dotted(j.Path) }); err != nil {
		return nil, err
	}

	var all []Setting
	for _, j := range jobs {
		prefix := site.ParsePath(j.Path)
		if isInList(prefix) {
			return nil, source.Unsupported(
				"the prefix %s is inside a list, which Helm would replace", site.Describe(j.Path))
		}

		d := Destination{Site: site.At(prefix), Steps: prefix.Names()}
		settings, err := d.settings(j.valuesWithNulls())
		if err != nil {
			return nil, err
		}
		all = append(all, settings...)
	}
	return all, nil
}

// helmValues prints a values file, or nothing if there is nothing to set.
func helmValues(jobs []Job) (string, error) {
	settings, err := helmSettings(jobs)
	if len(settings) == 0 {
		return "", err
	}
	return withSettings(tree.NewMap(), settings).YAML(), nil
}

// helmArgs prints arguments for a shell, or nothing if there is nothing to set.
// It uses --set-json, since --set would make a boolean of "true", and
// --set-string a string of the seconds.
func helmArgs(jobs []Job) (string, error) {
	settings, err := helmSettings(jobs)
	if len(settings) == 0 {
		return "", err
	}

	var args []string
	for _, s := range settings {
		arg := "--set-json " + shell.Quote(helmKey(s.Path)+"="+s.Value.JSON())
		if !slices.Contains(args, arg) {
			args = append(args, arg)
		}
	}
	return strings.Join(args, " ") + "\n", nil
}

// helmKey writes a path as Helm's --set flags read it.
func helmKey(steps []string) string {
	escaper := strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`, "{", `\{`)

	escaped := make([]string, len(steps))
	for i, step := range steps {
		escaped[i] = escaper.Replace(step)
	}
	return strings.Join(escaped, ".")
}

// mergedValues prints values, starting from one of two sorts of input.
//
// If that is a file of values, each placement is written back where it was
// found. If it is one workload that the chart has rendered, its placement goes
// under the targets' paths, which are the chart's keys and not the kind's.
func mergedValues(printJobs jobPrinter) mergePrinter {
	return func(m merge) (string, error) {
		jobs, err := m.jobs()
		if err != nil {
			return "", err
		}

		first := jobs[0]
		_, isRendered := m.pass.Catalog.Lookup(first.APIVersion, first.Kind)
		if !isRendered && !spansObjects(jobs) {
			return printJobs(jobs)
		}
		if len(jobs) > 1 {
			return "", tooManyError(first.Target, jobs[len(jobs)-1].Target)
		}
		return printJobs(underPrefixes(first, m.pass.Targets))
	}
}

// underPrefixes returns a copy of a job for each target's path, or one for the top level if there is no target.
func underPrefixes(j Job, targets []workload.Target) []Job {
	if len(targets) == 0 {
		targets = []workload.Target{{}}
	}

	var jobs []Job
	for _, t := range targets {
		j.Path = t.Path
		jobs = append(jobs, j)
	}
	return jobs
}

// spansObjects reports whether the jobs come from several objects. Files of
// values have no names, but one of them has each path only once.
func spansObjects(jobs []Job) bool {
	first := jobs[0]
	seen := map[string]bool{}
	for _, j := range jobs {
		dotted := site.Dotted(j.Path)
		if seen[dotted] || j.Kind != first.Kind || j.Name != first.Name {
			return true
		}
		seen[dotted] = true
	}
	return false
}
