package render

import (
	"strings"

	"tolerate.example/tolerate/internal/shell"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// helmSettings returns the values under each job's prefix, in the shape that
// charts share with pod specs.
func helmSettings(jobs []Job) (all []Setting, _ error) {
	for _, j := range jobs {
		prefix := site.ParsePath(j.Path)
		if prefix.Fixed() > 0 {
			return nil, source.Unsupported("the prefix %s is inside a list, which Helm would replace", site.Describe(j.Path))
		}
		settings, err := Destination{Site: site.At(prefix), Steps: prefix.Names()}.Settings(j.Values)
		if err != nil {
			return nil, err
		}
		all = append(all, settings...)
	}
	return all, nil
}

func helmValues(jobs []Job) (string, error) {
	settings, err := helmSettings(jobs)
	return with(tree.NewMap(), settings).YAML(), err
}

// helmArgs uses --set-json, since --set would make a boolean of "true", and
// --set-string a string of the seconds.
func helmArgs(jobs []Job) (string, error) {
	settings, err := helmSettings(jobs)
	escape := strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`, "{", `\{`)
	var args []string
	for _, s := range settings {
		for i, step := range s.Path {
			s.Path[i] = escape.Replace(step)
		}
		args = append(args, "--set-json "+shell.Quote(strings.Join(s.Path, ".")+"="+s.Value.JSON()))
	}
	return strings.Join(args, " ") + "\n", err
}

// mergedValues writes under the target's path, since the prefix is the chart's
// and not the kind's.
func mergedValues(blind func([]Job) (string, error)) func(merge) (string, error) {
	return func(m merge) (string, error) {
		return oneWorkload(func(jobs []Job) (string, error) {
			jobs[0].Path = nil
			if len(m.Targets) > 0 {
				jobs[0].Path = m.Targets[0].Path
			}
			return blind(jobs)
		})(m)
	}
}
