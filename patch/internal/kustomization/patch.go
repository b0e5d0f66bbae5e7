package kustomization

import (
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
)

// patch is one entry of a list of patches.
type patch struct {
	node   *tree.Node
	name   string // such as "patches[0]"
	index  int
	file   string    // that it is read from, if it is
	target *selector // nil if each body names its object
	// bodies are strategic merge patches, or one list of JSON patch operations.
	bodies []*tree.Node

	unreadable bool
	late       bool // it applies after the renaming, and so after any entry of ours
	ours       bool
}

func readPatch(n *tree.Node, name string, f files) *patch {
	p := &patch{node: n, name: name, file: n.TextAt("path")}
	text := n.TextAt("patch")
	// An item of patchesStrategicMerge is a path or a patch.
	if n.Is(tree.Scalar) && strings.ContainsAny(n.Text, "\n{") {
		text = n.Text
	} else if n.Is(tree.Scalar) {
		p.file = n.Text
	}
	var ok bool
	if p.file != "" {
		p.bodies, ok = f.documents(p.file)
	} else {
		p.bodies, ok = parseAll([]byte(text))
	}
	p.unreadable = !ok
	if target := n.At("target"); !target.IsNull() {
		p.target = newSelector(target)
		p.ours = p.file == "" && len(p.bodies) == 1 && p.bodies[0].TextAt("metadata", "name") == wellknown.Placement
	}
	return p
}

// bodiesFor returns the bodies that apply to a resource whose tree is root.
func (p *patch) bodiesFor(r *resource, root *tree.Node) (bodies []*tree.Node) {
	if p.target != nil {
		if p.target.selects(r, root) {
			return p.bodies
		}
		return nil
	}
	for _, body := range p.bodies {
		id := manifest.ObjectOf(body).ID
		names := func(other manifest.ID) bool {
			return id.Kind == other.Kind && id.Name == other.Name && (r.guessed || namespaceOf(id) == namespaceOf(other))
		}
		if names(r.original) || names(r.current) {
			bodies = append(bodies, body)
		}
	}
	return bodies
}

// apply returns root with the patch, or nil if that deletes it. It is exact for
// maps and for a placement's lists, and that is all that is read of the result.
//
// With maybeAgain, root may have had the patch already, so only what is harmless
// to repeat is done.
func (p *patch) apply(r *resource, root *tree.Node, maybeAgain bool) *tree.Node {
	for _, body := range p.bodiesFor(r, root) {
		if root == nil {
			break
		}
		if !body.Is(tree.List) {
			root = merge(root, body.With([]string{"metadata", "name"}, nil).With([]string{"metadata", "namespace"}, nil))
			continue
		}
		for _, op := range body.Kids {
			root = operate(r, root, op, maybeAgain)
		}
	}
	return root
}

// merge applies a strategic merge patch, in which a list without a merge key is replaced.
func merge(n, body *tree.Node) *tree.Node {
	directive := body.TextAt("$patch")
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
		if name := key.Name(); name != "$patch" {
			draft.Set([]string{name}, merge(n.At(name), value))
		}
	}
	return draft.Root
}

// operate applies one operation of a JSON patch.
func operate(r *resource, root, op *tree.Node, maybeAgain bool) *tree.Node {
	path := tree.PointerSteps(op.TextAt("path"))
	name := op.TextAt("op")
	value := op.At("value")
	if name == "copy" || name == "move" {
		value = root.At(tree.PointerSteps(op.TextAt("from"))...)
	}
	if len(path) == 0 || name == "test" || value == nil && name != "remove" {
		return root
	}
	if slices.Equal(path, []string{"metadata", "name"}) && !maybeAgain {
		r.current.Name = value.TextAt()
	}
	if maybeAgain && isPositional(op) {
		return root
	}
	if name == "move" {
		root = operateAt(root, "remove", tree.PointerSteps(op.TextAt("from")), nil)
	}
	if maybeAgain && slices.ContainsFunc(root.At(path[:len(path)-1]...).Items(), func(n *tree.Node) bool { return tree.Equal(n, value) }) {
		return root
	}
	return operateAt(root, name, path, value)
}

// isPositional reports whether an operation would do something else the second time.
func isPositional(op *tree.Node) bool {
	path := tree.PointerSteps(op.TextAt("path"))
	switch op.TextAt("op") {
	case "test":
		return false
	case "move":
		return true
	case "add":
		path = path[:max(0, len(path)-1)]
	}
	return slices.ContainsFunc(path, tree.IsIndex)
}

// goesByPosition reports whether p changes a resource's placement by such an operation.
func (p *patch) goesByPosition(r *resource, root *tree.Node) bool {
	return slices.ContainsFunc(p.bodiesFor(r, root), func(body *tree.Node) bool {
		return slices.ContainsFunc(body.Items(), func(op *tree.Node) bool { return isPositional(op) && codec.IsMentioned(op.JSON()) })
	})
}

func operateAt(root *tree.Node, op string, path []string, value *tree.Node) *tree.Node {
	if len(path) == 0 {
		return root
	}
	parentPath := path[:len(path)-1]
	parent := root.At(parentPath...)
	if op == "remove" {
		value = nil
	}
	if parent.Is(tree.Map) {
		return root.With(path, value)
	}
	items := slices.Clone(parent.Items())
	i, err := strconv.Atoi(path[len(path)-1])
	if path[len(path)-1] == "-" {
		i = len(items)
		err = nil
	}
	inserts := op != "remove" && op != "replace"
	switch {
	case !parent.Is(tree.List) || err != nil || i < 0 || i > len(items) || i == len(items) && !inserts:
		return root // kustomize reports it, or it is about a list that is not followed
	case inserts:
		items = slices.Insert(items, i, value)
	case op == "remove":
		items = slices.Delete(items, i, i+1)
	default:
		items[i] = value
	}
	return root.With(parentPath, parent.WithItems(items))
}

// siteOf returns the steps to the site that an entry of ours writes.
func (p *patch) siteOf() (steps []string) {
	p.bodies[0].Walk(func(parent []string, key, _ *tree.Node) bool {
		f, _, _ := site.FieldNamed(key.Text)
		isField := f != ""
		if isField {
			steps = slices.Clone(parent)
		}
		return !isField
	})
	return steps
}

// writesAt reports whether p is an entry of ours for the site at some steps.
func (p *patch) writesAt(steps []string) bool {
	if !p.ours {
		return false
	}
	// CloudNativePG's site is itself called "affinity".
	if len(steps) > 0 && steps[len(steps)-1] == "affinity" {
		steps = steps[:len(steps)-1]
	}
	return slices.Equal(p.siteOf(), steps)
}

// isForOneWorkload reports whether p is an entry of ours that was made for one object.
func (p *patch) isForOneWorkload() bool {
	return p.ours && p.target.name.text != "" && p.target.labels.Empty()
}

// places reports whether p may change the placement of a resource whose tree is root.
func (p *patch) places(r *resource, root *tree.Node) bool {
	return slices.ContainsFunc(p.bodiesFor(r, root), func(body *tree.Node) bool { return codec.IsMentioned(body.JSON()) })
}

// onlyAppends reports whether p is a JSON patch that does no more to a placement than add to its lists.
func (p *patch) onlyAppends() bool {
	return len(p.bodies) == 1 && p.bodies[0].Is(tree.List) && !slices.ContainsFunc(p.bodies[0].Kids, func(op *tree.Node) bool {
		return codec.IsMentioned(op.JSON()) && (op.TextAt("op") != "add" || !strings.HasSuffix(op.TextAt("path"), "/-"))
	})
}
