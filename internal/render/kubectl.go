package render

import (
	"errors"
	"strings"

	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// onePatch renders a patch, which must come out the same for every job.
func onePatch(jobs []Job, body func(Destination, []Setting) (*tree.Node, error)) (string, error) {
	var text string
	for i, j := range jobs {
		d, settings, err := j.settle()
		if err != nil {
			return "", err
		}
		n, err := body(d, settings)
		if err != nil {
			return "", err
		}
		if i > 0 && text != n.JSON() {
			return "", source.Unsupported("one patch cannot serve both %s and %s, whose paths differ", jobs[0].Target, j.Target)
		}
		text = n.JSON()
	}
	return text + "\n", nil
}

func mergePatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(_ Destination, settings []Setting) (*tree.Node, error) { return with(nil, settings), nil })
}

func strategic(jobs []Job) (string, error) {
	return onePatch(jobs, func(d Destination, settings []Setting) (*tree.Node, error) {
		if !d.Builtin && d.Kind != "" {
			return nil, errStrategic
		}
		return with(nil, settings), nil
	})
}

// jsonPatch is limited by "add", which fails under a parent that is missing, and
// erases what is in a parent that it sets.
func jsonPatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(d Destination, settings []Setting) (*tree.Node, error) {
		// A site that is not a spec is often absent, but may be set whole if the settings are all that it holds.
		mayBeAbsent := len(d.Path) == 0 && len(d.Steps) > 0 && d.Steps[len(d.Steps)-1] != "spec"
		if mayBeAbsent && d.Site.Fields[site.NodeAffinity] == nil && len(settings) == 2 {
			return tree.NewList(operation("add", d.Steps, with(nil, settings).At(d.Steps...))), nil
		}
		ops := tree.NewList()
		for _, s := range settings {
			if parent := s.Path[:len(s.Path)-1]; mayBeAbsent || len(parent) > len(d.Steps) {
				return nil, source.Unsupported("a blind JSON patch cannot set %s, since %s may or may not exist; use a merge patch, or give the current object",
					s.Field, tree.PathString(parent))
			}
			ops.Kids = append(ops.Kids, operation("add", s.Path, s.Value))
		}
		return ops, nil
	})
}

func apply(jobs []Job) (string, error) {
	var docs []string
	for _, j := range jobs {
		d, settings, err := j.settle()
		switch {
		case err != nil:
			return "", err
		case d.Name == "" || d.Kind == "" || d.APIVersion == "":
			return "", errors.New("a manifest to apply needs a name and a kind, and an API version if the kind is unknown")
		case d.LabelSelector != "":
			return "", source.Unsupported("a manifest to apply names one object, and cannot hold a label selector")
		}
		metadata := tree.NewMap().Add("name", tree.String(d.Name)).Add("namespace", optional(d.Namespace))
		docs = append(docs, with(Header(d.APIVersion, d.Kind, metadata), settings).YAML())
	}
	return strings.Join(docs, "---\n"), nil
}
