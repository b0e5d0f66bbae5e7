package render

import (
	"errors"
	"strings"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// object is all that is to be set in one object.
type object struct {
	Destination         // of the first entry
	entries     []Entry // one for each path that was given
}

// groupByObject settles the jobs, and joins those that differ only in their paths.
func groupByObject(jobs []Job) ([]*object, error) {
	type identity struct{ apiVersion, kind, namespace, name, labelSelector string }

	var objects []*object
	seen := map[identity]*object{}
	for _, j := range jobs {
		e, err := j.settle()
		if err != nil {
			return nil, err
		}

		id := identity{
			apiVersion:    e.APIVersion,
			kind:          e.Kind,
			namespace:     e.Namespace,
			name:          e.Name,
			labelSelector: e.LabelSelector,
		}
		if seen[id] == nil {
			seen[id] = &object{Destination: e.Destination}
			objects = append(objects, seen[id])
		}
		seen[id].entries = append(seen[id].entries, e)
	}
	return objects, nil
}

// fill returns root, which may be nil, with all of the object's settings.
func (o *object) fill(root *tree.Node) *tree.Node {
	for _, e := range o.entries {
		root = withSettings(root, e.Settings)
	}
	return root
}

// onePatch prints a patch for kubectl. That does not name its object, so it must
// come out the same for all of them.
func onePatch(jobs []Job, patchFor func(*object) (*tree.Node, error)) (string, error) {
	objects, err := groupByObject(jobs)
	if err != nil {
		return "", err
	}

	var text string
	for i, o := range objects {
		body, err := patchFor(o)
		if err != nil {
			return "", err
		}
		if i > 0 && text != body.JSON() {
			return "", source.Unsupported(
				"one patch cannot serve both %s and %s, whose paths differ", objects[0].Target, o.Target)
		}
		text = body.JSON()
	}
	return text + "\n", nil
}

func mergePatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(o *object) (*tree.Node, error) {
		return o.fill(nil), nil
	})
}

func strategicPatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(o *object) (*tree.Node, error) {
		// A target with a path and no kind may well be a built-in one.
		if !o.Builtin && o.Kind != "" {
			return nil, errStrategic
		}
		return o.fill(nil), nil
	})
}

func jsonPatch(jobs []Job) (string, error) {
	return onePatch(jobs, func(o *object) (*tree.Node, error) {
		all := tree.NewList()
		for _, e := range o.entries {
			operations, err := e.addOperations()
			if err != nil {
				return nil, err
			}
			all.Kids = append(all.Kids, operations...)
		}
		return all, nil
	})
}

// addOperations returns the entry as operations of a JSON patch.
//
// "add" fails under a parent that is missing, and setting the parent instead
// erases what is in it. So a field can be set only if its parent surely exists,
// or if the entry gives all that the parent can hold.
func (e Entry) addOperations() ([]*tree.Node, error) {
	siteMayBeAbsent := e.siteMayBeAbsent()
	if siteMayBeAbsent && e.fillsSite() {
		whole := withSettings(nil, e.Settings).At(e.Steps...)
		return []*tree.Node{operation("add", e.Steps, whole)}, nil
	}

	var operations []*tree.Node
	for _, s := range e.Settings {
		parent := s.Path[:len(s.Path)-1]
		isBelowSite := len(parent) > len(e.Steps)
		if siteMayBeAbsent || isBelowSite {
			return nil, source.Unsupported("a JSON patch cannot set %s without knowing whether %s exists; "+
				"use a merge patch, or give the current object", s.Field, tree.PathString(parent))
		}
		operations = append(operations, operation("add", s.Path, s.Value))
	}
	return operations, nil
}

// fillsSite reports whether the entry sets all that its site holds. That is known
// only of a site with just tolerations and a selector, such as a Klusterlet's.
func (e Entry) fillsSite() bool {
	return e.Site.Fields[site.NodeAffinity] == nil && len(e.Settings) == 2
}

// siteMayBeAbsent reports whether an object may lack the site. A spec is always
// there, and a user who gives a path vouches for it.
func (d Destination) siteMayBeAbsent() bool {
	if len(d.Path) > 0 || len(d.Steps) == 0 {
		return false
	}
	return d.Steps[len(d.Steps)-1] != "spec"
}

// apply prints partial manifests for server-side apply. Each object gets one
// document, since a second would take back what the first had set.
func apply(jobs []Job) (string, error) {
	objects, err := groupByObject(jobs)
	if err != nil {
		return "", err
	}

	var documents []string
	for _, o := range objects {
		if o.Name == "" || o.Kind == "" || o.APIVersion == "" {
			return "", errors.New(
				"a manifest to apply needs a name and a kind, and an API version if the kind is unknown")
		}
		if o.LabelSelector != "" {
			return "", source.Unsupported("a manifest to apply names one object, and cannot hold a label selector")
		}

		metadata := tree.NewMap().
			Add("name", tree.String(o.Name)).
			Add("namespace", shape.Optional(o.Namespace, tree.String))
		documents = append(documents, o.fill(header(o.APIVersion, o.Kind, metadata)).YAML())
	}
	return strings.Join(documents, documentSeparator), nil
}
