package patch

import (
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Read returns the placement that an object's pods get. The object may be unstructured, or
// typed with or without its TypeMeta.
//
// If the object has several pod specs whose placements differ, the error wraps
// [toleration.ErrAmbiguous]. Pick one of them with [Options.Path].
func Read(obj runtime.Object, o *Options) (Placement, error) {
	w, err := readObject(obj, o.orDefaults())
	if err != nil {
		return Placement{}, err
	}

	first := w.Readings[0].InForce()
	for _, r := range w.Readings[1:] {
		other := r.InForce()
		for _, f := range codec.Fields() {
			if !first.Same(f, other) {
				return Placement{}, fmt.Errorf("%w: the placements at %s and %s differ; give a path",
					toleration.ErrAmbiguous, site.Describe(w.Readings[0].Steps), site.Describe(r.Steps))
			}
		}
	}

	return Placement(first), nil
}

// EditObject applies a change in place to each of an object's pod specs, and reports whether
// the object changed. The object may be typed or unstructured. If EditObject returns an
// error, the object is unchanged.
func EditObject(obj runtime.Object, c Change, o *Options) (changed bool, err error) {
	revision, err := reviseObject(obj, c, o.orDefaults())
	if err != nil {
		return false, err
	}

	return store(obj, revision)
}

// layout is where the objects of one kind have their placements.
type layout struct {
	kindName string
	kind     site.Kind // the zero Kind if it is not known, and a path stands in for it
	sites    []site.Site
}

// layoutOf goes by the path in the options, or else by the object's kind.
func layoutOf(obj runtime.Object, o Options) (layout, error) {
	if err := object.Check(obj); err != nil {
		return layout{}, err
	}

	catalog := bridge.Catalog(o.Catalog)
	apiVersion, kindName := object.KindOf(obj, catalog)
	kind, known := catalog.Lookup(apiVersion, kindName)

	if len(o.Path) > 0 {
		return layout{kindName: kindName, kind: kind, sites: []site.Site{kind.SiteAt(site.ParsePath(o.Path))}}, nil
	}
	if !known {
		return layout{}, catalog.Unknown(apiVersion, kindName)
	}

	return layout{kindName: kindName, kind: kind, sites: kind.Sites}, nil
}

// read returns the placements in an object's tree. If there is none, the workload
// comes with an ErrNoMatch.
func (l layout) read(root *tree.Node) (workload.Workload, error) {
	w, fault := workload.Read(manifest.ObjectOf(root), l.kind, l.sites)
	if fault != nil {
		// The tree was made from no text, so the fault's position means nothing.
		return w, fault.Err
	}
	if len(w.Readings) == 0 {
		return w, fmt.Errorf("%w: this %s has no %s", ErrNoMatch, l.kindName, site.Describe(l.sites[0].Path.Names()))
	}

	return w, nil
}

// readObject returns the placements of an object, of which there is at least one.
func readObject(obj runtime.Object, o Options) (workload.Workload, error) {
	l, err := layoutOf(obj, o)
	if err != nil {
		return workload.Workload{}, err
	}

	root, err := object.Tree(obj)
	if err != nil {
		return workload.Workload{}, err
	}

	return l.read(root)
}

// reviseObject works out what a change makes of an object, and leaves the object as it is.
func reviseObject(obj runtime.Object, c Change, o Options) (workload.Revision, error) {
	w, err := readObject(obj, o)
	if err != nil {
		return workload.Revision{}, err
	}

	revision, fault := w.Revise(bridge.Change(c))
	if fault != nil {
		return workload.Revision{}, fault.Err
	}

	return revision, nil
}

// store writes a revision into the object that it was made from.
func store(obj runtime.Object, revision workload.Revision) (changed bool, err error) {
	if !revision.Changed() {
		return false, nil
	}
	if err := object.Store(obj, revision.Next, revision.Fields()); err != nil {
		return false, err
	}

	return true, nil
}
