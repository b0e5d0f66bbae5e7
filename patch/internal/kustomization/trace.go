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
	// takenAsGiven is set if the manifest may be the output, and the patches cannot be repeated on it.
	takenAsGiven bool

	// base is what a change starts from: the resource with everyone else's patches.
	// It is nil if one of those deletes the resource.
	base *tree.Node
	// result is the resource with all of the patches as they are, ours included.
	result *tree.Node

	rivals     []*patch            // the others' patches that place the resource
	entries    []*patch            // of earlier runs, for this resource
	overridden map[*patch]bool     // whether a rival comes after an entry
	shown      map[entryField]bool // whether the manifest has an entry's effect already
	doubts     []doubt             // about the patches that base lacks, in whole or in part
}

// entryField is one field of the placement in an entry.
type entryField struct {
	entry *patch
	field site.Field
}

// trace takes a resource through the host's early patches.
func (m *merger) trace(given workload.Workload, r *resource) *trace {
	t := &trace{
		given:      given,
		resource:   r,
		fromSource: r.isFrom(given.Root),
		overridden: map[*patch]bool{},
		shown:      map[entryField]bool{},
	}

	patches := m.patchesFor(r)
	if t.fromSource {
		t.base = r.root
	} else {
		t.base = given.Root
		t.takenAsGiven = slices.ContainsFunc(patches, func(p *patch) bool { return p.goesByPosition(r, given.Root) })
	}
	t.result = t.base

	for _, p := range patches {
		switch {
		case !p.isForOneWorkload():
			t.applyOther(p)
		case m.isEntryFor(r, p):
			m.claimed[p] = true
			t.entries = append(t.entries, p)
			t.applyToResult(p)
		}
		if t.base == nil {
			return t
		}
	}

	if !t.fromSource {
		t.findShown()
	}
	return t
}

// isEntryFor reports whether an entry of an earlier run was made for r.
func (m *merger) isEntryFor(r *resource, p *patch) bool {
	if m.claimed[p] || !p.target.selects(r, r.root) {
		return false
	}

	// An entry for a workload without a namespace may select others of that name too.
	neitherHasNamespace := p.target.namespace.text == "" && r.current.Namespace == ""
	return neitherHasNamespace || m.inventory.selectsOnly(p.target, r)
}

// applyOther takes in a patch that is not one of our entries for a single workload.
func (t *trace) applyOther(p *patch) {
	followsEntry := len(t.entries) > 0
	switch {
	case followsEntry && p.onlyAppends():
		// It adds to the list that our entry leaves, and may need that to exist.
		// So the entry stays before it, and does without what it adds.
		t.applyToResult(p)
	case t.takenAsGiven:
		t.noteRival(p)
		if followsEntry {
			t.applyToResult(p)
		}
	default:
		t.applyToBase(p)
		t.noteRival(p)
		t.applyToResult(p)
	}
}

func (t *trace) applyToBase(p *patch) {
	base, err := p.apply(t.resource, t.base, !t.fromSource)
	if err != nil {
		t.doubts = append(t.doubts, p.doubt(err))
	}
	t.base = base
}

func (t *trace) applyToResult(p *patch) {
	if t.result != nil {
		//nolint:errcheck // No entry is made from the result, which is only compared with the manifest.
		t.result, _ = p.apply(t.resource, t.result, !t.fromSource)
	}
}

// noteRival records someone else's patch, if it places the resource.
func (t *trace) noteRival(p *patch) {
	if !p.places(t.resource, t.result) {
		return
	}

	t.rivals = append(t.rivals, p)
	for _, earlier := range t.entries {
		t.overridden[earlier] = true
	}
}

// findShown takes the manifest for built output in each field that an entry sets,
// and that comes out of the patches as it went in. There the change starts from
// the manifest itself, and the entry keeps what it has.
func (t *trace) findShown() {
	for i := range t.given.Readings {
		at := &t.given.Readings[i]
		old := t.entryAt(at)
		if old == nil {
			continue
		}

		for f := range at.Fields {
			steps := at.PathTo(f)
			value := t.given.Root.At(steps...)
			if old.bodies[0].At(steps...) != nil && isSameValue(value, t.result.At(steps...)) {
				t.shown[entryField{entry: old, field: f}] = true
				t.base = t.base.With(steps, value)
			}
		}
	}
}

// isSameValue is [tree.Equal], but an absent field is the same as an empty one.
func isSameValue(a, b *tree.Node) bool {
	if a.IsEmpty() {
		return b.IsEmpty()
	}
	return tree.Equal(a, b)
}

// entryAt returns the last of the resource's entries for a site, or nil.
func (t *trace) entryAt(at *workload.Reading) *patch {
	for _, p := range slices.Backward(t.entries) {
		if p.writesAt(at.Steps, at.Fields) {
			return p
		}
	}
	return nil
}
