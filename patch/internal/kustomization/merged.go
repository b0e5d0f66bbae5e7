package kustomization

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/render"
)

// ErrInManifests is patch.ErrInManifests.
var ErrInManifests = errors.New("in the manifests")

// Merged writes what a change makes of each workload in a file as an entry of the host.
func Merged(given Host, pass *workload.Pass, file source.File, c workload.Change) ([]byte, error) {
	h, err := open(given)
	if err != nil {
		return nil, err
	}

	// The objects that are not picked count too, since a target must not select them.
	var objects []manifest.Object
	var picked []workload.Workload
	kinds := map[string]bool{}
	for d := range pass.Documents(file.Stream()) {
		objects = slices.AppendSeq(objects, d.Objects())
		for w := range pass.Workloads(d) {
			kinds[w.Kind] = true
			picked = append(picked, w)
		}
	}
	if pass.Err != nil {
		return nil, source.Tagged(errors.Join(ErrInManifests, pass.Err), "%v: %v", ErrInManifests, pass.Err)
	}

	h.warnIfSourceUnseen("; if there is one, give the output of kustomize build")
	h.warnOfHooks(picked)
	in := h.findGiven(objects, kinds)
	m := newMerger(h, in, pass, c)
	for _, w := range picked {
		if err := m.place(w); err != nil {
			return nil, err
		}
	}

	h.warnOfUnfollowed()
	for _, p := range h.patches {
		if p.readErr != nil && len(picked) > 0 {
			h.warnings.Warn(p.node, nil, finding.OtherPatch,
				"%s cannot be read; if it places these workloads, give the output of kustomize build", p.name)
		}
	}
	return h.write(pass)
}

// merger writes the entries for one change.
type merger struct {
	*host
	inventory *inventory
	pass      *workload.Pass
	change    workload.Change

	// These hold indexes of the host's early patches: of those whose target has
	// just one name, by that name, and of the rest. They keep the cost from
	// following the workloads times our entries.
	patchesByName map[string][]int
	otherPatches  []int

	latePatches []*patch

	placed      map[*resource]bool
	claimed     map[*patch]bool // the entries that are known to be some resource's
	namedRivals map[*patch]bool
	namedDoubts map[doubt]bool
}

func newMerger(h *host, in *inventory, pass *workload.Pass, c workload.Change) *merger {
	m := &merger{
		host:          h,
		inventory:     in,
		pass:          pass,
		change:        c,
		patchesByName: map[string][]int{},
		placed:        map[*resource]bool{},
		claimed:       map[*patch]bool{},
		namedRivals:   map[*patch]bool{},
		namedDoubts:   map[doubt]bool{},
	}

	early, late := h.splitPatches()
	m.latePatches = late
	for i, p := range early {
		if p.target != nil && p.target.name.literal {
			name := p.target.name.text
			m.patchesByName[name] = append(m.patchesByName[name], i)
		} else {
			m.otherPatches = append(m.otherPatches, i)
		}
	}
	return m
}

// patchesFor returns the early patches that may apply to a resource, in order.
func (m *merger) patchesFor(r *resource) []*patch {
	indexes := slices.Concat(m.otherPatches, m.patchesByName[r.original.Name], m.patchesByName[r.current.Name])
	slices.Sort(indexes)

	var patches []*patch
	for _, i := range slices.Compact(indexes) {
		patches = append(patches, m.patches[i])
	}
	return patches
}

// place writes the entries for each resource that a given workload stands for.
func (m *merger) place(given workload.Workload) error {
	resources := m.inventory.ofGiven[given.Root]
	if resources == nil {
		return fmt.Errorf("%s is not among the kustomization's resources, so a patch would not find it; "+
			"give the files that it lists, or the output of kustomize build", workload.TargetOf(given.ID))
	}

	for _, r := range resources {
		if m.placed[r] {
			continue // it was given twice
		}
		m.placed[r] = true

		if err := m.placeResource(given, r); err != nil {
			return err
		}
	}
	return nil
}

// placeResource writes an entry for each site of one resource.
func (m *merger) placeResource(given workload.Workload, r *resource) error {
	t := m.trace(given, r)
	if t.base == nil {
		return nil // a patch deletes it, so there is nothing to place
	}
	if err := m.checkFollowed(t); err != nil {
		return err
	}
	m.warnOfDoubts(t)

	// These faults lose their positions, since the tree is put together from several texts.
	base, fault := given.Reread(t.base)
	if fault != nil {
		return fmt.Errorf("%s, once it is patched: %w", workload.TargetOf(given.ID), fault.Err)
	}
	base.PointAt(m.doc.Root)
	rev, fault := m.pass.Revise(base, m.change)
	if fault != nil {
		return fmt.Errorf("%s: %w", workload.TargetOf(given.ID), fault.Err)
	}

	for i := range rev.Readings {
		if err := m.placeSite(t, rev, &rev.Readings[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkFollowed refuses where an entry would lose something, or be overridden. It adds to
// the trace's doubts where that cannot be told.
func (m *merger) checkFollowed(t *trace) error {
	name := workload.TargetOf(t.given.ID)
	if t.resource.obscuredBy != "" && t.fromSource {
		return fmt.Errorf("%s is also placed by %s, and a patch made from its source would undo that; "+
			"give the output of kustomize build", name, t.resource.obscuredBy)
	}
	if t.takenAsGiven && t.resource.source == nil {
		m.warnings.Warn(m.doc.Root, nil, finding.OtherPatch, "a JSON patch changes the placement of %s by position; "+
			"that change is lost unless you gave the output of kustomize build", name)
	}

	// What follows our entries sees the resource under its new name.
	renamed := *t.resource
	renamed.current = m.renamed(renamed.current)
	for _, p := range m.latePatches {
		if err := p.targetErr(); err != nil {
			t.doubts = append(t.doubts, p.doubt(err))
		}
		if p.places(&renamed, t.base) {
			return m.locate(source.Errorf(p.node.Start, "",
				"%s sets the placement of %s, and would override a new patch; move it into patches", p.name, name))
		}
	}
	if m.replacesPlacement(&renamed) {
		return fmt.Errorf("a replacement sets the placement of %s, and would override a new patch; "+
			"move it into a component, or use the format kustomize-append", name)
	}
	return nil
}

// placeSite writes the entry for one site, or deletes it if none is needed any more.
func (m *merger) placeSite(t *trace, rev workload.Revision, at *workload.Reading) error {
	old := t.entryAt(at)
	values := entryValues(t, old, rev, at)
	if len(values) == 0 {
		if old != nil {
			m.warnIfReplaced(old, nil)
			m.deleteEntry(old)
		}
		return nil
	}

	e, err := render.Job{Target: rev.TargetAt(at), Catalog: m.pass.Catalog, Values: values}.Entry()
	if err != nil {
		return err
	}
	if values[site.Tolerations] != nil {
		m.nameRivals(t)
	}

	var target *tree.Node
	if old != nil && m.inventory.selectsOnly(old.target, t.resource) {
		target = old.node.At("target")
		m.warnIfReplaced(old, e.Body())
	} else {
		target = m.inventory.targetFor(t.resource, e.Destination)
	}
	if target == nil {
		return fmt.Errorf(
			"no kustomize target can tell %s from another resource with the same name; place it in its own base",
			workload.TargetOf(rev.ID),
		)
	}

	m.putEntry(old, target, e.Body(), t.overridden[old])
	return nil
}

// entryValues returns the merge patch for each field that a site's entry must
// set. That is the change, on top of what the manifest shows of the old entry.
func entryValues(t *trace, old *patch, rev workload.Revision, at *workload.Reading) map[site.Field]*tree.Node {
	values := map[site.Field]*tree.Node{}
	for f, inSite := range at.Fields {
		fromRoot := at.PathTo(f)
		if t.shown[entryField{entry: old, field: f}] {
			values[f] = old.bodies[0].At(fromRoot...)
		}

		before := at.Node.At(inSite...)
		after := rev.Next.At(fromRoot...)
		if !tree.Equal(before, after) {
			values[f] = compose(values[f], render.MergeDiff(before, cmp.Or(after, tree.NewNull())))
		}
	}
	return values
}

// compose returns the merge patch that does what first and then second do.
func compose(first, second *tree.Node) *tree.Node {
	if !first.Is(tree.Map) || !second.Is(tree.Map) {
		return second
	}

	draft := tree.Draft{Root: first}
	for key, value := range second.Pairs() {
		draft.Set([]string{key.Name()}, compose(first.At(key.Name()), value))
	}
	return draft.Root
}

// nameRivals warns, once for each, that an entry's list is a snapshot of what other patches do.
func (m *merger) nameRivals(t *trace) {
	for _, p := range t.rivals {
		if m.namedRivals[p] || !p.setsTolerations() {
			continue
		}
		m.namedRivals[p] = true
		m.warnings.Warn(p.node, nil, finding.OtherPatch, "%s also sets tolerations; "+
			"the new patches copy what it sets today, so run this again when it changes", p.name)
	}
}
