package kustomization

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// bodyEdit is the editing of one strategic merge patch, or of one list of operations.
type bodyEdit struct {
	*editor
	patch *patch
	id    manifest.ID // what it is for; a field is empty if there may be several values
	kind  site.Kind

	// mayNarrow is set if the patch may gain a label or a requirement. Its pods could be
	// left without a node if they got those and not the tolerations.
	mayNarrow bool
	// obstacle says why the patch may not be changed at all, if it may not.
	obstacle string
	// trouble says why some of the change was needed here, and was not made.
	trouble string
}

// editBody returns a patch's body with the change.
func (e *editor) editBody(p *patch, body *tree.Node) *tree.Node {
	b := &bodyEdit{editor: e, patch: p, id: subjectOf(p, body)}

	target := workload.TargetOf(b.id)
	target.LabelSelector = p.node.TextAt("target", "labelSelector")
	coverage := e.pass.Covers(target)
	if coverage == workload.CoversNone {
		return body
	}

	switch {
	case coverage == workload.CoversSome || b.mayBeFor(e.pass.ExcludeKinds):
		b.obstacle = "may also be for workloads that are left out"
	case !e.isEditable(p):
		b.obstacle = `is a string that is not written with "|"`
	}
	b.mayNarrow = e.hasLocalBase && !b.mayBeFor(e.pass.TolerateOnly)
	b.kind = b.findKind(body)

	next := body
	switch {
	case len(b.kind.Sites) == 0:
		if mentionsPlacement(body) {
			b.trouble = "sets a placement in an object that is not known to be a workload"
		}
	case body.Is(tree.List):
		next = b.editOperations(body)
	default:
		next = b.editMergePatch(body)
	}

	if b.trouble != "" {
		e.passOver(p, b.trouble)
	}
	if next != body {
		e.pass.NoteChange(manifest.ID{Kind: b.kind.Name, Namespace: b.id.Namespace, Name: b.id.Name})
	}
	return next
}

// subjectOf returns what a patch is for. Given a target, kustomize ignores what the body says.
func subjectOf(p *patch, body *tree.Node) manifest.ID {
	own := manifest.ObjectOf(body).ID
	if p.target == nil {
		return own
	}

	id := manifest.ID{Kind: p.target.kind.word(), Namespace: p.target.namespace.word(), Name: p.target.name.word()}
	switch group := p.target.group.dottedWord(); {
	case group != "":
		id.APIVersion = group + "/" + cmp.Or(p.target.version.word(), "v1")
	case id.Kind == own.Kind:
		id.APIVersion = own.APIVersion
	}
	return id
}

// mayBeFor reports whether a patch for several kinds may reach one of some kinds, in whatever case they are spelt.
func (b *bodyEdit) mayBeFor(kinds []string) bool {
	if b.id.Kind != "" || b.patch.target == nil {
		return false
	}

	anyCase, err := newPattern(strings.ToLower(b.patch.target.kind.text))
	return slices.ContainsFunc(
		kinds,
		func(kind string) bool { return err != nil || anyCase.matches(strings.ToLower(kind)) },
	)
}

// findKind returns the kind that the patch is for. If its target does not tell, its paths may.
func (b *bodyEdit) findKind(body *tree.Node) site.Kind {
	name := b.id.Kind
	if name == "" {
		name = "Deployment"
		if strings.Contains(body.JSON(), "jobTemplate") {
			name = "CronJob"
		}
	}

	kind, _ := b.pass.Catalog.Lookup(b.id.APIVersion, name)
	return kind
}

// editMergePatch edits a strategic merge patch as a file that holds one would be.
func (b *bodyEdit) editMergePatch(body *tree.Node) *tree.Node {
	if body.TextAt("$patch") == "delete" {
		return body
	}

	w, ok := b.read(body)
	if !ok {
		return body
	}
	w.Fragment = true

	setsList := false
	for _, at := range w.Readings {
		setsList = setsList || at.Node.At(string(site.Tolerations)).Is(tree.List)

		for depth := range len(at.Steps) + 1 {
			if body.At(at.Steps[:depth]...).At("$patch") != nil && !b.gains.IsEmpty() {
				b.trouble = "replaces the whole pod spec"
			}
		}
	}

	// A patch with a list of its own gets all of the change, whatever its base is.
	b.mayNarrow = b.mayNarrow || setsList && !b.mayBeFor(b.pass.TolerateOnly)

	all := codec.Fields()
	return b.revise(w, all[:])
}

// read returns the placements in a body, or in the object that an operation would make.
func (b *bodyEdit) read(root *tree.Node) (workload.Workload, bool) {
	w, fault := workload.Read(manifest.Object{ID: b.id, Root: root}, b.kind, b.kind.Sites)
	switch {
	case fault != nil:
		b.trouble = "has a placement that cannot be read (" + fault.Err.Error() + ")"
		return w, false
	case mentionsPlacement(root) && !hasPodSpec(w):
		b.trouble = "sets a placement where its kind is not known to have one"
		return w, false
	}

	// The positions within a string are not those of the file.
	w.PointAt(b.patch.node)
	return w, true
}

func hasPodSpec(w workload.Workload) bool {
	return slices.ContainsFunc(w.Readings, func(r workload.Reading) bool { return r.Node != nil })
}

// revise returns a workload's tree with what the change does to some of its fields.
func (b *bodyEdit) revise(w workload.Workload, fields []site.Field) *tree.Node {
	change := b.limited(b.pass.ChangeFor(w.Object, b.change), fields, w.Fragment)

	if b.obstacle != "" {
		if revision, fault := w.Revise(change); fault != nil || revision.Changed() {
			b.trouble = b.obstacle
		}
		return w.Root
	}

	revision, fault := b.pass.RevisePatch(w, change)
	if fault != nil {
		b.trouble = "cannot take the change (" + fault.Err.Error() + ")"
		return w.Root
	}
	return revision.Next
}

// limited returns a change that alters only some fields, and narrows only if the patch may.
// merges is set if what the patch leaves out of a map comes from the base.
func (b *bodyEdit) limited(c workload.Change, fields []site.Field, merges bool) workload.Change {
	return func(p *codec.Placement) error {
		outcome, err := c.Apply(*p)
		if err != nil {
			return err
		}

		for _, f := range fields {
			narrows := f != site.Tolerations && b.gains.Has(f) && !p.Same(f, outcome.After)
			switch {
			case !narrows || b.mayNarrow:
				p.Take(f, outcome.After)
			case !merges || !contains(outcome.After.Encode(f), cmp.Or(p.Encode(f), tree.NewMap())):
				b.trouble = "sets the " + string(f) + " of workloads that may not get the rest of the change"
			}
		}
		return nil
	}
}
