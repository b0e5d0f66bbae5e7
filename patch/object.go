package patch

import (
	"cmp"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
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

// Options adjust the functions that take an object. A nil *Options means the defaults.
type Options struct {
	// Path leads to the map that holds the fields, as a pod spec does. A step is
	// a key, an index, or "*" for all that a list or a map has. The one step "."
	// is the top level. By default the path is found from the object's kind, or
	// else its Go type.
	Path []string
	// NoLock leaves resourceVersion out of Diff's patch, which may then
	// overwrite a concurrent change.
	NoLock bool
	// Catalog is the kinds that are known. If it is nil, they are the built-in table.
	Catalog *Catalog
}

func (o *Options) locks() bool { return o == nil || !o.NoLock }

// subject is where an object has its placements.
type subject struct {
	name  string // of its kind, which may be unknown
	kind  site.Kind
	sites []site.Site
}

func subjectOf(obj runtime.Object, o *Options) (subject, error) {
	if err := object.Check(obj); err != nil {
		return subject{}, err
	}
	catalog := bridge.Catalog(cmp.Or(o, &Options{}).Catalog)
	apiVersion, name := object.KindOf(obj, catalog)
	kind, known := catalog.Lookup(apiVersion, name)
	switch {
	case o != nil && len(o.Path) > 0:
		return subject{name, kind, []site.Site{kind.SiteAt(site.ParsePath(o.Path))}}, nil
	case !known:
		return subject{}, catalog.Unknown(apiVersion, name)
	}
	return subject{name, kind, kind.Sites}, nil
}

// read returns an object's tree with its placements, of which there is at least one.
func (s subject) read(root *tree.Node) (workload.Workload, error) {
	w, fault := workload.Read(manifest.ObjectOf(root), s.kind, s.sites)
	if fault != nil {
		return w, fault.Err
	}
	if len(w.Readings) == 0 {
		return w, fmt.Errorf("%w: this %s has no %s", ErrNoMatch, s.name, site.Describe(s.sites[0].Path.Names()))
	}
	return w, nil
}

func open(obj runtime.Object, o *Options) (workload.Workload, error) {
	s, err := subjectOf(obj, o)
	if err != nil {
		return workload.Workload{}, err
	}
	root, err := object.Tree(obj)
	if err != nil {
		return workload.Workload{}, err
	}
	return s.read(root)
}

// Read returns the placement of an object: typed, with or without TypeMeta, or
// unstructured. If the object has several that differ, the error wraps
// [toleration.ErrAmbiguous], and Options.Path picks one.
func Read(obj runtime.Object, o *Options) (Placement, error) {
	w, err := open(obj, o)
	if err != nil {
		return Placement{}, err
	}
	first := w.Readings[0].InForce()
	for _, r := range w.Readings[1:] {
		theirs := r.InForce()
		for _, f := range codec.Fields() {
			if !first.Same(f, theirs) {
				return Placement{}, fmt.Errorf("%w: the placements at %s and %s differ; give a path",
					toleration.ErrAmbiguous, site.Describe(w.Readings[0].Steps), site.Describe(r.Steps))
			}
		}
	}
	return Placement(first), nil
}

// EditSpec applies a change in place. On an error the spec is untouched.
func EditSpec(spec *corev1.PodSpec, c Change) (changed bool, err error) {
	if spec == nil {
		return false, errors.New("the pod spec is nil")
	}
	before := sharedPlacement(spec)
	out, err := bridge.Change(c).Apply(before)
	if err != nil {
		return false, fmt.Errorf("spec: %w", err)
	}
	// The change may have put memory of its own into the result.
	after := out.After.Clone()
	for _, f := range out.Assigned {
		if !before.Same(f, after) {
			setField(spec, f, after)
			changed = true
		}
	}
	return changed, nil
}

// setField leaves what has become empty nil.
func setField(spec *corev1.PodSpec, f site.Field, p codec.Placement) {
	if f != site.NodeAffinity && !p.Has(f) {
		p = codec.Placement{}
	}
	switch f {
	case site.Tolerations:
		spec.Tolerations = p.Tolerations
	case site.NodeSelector:
		spec.NodeSelector = p.NodeSelector
	default:
		// A new Affinity, since others may share the old one.
		affinity := *cmp.Or(spec.Affinity, &corev1.Affinity{})
		affinity.NodeAffinity = p.NodeAffinity
		spec.Affinity = &affinity
		if affinity == (corev1.Affinity{}) {
			spec.Affinity = nil
		}
	}
}

// EditObject applies a change in place, at each of the object's placements. On
// an error the object is untouched.
func EditObject(obj runtime.Object, c Change, o *Options) (changed bool, err error) {
	w, err := open(obj, o)
	if err != nil {
		return false, err
	}
	rev, fault := w.Revise(bridge.Change(c))
	if fault != nil {
		return false, fault.Err
	}
	return store(obj, rev)
}

func store(obj runtime.Object, rev workload.Revision) (changed bool, err error) {
	if !rev.Changed() {
		return false, nil
	}
	err = object.Store(obj, rev.Next, rev.Fields())
	return err == nil, err
}
