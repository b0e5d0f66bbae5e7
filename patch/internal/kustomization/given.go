package kustomization

import (
	"regexp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
)

// resources returns the objects of some kinds that reach the host's patches, and
// whether those are surely all.
func (h *host) resources(kinds map[string]bool) ([]*resource, bool) {
	const mostFolders = 1000
	b := builder{kinds: kinds, complete: !h.isComponent() && !h.isEmpty() && !h.isRelease, budget: mostFolders}
	all := b.gather(&h.layer, nil)
	return all, b.complete
}

// inventory is all that a target might select.
type inventory struct {
	layer  *layer
	all    []*resource
	byName map[string][]*resource // by every name that one has in the build
}

func (in *inventory) add(r *resource) {
	in.all = append(in.all, r)
	for _, name := range []string{r.original.Name, r.current.Name, in.layer.renamed(r.current).Name} {
		if !slices.Contains(in.byName[name], r) {
			in.byName[name] = append(in.byName[name], r)
		}
	}
}

// take finds the given objects among the host's resources, and adds those that
// may come from somewhere that cannot be read. Objects that are surely not in
// the build get no resource.
func (h *host) take(given []manifest.Object, kinds map[string]bool) (*inventory, map[*tree.Node][]*resource) {
	given = slices.DeleteFunc(given, func(o manifest.Object) bool { return !kinds[o.Kind] })
	resources, complete := h.resources(kinds)
	in := &inventory{layer: &h.layer, byName: map[string][]*resource{}}
	for _, r := range resources {
		in.add(r)
	}
	found := map[*tree.Node][]*resource{}
	var unknown []manifest.Object
	for _, o := range given {
		found[o.Root] = in.find(o)
		if found[o.Root] == nil && !complete {
			unknown = append(unknown, o)
		}
	}
	built := !slices.ContainsFunc(unknown, func(o manifest.Object) bool { return !h.mayHaveMade(o.ID) })
	for _, o := range unknown {
		r := &resource{root: o.Root, original: o.ID, current: o.ID}
		if built && h.renamed(manifest.ID{}) != (manifest.ID{}) {
			r.guessed = true
			r.original.Name = o.Name[len(h.prefix) : len(o.Name)-len(h.suffix)]
		}
		in.add(r)
		found[o.Root] = []*resource{r}
	}
	return in, found
}

// find returns the resources that an object stands for. There are several if a
// base is used more than once.
func (in *inventory) find(o manifest.Object) (found []*resource) {
	is := func(id manifest.ID) bool {
		return id.Kind == o.Kind && id.Name == o.Name && namespaceOf(id) == namespaceOf(o.ID)
	}
	for _, matches := range []func(r *resource) bool{
		func(r *resource) bool { return r.isFrom(o.Root) },
		func(r *resource) bool { return is(in.layer.renamed(r.current)) },
		func(r *resource) bool { return is(r.current) },
		func(r *resource) bool { return is(r.original) },
		// Whatever applies the output, such as Flux, may give it a namespace.
		func(r *resource) bool { return r.current.Kind == o.Kind && in.layer.renamed(r.current).Name == o.Name },
	} {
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

// isFrom reports whether a tree is the resource's very source.
func (r *resource) isFrom(root *tree.Node) bool { return r.source != nil && tree.Equal(r.source, root) }

// mayHaveMade reports whether an object could be the layer's output.
func (l *layer) mayHaveMade(id manifest.ID) bool {
	rest, hasPrefix := strings.CutPrefix(id.Name, l.prefix)
	rest, hasSuffix := strings.CutSuffix(rest, l.suffix)
	return hasPrefix && hasSuffix && rest != "" && (l.namespace == "" || l.namespace == id.Namespace)
}

// targetFor returns a target that selects r and nothing else, or nil.
func (in *inventory) targetFor(r *resource, d render.Destination) *tree.Node {
	names := []string{regexp.QuoteMeta(r.current.Name), regexp.QuoteMeta(r.original.Name)}
	if r.guessed && r.original.Name != r.current.Name {
		// The name that it was given under may be its own after all.
		names[0] = names[1] + "|" + names[0]
	}
	namespaces := []string{r.current.Namespace, namespaceOf(r.current), namespaceOf(r.original)}
	if in.layer.namespace != "" || in.layer.mayMove {
		// So that the sources and the output, which differ in this, give one target.
		namespaces[0] = ""
	}
	for _, name := range names {
		for _, namespace := range namespaces {
			d.Name = r.current.Name
			d.Namespace = namespace
			target := d.Selection().With([]string{"name"}, shape.Optional(name, tree.String))
			if in.selectsOnly(newSelector(target), r) {
				return target
			}
		}
	}
	return nil
}

func (in *inventory) selectsOnly(s *selector, r *resource) bool {
	candidates := in.all
	if s.name.literal {
		candidates = in.byName[s.name.text]
	}
	return !slices.ContainsFunc(candidates, func(other *resource) bool { return s.selects(other, other.root) != (other == r) })
}
