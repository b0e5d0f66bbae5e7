package patch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
)

// site is a place in one object that holds a placement. Its path has indexes
// where the table's has "*".
type site struct {
	kinds.Site
	node *tree.Node // nil if it has yet to be created
	near *tree.Node // the deepest key on the path that exists, for positions
}

// part is one of a placement's three fields at a site.
type part struct {
	name  string
	path  []string // from the site; nil if the site has no such field
	value *tree.Node
}

// parts returns the fields of p as they are written at s. An empty one is nil.
func parts(s kinds.Site, p Placement) [3]part {
	var selector []string
	if s.Selector {
		selector = []string{selectorField}
	}
	return [3]part{
		{tolerationsField, []string{tolerationsField}, shape.Tolerations(p.Tolerations)},
		{selectorField, selector, shape.Labels(p.NodeSelector)},
		{affinityField, s.Affinity, shape.Affinity(p.NodeAffinity)},
	}
}

func cannotHold(s kinds.Site, name string) error {
	advice := map[string]string{selectorField: "node affinity", affinityField: "a node selector"}[name]
	return source.Unsupported("%s cannot hold %s; use %s instead", tree.PathString(s.Path), name, advice)
}

// locate finds the sites of the table in an object.
func (d *decoder) locate(root *tree.Node, table []kinds.Site) (sites []site) {
	var descend func(s kinds.Site, n, near *tree.Node, depth int)
	descend = func(s kinds.Site, n, near *tree.Node, depth int) {
		isIndex := depth < len(s.Path) && kinds.IsIndex(s.Path[depth])
		want := tree.Object
		if isIndex {
			want = tree.Array
		}
		switch {
		case n.IsNull() && depth <= s.Given && s.Given > 0:
		case !n.IsNull() && n.Type() != want:
			d.expect(n, fieldPath(s.Path[:depth]), want)
		case depth == len(s.Path):
			sites = append(sites, site{s, n, near})
		case isIndex:
			for i, item := range n.Items() {
				if step := strconv.Itoa(i); s.Path[depth] == kinds.Every || s.Path[depth] == step {
					s := s
					s.Path = slices.Clone(s.Path)
					s.Path[depth] = step
					descend(s, item, item, depth+1)
				}
			}
		default:
			key, value := d.field(n, s.Path[:depth], s.Path[depth])
			descend(s, value, cmp.Or(key, near), depth+1)
		}
	}
	for _, s := range table {
		descend(s, root, root, 0)
	}
	return sites
}

func fieldPath(steps []string) (p *field.Path) {
	for _, step := range steps {
		if i, err := strconv.Atoi(step); err == nil {
			p = p.Index(i)
		} else {
			p = p.Child(step)
		}
	}
	return p
}

// placement reads the fields that a site has.
func (d *decoder) placement(s site) (p Placement) {
	at := func(path ...string) (*tree.Node, *field.Path) {
		n := s.node
		full := slices.Concat(s.Path, path)
		for depth := len(s.Path); depth < len(full); depth++ {
			if !n.IsNull() && !n.Is(tree.Map) {
				d.expect(n, fieldPath(full[:depth]), tree.Object)
			}
			_, n = d.field(n, full[:depth], full[depth])
		}
		if n.IsNull() {
			return nil, nil
		}
		return n, fieldPath(full)
	}
	p.Tolerations = d.tolerations(at(tolerationsField))
	if s.Selector {
		p.NodeSelector = d.labels(at(selectorField))
	}
	if s.Affinity != nil {
		p.NodeAffinity = d.affinity(at(s.Affinity...))
	}
	return p
}

// reading is a site with the placement that it holds.
type reading struct {
	site
	Placement
}

// read returns the placements of an object, or the first thing that makes one unreadable.
func read(root *tree.Node, table []kinds.Site) ([]reading, *source.Error) {
	var d decoder
	var readings []reading
	for _, s := range d.locate(root, table) {
		readings = append(readings, reading{s, d.placement(s)})
	}
	for _, f := range d.faults {
		if f.fatal {
			return nil, f.error()
		}
	}
	return readings, nil
}

// revise is the one way in which a change is applied to an object. It returns
// root itself if nothing changes, and otherwise a revision of it, with the paths
// of the fields that differ.
func revise(root *tree.Node, readings []reading, c Change) (next *tree.Node, changed [][]string, _ *source.Error) {
	inheritable := map[string]bool{}
	befores := make([][3]part, len(readings))
	for i, r := range readings {
		befores[i] = parts(r.Site, r.Placement)
		for _, p := range befores[i] {
			inheritable[p.name] = inheritable[p.name] || p.value != nil
		}
	}
	next = root
	for n, r := range readings {
		after, err := c.apply(r.Placement)
		if err != nil {
			return nil, nil, &source.Error{At: r.near.Start, Err: fmt.Errorf("%s: %w", tree.PathString(r.Path), err)}
		}
		before := befores[n]
		for i, p := range parts(r.Site, after) {
			switch {
			case tree.Equal(before[i].value, p.value):
				continue
			case p.path == nil:
				return nil, nil, &source.Error{At: r.near.Start, Err: cannotHold(r.Site, p.name)}
			case r.Overrides && before[i].value == nil && inheritable[p.name]:
				continue // writing here would hide what the site inherits
			}
			path := slices.Concat(r.Path, p.path)
			next = next.With(path, tree.Rebase(r.node.At(p.path...), before[i].value, p.value))
			changed = append(changed, path[:len(r.Path)+1])
			if p.value == nil {
				next = prune(next, path[:len(path)-1], r.Site)
			}
		}
	}
	return next, changed, nil
}

// prune deletes the maps that a removal has emptied, such as affinity or
// nodePlacement, so that removing undoes adding. A spec always stays.
func prune(root *tree.Node, path []string, s kinds.Site) *tree.Node {
	for ; len(path) > s.Given && path[len(path)-1] != "spec" && root.At(path...).IsEmpty(); path = path[:len(path)-1] {
		root = root.With(path, nil)
	}
	return root
}
