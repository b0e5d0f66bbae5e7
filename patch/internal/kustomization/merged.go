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
func Merged(text Host, pass *workload.Pass, file source.File, c workload.Change) ([]byte, error) {
	h, err := open(text)
	if err != nil {
		return nil, err
	}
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
	h.follow(objects, kinds)
	in, resources := h.take(objects, kinds)
	m := merger{host: h, inventory: in, pass: pass, change: c, done: map[*resource]bool{}, used: map[*patch]bool{}}
	m.indexPatches()
	for _, g := range picked {
		if resources[g.Root] == nil {
			return nil, fmt.Errorf("%s is not among the kustomization's resources, so a patch would not find it; "+
				"give the files that it lists, or the output of kustomize build", workload.TargetOf(g.ID))
		}
		for _, r := range resources[g.Root] {
			if err := m.place(g, r); err != nil {
				return nil, err
			}
		}
	}
	for _, p := range h.patches {
		if p.unreadable && len(picked) > 0 {
			h.notes.Warn(p.node, nil, finding.OtherPatch, "%s cannot be read; if it places these workloads, give the output of kustomize build", p.name)
		}
	}
	return h.write(pass)
}

type merger struct {
	*host
	inventory *inventory
	pass      *workload.Pass
	change    workload.Change

	named  map[string][]int // the patches whose target has this one name
	others []int
	done   map[*resource]bool
	used   map[*patch]bool // the entries that have an owner, and the rivals that have been named
}

// indexPatches keeps the cost from following the workloads times our entries.
func (m *merger) indexPatches() {
	m.named = map[string][]int{}
	for i, p := range m.patches {
		if p.target != nil && p.target.name.literal {
			m.named[p.target.name.text] = append(m.named[p.target.name.text], i)
		} else {
			m.others = append(m.others, i)
		}
	}
}

// patchesFor returns the patches that may apply to a resource, in order.
func (m *merger) patchesFor(r *resource) (patches []*patch) {
	indexes := slices.Concat(m.others, m.named[r.original.Name], m.named[r.current.Name])
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		patches = append(patches, m.patches[i])
	}
	return patches
}

// place writes the entries for one resource.
func (m *merger) place(g workload.Workload, r *resource) error {
	if m.done[r] {
		return nil
	}
	m.done[r] = true
	t := m.trace(g, r)
	if t.base == nil {
		return nil // a patch deletes it
	}
	if err := m.checkFollowed(t); err != nil {
		return err
	}
	base, fault := g.Reread(t.base)
	if fault != nil {
		return fmt.Errorf("%s, once it is patched: %w", workload.TargetOf(g.ID), fault.Err)
	}
	base.PointAt(m.doc.Root)
	rev, fault := m.pass.Revise(base, m.change)
	if fault != nil {
		return fmt.Errorf("%s: %w", workload.TargetOf(g.ID), fault.Err)
	}
	for i := range rev.Readings {
		if err := m.placeAt(t, rev, &rev.Readings[i]); err != nil {
			return err
		}
	}
	return nil
}

// checkFollowed refuses where an entry would lose something, or be overridden.
func (m *merger) checkFollowed(t trace) error {
	name := workload.TargetOf(t.given.ID)
	if t.resource.obscuredBy != "" && t.fromSource {
		return fmt.Errorf("%s is also placed by %s, which an entry made from its source would undo; give the output of kustomize build", name, t.resource.obscuredBy)
	}
	if t.asItIs && t.resource.source == nil {
		m.notes.Warn(m.doc.Root, nil, finding.OtherPatch, "a JSON patch changes the placement of %s by position; unless the manifests are the output of kustomize build, that is undone", name)
	}
	renamed := *t.resource
	renamed.current = m.renamed(renamed.current)
	for _, p := range m.patches {
		if p.late && p.places(&renamed, t.base) {
			return m.errorAt(source.Errorf(p.node.Start, "", "%s places %s after any other patch has; move it into patches", p.name, name))
		}
	}
	if m.replacesPlacement(&renamed) {
		return fmt.Errorf("a replacement places %s after any patch has; move it into a component, or use the format kustomize-append", name)
	}
	return nil
}

// placeAt writes the entry for one site.
func (m *merger) placeAt(t trace, rev workload.Revision, at *workload.Reading) error {
	old := t.entryAt(at.Steps)
	values := map[site.Field]*tree.Node{}
	for f, path := range at.Fields {
		if t.shown[old][f] {
			values[f] = old.bodies[0].At(at.PathTo(f)...)
		}
		if before, after := at.Node.At(path...), rev.Next.At(at.PathTo(f)...); !tree.Equal(before, after) {
			values[f] = compose(values[f], render.MergeDiff(before, cmp.Or(after, tree.NewNull())))
		}
	}
	if len(values) == 0 {
		if old != nil {
			m.warnIfReplaced(old, nil)
			m.entries[old.index] = nil
		}
		return nil
	}
	e, err := render.Job{Target: rev.TargetAt(at), Catalog: m.pass.Catalog, Values: values}.Entry()
	if err != nil {
		return err
	}
	m.nameRivals(t, values[site.Tolerations] != nil)
	if old != nil && m.inventory.selectsOnly(old.target, t.resource) {
		m.warnIfReplaced(old, e.Body())
		m.put(old, old.node.At("target"), e.Body(), t.followed[old])
		return nil
	}
	target := m.inventory.targetFor(t.resource, e.Destination)
	if target == nil {
		return fmt.Errorf("no kustomize target tells %s from another resource of its name; place it in its own base", workload.TargetOf(rev.ID))
	}
	m.put(old, target, e.Body(), t.followed[old])
	return nil
}

// nameRivals warns that an entry is a snapshot of what other patches do.
func (m *merger) nameRivals(t trace, replacesTolerations bool) {
	for _, p := range t.rivals {
		if replacesTolerations && p.setsTolerations() && !m.used[p] {
			m.used[p] = true
			m.notes.Warn(p.node, nil, finding.OtherPatch, "%s also sets tolerations; the entries here keep what it sets today, so run this again when that changes", p.name)
		}
	}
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
