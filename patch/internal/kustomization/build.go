package kustomization

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"syscall"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// layer is what one kustomization does to the resources that reach it.
type layer struct {
	root    *tree.Node
	files   files
	patches []*patch // in the order in which they apply

	namespace, prefix, suffix string
	// mayMove is set if the output may get its namespace from somewhere that is not seen.
	mayMove bool
}

func readLayer(root *tree.Node, f files) layer {
	l := layer{root: root, files: f, namespace: root.TextAt("namespace"), prefix: root.TextAt("namePrefix"), suffix: root.TextAt("nameSuffix")}
	for _, name := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for i, n := range root.At(name).Items() {
			p := readPatch(n, fmt.Sprintf("%s[%d]", name, i), f)
			p.index = i
			p.late = name == "patchesJson6902"
			p.ours = p.ours && name == "patches"
			l.patches = append(l.patches, p)
		}
	}
	return l
}

func (l *layer) inputs() []*tree.Node {
	return slices.Concat(l.root.At("resources").Items(), l.root.At("bases").Items())
}

// getsMore reports whether resources come from somewhere else than files and folders.
func (l *layer) getsMore() bool {
	return slices.ContainsFunc([]string{"helmCharts", "helmChartInflationGenerator", "generators"}, func(name string) bool {
		return !l.root.At(name).IsEmpty()
	})
}

func (l *layer) isComponent() bool { return l.root.TextAt("kind") == "Component" }

func (l *layer) isEmpty() bool {
	return len(l.inputs()) == 0 && l.root.At("components").IsEmpty() && !l.getsMore() && !l.isComponent()
}

// renamed returns the name and the namespace that the layer gives to an object.
func (l *layer) renamed(id manifest.ID) manifest.ID {
	id.Name = l.prefix + id.Name + l.suffix
	id.Namespace = cmp.Or(l.namespace, id.Namespace)
	return id
}

// files reads paths from one folder.
type files struct {
	read func(path string) ([]byte, error) // from the host's folder; may be nil
	dir  string
}

// documents returns the roots of a file's documents, and whether it could be read.
func (f files) documents(name string) (roots []*tree.Node, ok bool) {
	if f.read == nil || name == "" || strings.Contains(name, "://") {
		return nil, false
	}
	text, err := f.read(path.Join(f.dir, name))
	if err != nil {
		return nil, false
	}
	return parseAll(text)
}

func parseAll(text []byte) (roots []*tree.Node, ok bool) {
	file, err := source.DecodeManifest(text)
	if err != nil {
		return nil, false
	}
	for d, err := range manifest.Read(file.Stream()) {
		if err != nil {
			return nil, false
		}
		roots = append(roots, d.Root)
	}
	return roots, true
}

// resource is an object on its way through a build.
type resource struct {
	source *tree.Node // as it is in its file; nil if that was not found
	root   *tree.Node // as it is now

	// A target may use the first name and namespace, or the current ones.
	original, current manifest.ID
	// guessed is set if original was worked back from what looks like built output.
	guessed bool
	// obscuredBy names a step that changes its placement in a way that is not followed.
	obscuredBy string
}

// builder follows the objects of some kinds through local files.
type builder struct {
	kinds map[string]bool
	// complete is whether every resource could be read.
	complete bool
	// budget bounds the folders that are entered, since they may refer to each other.
	budget int
}

// gather returns the resources that reach a layer's own patches.
func (b *builder) gather(l *layer, inherited []*resource) []*resource {
	all := inherited
	b.complete = b.complete && !l.getsMore()
	for _, input := range l.inputs() {
		if roots, ok := l.files.documents(input.Text); ok {
			all = append(all, b.resourcesIn(roots)...)
		} else {
			all = append(all, b.build(l.files, input.Text, nil)...)
		}
	}
	for _, component := range l.root.At("components").Items() {
		all = b.build(l.files, component.Text, all)
	}
	return all
}

func (b *builder) resourcesIn(roots []*tree.Node) (found []*resource) {
	for _, root := range roots {
		for o := range (&manifest.Document{Root: root}).Objects() {
			if b.kinds[o.Kind] {
				found = append(found, &resource{source: o.Root, root: o.Root, original: o.ID, current: o.ID})
			}
		}
	}
	return found
}

// build returns the output of the kustomization in a folder.
func (b *builder) build(from files, dir string, inherited []*resource) []*resource {
	f := files{from.read, path.Join(from.dir, dir)}
	root := f.kustomization()
	if root == nil || b.budget == 0 {
		b.complete = false
		return inherited
	}
	b.budget--
	l := readLayer(root, f)
	var out []*resource
	for _, r := range b.gather(&l, inherited) {
		if l.transform(r) {
			out = append(out, r)
		}
	}
	return out
}

// exists reports whether the folder is surely there.
func (f files) exists() bool {
	if f.read == nil {
		return false
	}
	_, err := f.read(f.dir)
	return errors.Is(err, syscall.EISDIR)
}

// kustomization returns the one in the folder, or nil.
func (f files) kustomization() *tree.Node {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		if roots, _ := f.documents(name); len(roots) == 1 {
			return roots[0]
		}
	}
	return nil
}

// transform takes a resource through an inner layer, and reports whether it survives.
func (l *layer) transform(r *resource) bool {
	renamed := false
	rename := func() {
		if !renamed {
			r.current = l.renamed(r.current)
			r.root = l.labelled(r.root)
		}
		renamed = true
	}
	for _, p := range l.patches {
		if p.late {
			rename()
		}
		r.root = p.apply(r, r.root, false)
		if r.root == nil {
			return false
		}
	}
	rename()
	if l.replacesPlacement(r) {
		r.obscuredBy = "a replacement in " + l.files.dir
	}
	return true
}

// labelled adds the labels and annotations that later targets may select by.
func (l *layer) labelled(root *tree.Node) *tree.Node {
	draft := tree.Draft{Root: root}
	set := func(name string, pairs *tree.Node) {
		for key, value := range pairs.Pairs() {
			draft.Set([]string{"metadata", name, key.Name()}, value)
		}
	}
	set("labels", l.root.At("commonLabels"))
	set("annotations", l.root.At("commonAnnotations"))
	for _, labels := range l.root.At("labels").Items() {
		set("labels", labels.At("pairs"))
	}
	return draft.Root
}

// replacesPlacement reports whether one of the layer's replacements writes into a resource's placement.
func (l *layer) replacesPlacement(r *resource) bool {
	for _, replacement := range l.root.At("replacements").Items() {
		for _, target := range replacement.At("targets").Items() {
			if paths := target.At("fieldPaths"); paths != nil && codec.IsMentioned(paths.JSON()) && newSelector(target.At("select")).selects(r, r.root) {
				return true
			}
		}
	}
	return false
}
