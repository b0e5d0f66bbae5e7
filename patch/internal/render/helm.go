package render

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// helmSettings returns the values under each job's prefix, in the shape that
// charts share with pod specs.
func helmSettings(jobs []Job) (all []Setting, _ error) {
	for _, j := range jobs {
		prefix := site.ParsePath(j.Path)
		if prefix.Fixed() > 0 {
			return nil, source.Unsupported("the prefix %s is inside a list, which Helm would replace", site.Describe(j.Path))
		}
		settings, err := Destination{Site: site.At(prefix), Steps: prefix.Names()}.Settings(j.merging())
		if err != nil {
			return nil, err
		}
		all = append(all, settings...)
	}
	return all, nil
}

func helmValues(jobs []Job) (string, error) {
	settings, err := helmSettings(jobs)
	if len(settings) == 0 {
		return "", err
	}
	return with(tree.NewMap(), settings).YAML(), nil
}

// helmArgs uses --set-json, since --set would make a boolean of "true", and
// --set-string a string of the seconds.
func helmArgs(jobs []Job) (string, error) {
	settings, err := helmSettings(jobs)
	if len(settings) == 0 {
		return "", err
	}
	escape := strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`, "{", `\{`)
	var args []string
	for _, s := range settings {
		for i, step := range s.Path {
			s.Path[i] = escape.Replace(step)
		}
		if arg := "--set-json " + shell.Quote(strings.Join(s.Path, ".")+"="+s.Value.JSON()); !slices.Contains(args, arg) {
			args = append(args, arg)
		}
	}
	return strings.Join(args, " ") + "\n", nil
}

// mergedValues writes values back where they were found. What comes from a
// rendered workload goes under the targets' paths, which are the chart's and not the kind's.
func mergedValues(blind func([]Job) (string, error)) func(merge) (string, error) {
	return func(m merge) (string, error) {
		jobs, err := m.jobs()
		if err != nil {
			return "", err
		}
		first := jobs[0]
		if _, rendered := m.Catalog.Lookup(first.APIVersion, first.Kind); !rendered && !spansObjects(jobs) {
			return blind(jobs)
		}
		if len(jobs) > 1 {
			return "", tooMany(first.Target, jobs[len(jobs)-1].Target)
		}
		jobs[0].Path = nil
		for i, t := range m.Targets {
			first.Path = t.Path
			jobs = append(jobs[:i], first)
		}
		return blind(jobs)
	}
}

// spansObjects reports whether the jobs come from several objects.
func spansObjects(jobs []Job) bool {
	paths := map[string]bool{}
	for _, j := range jobs {
		if paths[site.Dotted(j.Path)] || j.Kind != jobs[0].Kind || j.Name != jobs[0].Name {
			return true
		}
		paths[site.Dotted(j.Path)] = true
	}
	return false
}
