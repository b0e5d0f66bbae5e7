package render

import (
	"errors"
	"strings"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// object is the jobs for one object, which differ in their paths.
type object struct {
	Destination // of the first
	parts       []Entry
}

func byObject(jobs []Job) ([]*object, error) {
	var objects []*object
	index := map[[5]string]*object{}
	for _, j := range jobs {
		d, settings, err := j.settle()
		if err != nil {
			return nil, err
		}
		id := [...]string{d.APIVersion, d.Kind, d.Namespace, d.Name, d.LabelSelector}
		if index[id] == nil {
			index[id] = &object{Destination: d}
			objects = append(objects, index[id])
		}
		index[id].parts = append(index[id].parts, Entry{d, settings})
	}
	return objects, nil
}

// fill returns root with all of the object's settings.
func (o *object) fill(root *tree.Node) *tree.Node {
	for _, part := range o.parts {
		root = with(root, part.Settings)
	}
	return root
}

// onePatch renders a patch, which must come out the same for every object.
func onePatch(jobs []Job, body func(*object) (*tree.Node, error)) (string, error) {
	objects, err := byObject(jobs)
	if err != nil {
		return "", err
	}
	var text string
	for i, o := range objects {
		n, err := body(o)
		if err != nil {
			return "", err
		}
		if i > 0 && text != n.JSON() {
			return "", source.Unsupported("one patch cannot serve both %s and %s, whose paths differ", objects[0].Target, o.Target)
		}
		text = n.JSON()
	}
	return text + "\n", nil
}

func mergePatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(o *object) (*tree.Node, error) { return o.fill(nil), nil })
}

func strategic(jobs []Job) (string, error) {
	return onePatch(jobs, func(o *object) (*tree.Node, error) {
		if !o.Builtin && o.Kind != "" {
			return nil, errStrategic
		}
		return o.fill(nil), nil
	})
}

func jsonPatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(o *object) (*tree.Node, error) {
		all := tree.NewList()
		for _, part := range o.parts {
			ops, err := additions(part)
			if err != nil {
				return nil, err
			}
			all.Kids = append(all.Kids, ops...)
		}
		return all, nil
	})
}

// additions is limited by "add", which fails under a parent that is missing, and
// erases what is in a parent that it sets.
func additions(e Entry) (ops []*tree.Node, _ error) {
	// A site that is not a spec is often absent, but may be set whole if the settings are all that it holds.
	mayBeAbsent := len(e.Path) == 0 && len(e.Steps) > 0 && e.Steps[len(e.Steps)-1] != "spec"
	if mayBeAbsent && e.Site.Fields[site.NodeAffinity] == nil && len(e.Settings) == 2 {
		return []*tree.Node{operation("add", e.Steps, with(nil, e.Settings).At(e.Steps...))}, nil
	}
	for _, s := range e.Settings {
		if parent := s.Path[:len(s.Path)-1]; mayBeAbsent || len(parent) > len(e.Steps) {
			return nil, source.Unsupported("a blind JSON patch cannot set %s, since %s may or may not exist; use a merge patch, or give the current object",
				s.Field, tree.PathString(parent))
		}
		ops = append(ops, operation("add", s.Path, s.Value))
	}
	return ops, nil
}

// apply writes one document for each object, since a second would take back
// what the first had set.
func apply(jobs []Job) (string, error) {
	objects, err := byObject(jobs)
	if err != nil {
		return "", err
	}
	var docs []string
	for _, o := range objects {
		switch {
		case o.Name == "" || o.Kind == "" || o.APIVersion == "":
			return "", errors.New("a manifest to apply needs a name and a kind, and an API version if the kind is unknown")
		case o.LabelSelector != "":
			return "", source.Unsupported("a manifest to apply names one object, and cannot hold a label selector")
		}
		metadata := tree.NewMap().Add("name", tree.String(o.Name)).Add("namespace", optional(o.Namespace))
		docs = append(docs, o.fill(Header(o.APIVersion, o.Kind, metadata)).YAML())
	}
	return strings.Join(docs, "---\n"), nil
}
