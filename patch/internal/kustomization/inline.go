package kustomization

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
)

// EditPatches applies a change to the inline patches in a file, or to a file that is one JSON patch.
func EditPatches(given Host, pass *workload.Pass, file source.File, c workload.Change) ([]byte, error) {
	gains, err := c.Apply(codec.Placement{})
	if err != nil {
		return nil, err
	}

	var rewrites []workload.Rewrite
	for d := range pass.Documents(file.Stream()) {
		e := &editor{given: given, pass: pass, change: c, gains: gains.After, doc: d}
		if next := e.editDocument(); next != d.Root {
			rewrites = append(rewrites, workload.Rewrite{Document: d, Next: next})
		}
	}
	if pass.Err != nil {
		return nil, pass.Err
	}

	return workload.Splice(file, slices.Values(rewrites))
}

// editor edits the patches in one document.
type editor struct {
	given  Host
	pass   *workload.Pass
	change workload.Change
	gains  codec.Placement // what the change gives to a workload that has nothing
	doc    *manifest.Document

	holder manifest.Object // the kustomization or the release whose patches have their turn
	// hasLocalBase is set if the holder's resources are files beside it, which get the change too.
	hasLocalBase bool
	// edited has the new bodies of the holder's patches so far, by their items.
	edited map[*tree.Node][]*tree.Node
	below  *below // nil until an entry needs it
}

func (e *editor) editDocument() *tree.Node {
	root := e.doc.Root
	if root.At("0", "op") != nil {
		e.hasLocalBase = true
		return e.editBody(&patch{node: root, target: newSelector(nil)}, root)
	}

	for o := range e.doc.Objects() {
		e.holder = o
		e.hasLocalBase = isLocalKustomization(o)
		e.edited = map[*tree.Node][]*tree.Node{}
		e.below = nil

		if next := e.editHolder(); next != o.Root {
			root = root.With(o.Path, next)
		}
	}
	return root
}

// editHolder returns the holder with all its lists of patches edited.
func (e *editor) editHolder() *tree.Node {
	root := e.holder.Root

	var emptied [][]string
	for _, settings := range settingsOf(e.holder) {
		for _, list := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
			steps := slices.Concat(settings, []string{list})
			old := root.At(steps...)

			items := e.editList(old.Items(), list)
			if slices.Equal(items, old.Items()) {
				continue
			}

			root = root.With(steps, old.WithItems(items))
			if len(items) == 0 {
				emptied = append(emptied, steps)
			}
		}
	}

	// The last goes first, since deleting a post-renderer moves those after it.
	for _, steps := range slices.Backward(emptied) {
		root = withoutEmpty(root, steps)
	}
	return root
}

// settingsOf returns the paths of the maps in an object that have a kustomization's lists of patches.
func settingsOf(o manifest.Object) [][]string {
	var all [][]string
	inEach := func(list ...string) {
		for i := range o.Root.At(list...).Items() {
			all = append(all, slices.Concat(list, []string{strconv.Itoa(i), "kustomize"}))
		}
	}

	switch site.ReleaseOf(o.ID) {
	case site.FluxKustomization:
		all = append(all, []string{"spec"})
	case site.FluxHelmRelease:
		inEach("spec", "postRenderers")
	case site.ArgoApplication:
		spec := release.Release{Object: o}.Spec()
		all = append(all, slices.Concat(spec, []string{"source", "kustomize"}))
		inEach(append(spec, "sources")...)
	default:
		if isKustomization(o) {
			all = append(all, nil)
		}
	}
	return all
}

func isKustomization(o manifest.Object) bool {
	return site.ReleaseOf(o.ID) == site.NoRelease && checkKustomization(o.Root) == nil
}

func isLocalKustomization(o manifest.Object) bool {
	l := layer{root: o.Root}
	isRemote := func(input *tree.Node) bool { return site.IsRemote(input.TextAt()) }

	return isKustomization(o) && !l.generates() && !slices.ContainsFunc(l.inputs(), isRemote)
}

// editList returns the items of a list of patches as they are to be.
func (e *editor) editList(items []*tree.Node, list string) []*tree.Node {
	var next []*tree.Node
	for i, item := range items {
		p := readPatch(item, list+"["+strconv.Itoa(i)+"]", folder{})
		p.ours = list == "patches" && p.looksLikeOurs()

		if edited := e.editItem(p, items[i+1:]); edited != nil {
			next = append(next, edited)
		}
	}
	return next
}

// editItem returns a patch's item as it is to be, or nil if it is to go.
func (e *editor) editItem(p *patch, later []*tree.Node) *tree.Node {
	var steps []string // from the item to the patch itself
	if p.node.At("patch") != nil {
		steps = []string{"patch"}
	}
	content := p.node.At(steps...)

	switch {
	case p.file != "" || !mentionsPlacement(content) && !mayReplacePodSpec(content):
		return p.node
	case content.Is(tree.Scalar):
		content = e.editText(p, content, later)
	default:
		// Flux's beta APIs have patches that are not text.
		content = e.editBody(p, content)
	}

	switch {
	case content == nil:
		return nil
	case content == p.node.At(steps...):
		return p.node
	case steps == nil:
		return content
	}
	return p.node.With(steps, content)
}

// mayReplacePodSpec reports whether a patch may discard a placement without naming any of its fields.
func mayReplacePodSpec(content *tree.Node) bool {
	text := content.JSON()
	return strings.Contains(text, "$patch") || strings.Contains(text, "containers")
}

// editText returns the string that holds a patch as it is to be, or nil if the patch is to go.
func (e *editor) editText(p *patch, text *tree.Node, later []*tree.Node) *tree.Node {
	var out strings.Builder
	var bodies []*tree.Node
	copied := 0

	for d, fault := range tree.Documents(text.Text) {
		if fault != nil {
			e.passOver(p, "cannot be read")
			return text
		}

		next := e.editBody(p, d.Root)
		if p.ours && next != d.Root {
			next = e.retire(p, next, later)
		}
		if next == nil {
			e.edited[p.node] = []*tree.Node{}
			return nil
		}

		bodies = append(bodies, next)
		if next == d.Root {
			continue
		}

		rewritten, fault := d.Rewrite(next)
		if fault != nil {
			e.pass.Fail(e.doc, e.holder.ID, &source.Error{At: text.Within(e.doc.Text, fault.At), Err: fault.Err})
			return text
		}
		out.WriteString(text.Text[copied:d.Start] + rewritten)
		copied = d.End
	}

	if copied == 0 {
		return text
	}

	e.edited[p.node] = bodies
	return text.WithText(out.String()+text.Text[copied:], e.doc.Text)
}

// isEditable reports whether a patch can be changed, and changed back, with no other byte.
// A string in quotes, or a folded one, would be written anew.
func (e *editor) isEditable(p *patch) bool {
	content := cmp.Or(p.node.At("patch"), p.node)
	return p.ours || !content.Is(tree.Scalar) || e.doc.Text[content.Start] == '|'
}

// passOver names a patch that is left as it is. why continues a sentence about the patch.
func (e *editor) passOver(p *patch, why string) {
	var faults manifest.Faults
	faults.Warn(p.node, nil, finding.OtherPatch,
		"this patch %s, so it is not edited, and may undo the change; edit it by hand", why)
	e.pass.PassOver(e.holder.ID, faults...)
}
