package fleet

import (
	"fmt"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Content says what to take from a stream. Namespaces and RuntimeClasses are always taken.
type Content int

// The contents.
const (
	Everything    Content = iota
	OnlyNodes             // and pools, but no workloads
	OnlyWorkloads         // and no nodes or pools
)

// Read takes objects from a stream of YAML or JSON, as "kubectl get" prints
// them. JSON may be of any length. The name, such as a file's, comes back as
// [Explanation.Source]. An error in the text is a
// [*toleration.ParseError], and leaves the cluster as it was.
func (c *Cluster) Read(name string, r io.Reader, what Content) (patch.Report, error) {
	in, err := c.newIntake(name, what)
	if err != nil {
		return patch.Report{}, err
	}
	for d := range in.pass.Documents(source.NewStream(r)) {
		for o := range d.Objects() {
			if fault := in.object(o); fault != nil {
				in.pass.Fail(d, o.ID, fault)
				break
			}
		}
	}
	return in.finish(in.pass.Err)
}

// Add takes Nodes, pools, Namespaces, RuntimeClasses, Pods and workloads, or lists
// of them: typed, with or without TypeMeta, or unstructured. It keeps no
// reference to them. An error leaves the cluster as it was. A Cluster is a
// snapshot: a Node that it has already is an error, so make a new one to refresh it.
func (c *Cluster) Add(objects ...runtime.Object) (patch.Report, error) {
	in, err := c.newIntake("", Everything)
	if err != nil {
		return patch.Report{}, err
	}
	for _, obj := range objects {
		if err := in.goObject(obj); err != nil {
			return in.finish(err)
		}
	}
	return in.finish(nil)
}

// intake is one call that fills a cluster.
type intake struct {
	cluster *Cluster
	pass    *workload.Pass
	origin  string
	what    Content
	contents
	key []byte // scratch, for the keys of templates
}

func (c *Cluster) newIntake(origin string, what Content) (*intake, error) {
	pass, err := workload.NewPass(bridge.Scope(c.Scope))
	if err != nil {
		return nil, err
	}
	return &intake{cluster: c, pass: pass, origin: origin, what: what, contents: newContents()}, nil
}

func (in *intake) finish(err error) (patch.Report, error) {
	if err == nil {
		in.cluster.held.take(in.contents)
	}
	return bridge.Report[patch.Report](in.pass.Report()), err
}

func (in *intake) goObject(obj runtime.Object) error {
	if err := object.Check(obj); err != nil {
		return err
	}
	if meta.IsListType(obj) {
		return meta.EachListItem(obj, in.goObject)
	}
	root, err := object.Tree(obj)
	if err != nil {
		return err
	}
	o := manifest.ObjectOf(root)
	o.APIVersion, o.Kind = object.KindOf(obj, in.pass.Catalog)
	if o.Kind == "" {
		return fmt.Errorf("the object %q has no kind", o.Name)
	}
	if fault := in.object(o); fault != nil {
		return fmt.Errorf("%s: %w", workload.TargetOf(o.ID), fault.Err)
	}
	return nil
}

func (in *intake) object(o manifest.Object) *source.Error {
	var d codec.Decoder
	isNode := o.Is("", "Node")
	poolKind := pool.KindOf(o.ID)
	switch {
	case o.Is("", "Namespace"):
		in.namespaces[o.Name] = admission.ReadNamespace(o)
	case o.Is("node.k8s.io", "RuntimeClass"):
		in.classes[o.Name] = admission.ReadRuntimeClass(&d, o)
	case (isNode || poolKind != nil) && in.what == OnlyWorkloads:
	case isNode:
		in.node(&d, o)
	case poolKind != nil:
		for _, p := range poolKind.Read(&d, o) {
			in.checkNew(&d, o, poolPrefix+p.Name)
			in.addPool(&p)
		}
	case in.what != OnlyNodes:
		in.pass.Catalog.Learn(o)
		return in.workload(o)
	}
	// An unknown field may be a newer server's, but the object must be one that a server could have.
	for _, f := range d.Faults {
		if !f.Warning && f.Code != finding.UnknownField {
			return f.AsError()
		}
		if f.Code == finding.Variable {
			in.pass.Note(o.ID, f)
		}
	}
	return nil
}

func (in *intake) checkNew(d *codec.Decoder, o manifest.Object, name string) {
	if name != "" && (in.has(name) || in.cluster.held.has(name)) {
		subject := "it"
		if IsPool(name) {
			subject = name
		}
		d.Note(o.Root, nil, "", "%s is given twice", subject)
	}
}

func (in *intake) node(d *codec.Decoder, o manifest.Object) {
	at := func(steps ...string) (*tree.Node, *field.Path) {
		return d.Follow(o.Root, nil, steps), manifest.FieldPath(steps)
	}
	node := &corev1.Node{}
	node.Name = o.Name
	node.Labels = d.Labels(at("metadata", "labels"))
	cordon, path := at("spec", "unschedulable")
	node.Spec.Unschedulable = d.Expect(cordon, path, tree.Boolean) && cordon.IsTrue()
	taints, path := at("spec", "taints")
	node.Spec.Taints = d.Taints(taints, path)
	d.Invalid(taints, path, toleration.ValidateTaints(node.Spec.Taints, path))
	in.checkNew(d, o, node.Name)
	in.nodes = append(in.nodes, node)
	in.byName[node.Name] = node
}

func (in *intake) workload(o manifest.Object) *source.Error {
	if o.Is("", "Pod") && len(in.pass.Targets)+len(in.pass.ExcludeKinds) > 0 {
		o.Owners = ownersOf(o)
	}
	w, fault := in.pass.Pick(o)
	if fault != nil || len(w.Readings) == 0 {
		return fault
	}
	var why manifest.Faults
	switch {
	case isFinished(o):
		why.Warn(o.Root, nil, finding.Finished, "has finished, and needs no node")
	case w.Fragment:
		why.Warn(o.Root, nil, finding.Fragment, "looks like a kustomize patch, so it is not judged on its own")
	}
	in.pass.PassOver(o.ID, why...)
	for i := 0; i < len(w.Readings) && why == nil; i++ {
		r := &w.Readings[i]
		in.pass.Note(o.ID, doubts(w, r)...)
		in.pods = append(in.pods, in.newPod(w, r))
	}
	return nil
}

// doubts warns where a verdict may not be the cluster's, since the server would
// refuse the workload or has yet to see its values.
func doubts(w workload.Workload, r *workload.Reading) manifest.Faults {
	d := codec.Decoder{Faults: r.Doubts}
	if !w.IsLive() {
		d.Validate(&r.Place, r.Own, codec.EveryFeature())
	}
	// The cluster still takes the workload, so none of them is an error.
	warnings := slices.Clone(d.Faults)
	for i := range warnings {
		warnings[i].Warning = true
	}
	return warnings
}
