package kustomization

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/tree"
)

// layer is what one kustomization does to the resources that reach it.
//
// Kustomize applies patchesStrategicMerge and patches first. Then it renames and
// labels, then it applies patchesJson6902, and last the replacements. What its
// transformers do is not followed, and nor is a replacement that is kept in a file.
type layer struct {
	root    *tree.Node
	folder  folder
	patches []*patch // in the order in which they apply

	namespace, prefix, suffix string
	// mayMove is set if the output may get its namespace from somewhere that is not seen.
	mayMove bool
	// unfollowed are its steps that may place any resource, after its patches have.
	unfollowed []doubt
}

// readLayer reads a kustomization that is in a folder.
func readLayer(root *tree.Node, f folder) layer {
	l := layer{
		root:      root,
		folder:    f,
		namespace: root.TextAt("namespace"),
		prefix:    root.TextAt("namePrefix"),
		suffix:    root.TextAt("nameSuffix"),
	}
	l.unfollowed = l.unfollowedSteps()

	for _, list := range []string{"patchesStrategicMerge", "patches", "patchesJson6902"} {
		for i, n := range root.At(list).Items() {
			p := readPatch(n, fmt.Sprintf("%s[%d]", list, i), f)
			p.index = i
			p.late = list == "patchesJson6902"
			p.ours = list == "patches" && p.looksLikeOurs()
			l.patches = append(l.patches, p)
		}
	}
	return l
}

// inputs returns the files and folders from which the layer takes resources.
func (l *layer) inputs() []*tree.Node {
	return slices.Concat(l.root.At("resources").Items(), l.root.At("bases").Items())
}

// generates reports whether a chart or a plugin makes some of the layer's resources.
func (l *layer) generates() bool {
	for _, name := range []string{"helmCharts", "helmChartInflationGenerator", "generators"} {
		if !l.root.At(name).IsEmpty() {
			return true
		}
	}
	return false
}

// isComponent reports whether the layer works on the resources of whichever kustomization lists it.
func (l *layer) isComponent() bool {
	return l.root.TextAt("kind") == "Component"
}

// isEmpty reports whether no resource can reach the layer.
func (l *layer) isEmpty() bool {
	listsNothing := len(l.inputs()) == 0 && l.root.At("components").IsEmpty()
	return listsNothing && !l.generates() && !l.isComponent()
}

// renames reports whether the layer changes the names or the namespaces of objects.
func (l *layer) renames() bool {
	return l.prefix != "" || l.suffix != "" || l.namespace != ""
}

// renamed returns an object's identity with the name and the namespace that the layer gives to it.
func (l *layer) renamed(id manifest.ID) manifest.ID {
	id.Name = l.prefix + id.Name + l.suffix
	id.Namespace = cmp.Or(l.namespace, id.Namespace)
	return id
}

// nameBefore returns the name that an object had before the layer, and whether
// the object can be the layer's output at all.
func (l *layer) nameBefore(id manifest.ID) (string, bool) {
	name, hasPrefix := strings.CutPrefix(id.Name, l.prefix)
	name, hasSuffix := strings.CutSuffix(name, l.suffix)
	if !hasPrefix || !hasSuffix || name == "" {
		return "", false
	}
	return name, l.namespace == "" || l.namespace == id.Namespace
}

// splitPatches returns the patches that apply before the layer renames, and those that apply after.
func (l *layer) splitPatches() (early, late []*patch) {
	i := slices.IndexFunc(l.patches, func(p *patch) bool { return p.late })
	if i < 0 {
		return l.patches, nil
	}
	return l.patches[:i], l.patches[i:]
}

// transform takes a resource through a layer below the host, and reports whether it survives.
func (l *layer) transform(r *resource) bool {
	early, late := l.splitPatches()
	if !applyAll(early, r) {
		return false
	}

	r.current = l.renamed(r.current)
	r.root = l.labelled(r.root)
	if !applyAll(late, r) {
		return false
	}

	r.doubts = append(r.doubts, l.unfollowed...)
	if l.replacesPlacement(r) {
		r.obscuredBy = "a replacement in " + l.folder.path
	}
	return true
}

// applyAll applies some of a layer's patches to a resource, and reports whether it survives.
func applyAll(patches []*patch, r *resource) bool {
	for _, p := range patches {
		root, err := p.apply(r, r.root, false)
		if root == nil {
			return false
		}

		if err := cmp.Or(err, p.readErrFor(r)); err != nil {
			r.doubts = append(r.doubts, p.doubt(err))
		}
		r.root = root
	}
	return true
}

// matters reports whether the layer may change what an entry for a resource must say.
func (l *layer) matters() bool {
	return l.renames() || len(l.unfollowed) > 0 || slices.ContainsFunc(l.patches, (*patch).mayPlace)
}

// labelled returns an object with the layer's labels and annotations, which later targets may select by.
func (l *layer) labelled(root *tree.Node) *tree.Node {
	draft := tree.Draft{Root: root}
	set := func(name string, pairs *tree.Node) {
		for key, value := range pairs.Pairs() {
			draft.Set([]string{"metadata", name, key.Name()}, value)
		}
	}

	set("labels", l.root.At("commonLabels"))
	set("annotations", l.root.At("commonAnnotations"))
	for _, item := range l.root.At("labels").Items() {
		set("labels", item.At("pairs"))
	}
	return draft.Root
}

// replacesPlacement reports whether one of the layer's replacements writes into a resource's placement.
func (l *layer) replacesPlacement(r *resource) bool {
	for _, replacement := range l.root.At("replacements").Items() {
		for _, target := range replacement.At("targets").Items() {
			paths := target.At("fieldPaths")
			if paths == nil || !mentionsPlacement(paths) {
				continue
			}
			// What an invalid target was meant to select cannot be told.
			if s := newSelector(target.At("select")); s.err != nil || s.selects(r, r.root) {
				return true
			}
		}
	}
	return false
}
