package kustomization

import (
	"regexp"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
)

// inventory is all that a target in the host might select.
type inventory struct {
	layer  *layer // the host's
	all    []*resource
	byName map[string][]*resource // by every name that one has in the build
	// ofGiven has the resources that each given object stands for, by its root.
	// An object that is surely not in the build has none.
	ofGiven map[*tree.Node][]*resource
	// gaps are the parts that were not followed, from which a given object without a source may come.
	gaps []doubt
	// sawAll is set if the build has no gap, and no input from a chart, a plugin or a remote file.
	sawAll bool
}

// takeInventory finds the given objects of some kinds among the host's resources.
// If the build has parts that cannot be read, the other objects are taken to come from there.
func (h *host) takeInventory(given []manifest.Object, kinds map[string]bool) *inventory {
	b := h.build(kinds)
	in := &inventory{
		layer:   &h.layer,
		byName:  map[string][]*resource{},
		ofGiven: map[*tree.Node][]*resource{},
		gaps:    b.gaps,
		sawAll:  len(b.gaps) == 0 && b.unseenInputs == 0,
	}
	if h.isComponent() && h.hasFiles() {
		in.gaps = append(
			in.gaps,
			doubt{
				code: finding.NoResources,
				what: "the build that this component is a part of",
				why:  "a component does not say which build uses it",
			},
		)
	}
	for _, r := range b.resources {
		in.add(r)
	}

	var unknown []manifest.Object
	for _, o := range given {
		if !kinds[o.Kind] {
			continue
		}
		in.ofGiven[o.Root] = in.find(o)
		if in.ofGiven[o.Root] == nil {
			unknown = append(unknown, o)
		}
	}

	if !b.complete {
		in.addUnknown(unknown)
	}
	return in
}

func (in *inventory) add(r *resource) {
	in.all = append(in.all, r)
	for _, name := range []string{r.original.Name, r.current.Name, in.layer.renamed(r.current).Name} {
		if !slices.Contains(in.byName[name], r) {
			in.byName[name] = append(in.byName[name], r)
		}
	}
}

// addUnknown adds objects whose sources were not found. If all of them bear the
// host's prefix, suffix and namespace, they are taken for its output.
func (in *inventory) addUnknown(objects []manifest.Object) {
	areOutput := in.layer.renames()
	namesBefore := make([]string, len(objects))
	for i, o := range objects {
		name, mayBeOutput := in.layer.nameBefore(o.ID)
		namesBefore[i] = name
		areOutput = areOutput && mayBeOutput
	}

	for i, o := range objects {
		r := &resource{root: o.Root, original: o.ID, current: o.ID, guessed: areOutput}
		if areOutput {
			r.original.Name = namesBefore[i]
		}
		in.add(r)
		in.ofGiven[o.Root] = []*resource{r}
	}
}

// find returns the resources that an object stands for. There are several if a
// base is used more than once.
func (in *inventory) find(o manifest.Object) []*resource {
	// The best evidence comes first.
	tests := []func(r *resource) bool{
		func(r *resource) bool { return r.isFrom(o.Root) },
		func(r *resource) bool { return isSameObject(o.ID, in.layer.renamed(r.current)) },
		func(r *resource) bool { return isSameObject(o.ID, r.current) },
		func(r *resource) bool { return isSameObject(o.ID, r.original) },
		// Whatever applies the output, such as Flux, may give it a namespace.
		func(r *resource) bool { return r.current.Kind == o.Kind && in.layer.renamed(r.current).Name == o.Name },
	}

	var found []*resource
	for _, matches := range tests {
		for _, r := range in.byName[o.Name] {
			if matches(r) {
				found = append(found, r)
			}
		}
		if found != nil {
			break
		}
	}
	return found
}

// hasGivenSource reports whether the source of any given object was found.
func (in *inventory) hasGivenSource() bool {
	for _, resources := range in.ofGiven {
		if slices.ContainsFunc(resources, func(r *resource) bool { return r.source != nil }) {
			return true
		}
	}
	return false
}

// targetFor returns a target that selects r and nothing else, or nil if there is none.
func (in *inventory) targetFor(r *resource, d render.Destination) *tree.Node {
	original := regexp.QuoteMeta(r.original.Name)
	current := regexp.QuoteMeta(r.current.Name)
	if r.guessed && original != current {
		// The name that it was given under may be its own after all.
		current = original + "|" + current
	}

	namespaces := []string{r.current.Namespace, namespaceOf(r.current), namespaceOf(r.original)}
	if in.layer.namespace != "" || in.layer.mayMove {
		// The sources and the output differ in this, and both are to give the same target.
		namespaces[0] = ""
	}

	d.Name = r.current.Name // so that the field has its usual place in the target
	for _, name := range []string{current, original} {
		for _, namespace := range namespaces {
			d.Namespace = namespace
			target := d.Selection().With([]string{"name"}, shape.Optional(name, tree.String))
			if in.selectsOnly(newSelector(target), r) {
				return target
			}
		}
	}
	return nil
}

// selectsOnly reports whether a target selects r, and no other resource.
func (in *inventory) selectsOnly(s *selector, r *resource) bool {
	candidates := in.all
	if s.name.literal {
		// This keeps the cost from growing with the square of the workloads.
		candidates = in.byName[s.name.text]
	}

	for _, other := range candidates {
		isWanted := other == r
		if s.selects(other, other.root) != isWanted {
			return false
		}
	}
	return true
}
