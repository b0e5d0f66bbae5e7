package kustomization

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
)

// patch is one item of a list of patches.
type patch struct {
	node   *tree.Node // where a message about it points
	name   string     // such as "patches[0]"
	index  int        // in its list
	file   string     // that it is read from, if it is
	target *selector  // nil if each body names its object
	// bodies are strategic merge patches, or one list of JSON patch operations.
	bodies []*tree.Node

	readErr error // why there are no bodies, if they could not be read
	late    bool  // it applies after the renaming, and so after any entry of ours
	ours    bool  // it is an entry that may be rewritten
}

// readPatch reads an item of a list of patches, whose paths start from a folder.
func readPatch(n *tree.Node, name string, f folder) *patch {
	p := &patch{node: n, name: name, file: n.TextAt("path")}
	text := n.TextAt("patch")
	if n.Is(tree.Scalar) {
		// An item of patchesStrategicMerge is a path, or the patch itself.
		if strings.ContainsAny(n.Text, "\n{") {
			text = n.Text
		} else {
			p.file = n.Text
		}
	}

	if p.file != "" {
		p.bodies, p.readErr = f.documents(p.file)
	} else {
		p.bodies, p.readErr = parseAll([]byte(text))
	}

	if target := n.At("target"); !target.IsNull() {
		p.target = newSelector(target)
	}
	return p
}

// looksLikeOurs reports whether p is written as this module writes its entries.
func (p *patch) looksLikeOurs() bool {
	if p.target == nil || p.file != "" || len(p.bodies) != 1 {
		return false
	}
	return p.bodies[0].TextAt("metadata", "name") == wellknown.Placement
}

// isForOneWorkload reports whether p is an entry of ours that was made for one object.
func (p *patch) isForOneWorkload() bool {
	return p.ours && p.target.name.text != "" && p.target.labels.Empty()
}

// writesAt reports whether p is an entry of ours that sets a field of the site at some steps.
func (p *patch) writesAt(steps []string, fields site.Fields) bool {
	if !p.ours {
		return false
	}

	atSite := p.bodies[0].At(steps...)
	for _, inSite := range fields {
		if atSite.At(inSite...) != nil {
			return true
		}
	}
	return false
}

// bodiesFor returns the bodies that apply to a resource whose tree is root.
func (p *patch) bodiesFor(r *resource, root *tree.Node) []*tree.Node {
	if p.target != nil {
		if p.target.selects(r, root) {
			return p.bodies
		}
		return nil
	}

	var bodies []*tree.Node
	for _, body := range p.bodies {
		if r.answersTo(manifest.ObjectOf(body).ID) {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// answersTo reports whether a patch without a target, which has this identity, is for r.
func (r *resource) answersTo(id manifest.ID) bool {
	for _, own := range []manifest.ID{r.original, r.current} {
		if r.guessed {
			// The namespace that it once had is not known, so any will do.
			own.Namespace = id.Namespace
		}
		if isSameObject(id, own) {
			return true
		}
	}
	return false
}

// places reports whether p may change the placement of a resource whose tree is root.
func (p *patch) places(r *resource, root *tree.Node) bool {
	return slices.ContainsFunc(p.bodiesFor(r, root), mentionsPlacement)
}

// setsTolerations reports whether p may change the tolerations of whatever it applies to.
func (p *patch) setsTolerations() bool {
	return slices.ContainsFunc(p.bodies, func(body *tree.Node) bool {
		return strings.Contains(body.JSON(), string(site.Tolerations))
	})
}

// mentionsPlacement reports whether the name of a placement's field is anywhere
// in n: as a key, or in a path. It errs on the side of yes.
func mentionsPlacement(n *tree.Node) bool {
	return codec.IsMentioned(n.JSON())
}

// apply returns root with the patch, or nil if that deletes it. The result is
// exact for maps and for a placement's lists, and that is all that is read of it.
//
// With maybeAgain, root may have had the patch already, so only what is harmless
// to repeat is done.
//
// The error names a step that was left out. The tree that comes with it has all the others.
func (p *patch) apply(r *resource, root *tree.Node, maybeAgain bool) (*tree.Node, error) {
	skipped := p.targetErr()
	for _, body := range p.bodiesFor(r, root) {
		if body.Is(tree.List) {
			var err error
			root, err = applyJSONPatch(r, root, body, maybeAgain)
			skipped = cmp.Or(skipped, err)
			continue
		}

		// A strategic merge patch does not rename its object.
		body = body.With([]string{"metadata", "name"}, nil).With([]string{"metadata", "namespace"}, nil)
		root = strategicMerge(root, body)
		if root == nil {
			return nil, nil
		}
	}
	return root, skipped
}

// strategicMerge returns n with a strategic merge patch, or nil if that deletes it.
// Every list is replaced, which is right for a placement's, since they have no merge key.
func strategicMerge(n, body *tree.Node) *tree.Node {
	const directiveKey = "$patch"

	directive := body.TextAt(directiveKey)
	switch {
	case body.IsNull() || directive == "delete":
		return nil
	case !body.Is(tree.Map):
		return body
	case !n.Is(tree.Map) || directive == "replace":
		n = tree.NewMap()
	}

	draft := tree.Draft{Root: n}
	for key, value := range body.Pairs() {
		if name := key.Name(); name != directiveKey {
			draft.Set([]string{name}, strategicMerge(n.At(name), value))
		}
	}
	return draft.Root
}
