package kustomization

import (
	"slices"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// trace is what the host's patches do to one resource.
type trace struct {
	given    workload.Workload
	resource *resource
	// fromSource is set if the given manifest is the resource's source, so that
	// the build can be followed exactly. Otherwise it may be the output.
	fromSource bool
	asItIs     bool

	// base is what a change starts from: the resource with everyone else's patches.
	base *tree.Node
	// result is the resource with all of the patches as they are.
	result *tree.Node

	rivals   []*patch
	entries  []*patch                       // of earlier runs, for this resource
	followed map[*patch]bool                // whether someone else's patch places it after an entry
	shown    map[*patch]map[site.Field]bool // whether the manifest has an entry's effect already
}

func (m *merger) trace(g workload.Workload, r *resource) trace {
	t := trace{given: g, resource: r, fromSource: r.isFrom(g.Root), followed: map[*patch]bool{}, shown: map[*patch]map[site.Field]bool{}}
	t.base = g.Root
	if t.fromSource {
		t.base = r.root
	}
	t.result = t.base
	patches := slices.DeleteFunc(m.patchesFor(r), func(p *patch) bool { return p.late })
	// What may be the output is taken as it is if the patches cannot be repeated on it.
	t.asItIs = !t.fromSource && slices.ContainsFunc(patches, func(p *patch) bool { return p.goesByPosition(r, g.Root) })
	for _, p := range patches {
		switch {
		case t.base == nil:
			return t
		case p.isForOneWorkload() && !m.owns(r, p):
			continue
		case p.isForOneWorkload():
			m.used[p] = true
			t.entries = append(t.entries, p)
		case len(t.entries) > 0 && p.onlyAppends():
			// It adds to the list that our entry leaves, and may need that to exist.
		case t.asItIs:
			t.noteRival(p)
			if len(t.entries) == 0 {
				continue
			}
		default:
			t.base = p.apply(r, t.base, !t.fromSource)
			t.noteRival(p)
		}
		if t.result != nil {
			t.result = p.apply(r, t.result, !t.fromSource)
		}
	}
	if !t.fromSource && t.base != nil {
		t.findShown()
	}
	return t
}

// noteRival records someone else's patch, if it places the resource.
func (t *trace) noteRival(p *patch) {
	if !p.places(t.resource, t.result) {
		return
	}
	t.rivals = append(t.rivals, p)
	for _, entry := range t.entries {
		t.followed[entry] = true
	}
}

// owns reports whether an entry of an earlier run was made for r. One without a
// namespace may select others of the name too.
func (m *merger) owns(r *resource, p *patch) bool {
	if m.used[p] || !p.target.selects(r, r.root) {
		return false
	}
	return m.inventory.selectsOnly(p.target, r) || p.target.namespace.text == "" && r.current.Namespace == ""
}

// findShown takes the manifest for built output in each field that comes out of
// the patches as it went in. There the change starts from the manifest itself,
// and the entry keeps what it has.
func (t *trace) findShown() {
	for _, at := range t.given.Readings {
		entry := t.entryAt(at.Steps)
		if entry == nil {
			continue
		}
		t.shown[entry] = map[site.Field]bool{}
		for f := range at.Fields {
			path := at.PathTo(f)
			if value := t.given.Root.At(path...); entry.bodies[0].At(path...) != nil && sameValue(value, t.result.At(path...)) {
				t.shown[entry][f] = true
				t.base = t.base.With(path, value)
			}
		}
	}
}

func sameValue(a, b *tree.Node) bool { return a.IsEmpty() && b.IsEmpty() || tree.Equal(a, b) }

func (t trace) entryAt(steps []string) *patch {
	for _, p := range slices.Backward(t.entries) {
		if p.writesAt(steps) {
			return p
		}
	}
	return nil
}
