package fleet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/finding"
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

// Content says what to take from a stream. Namespaces, RuntimeClasses,
// PersistentVolumes, their claims and PodDisruptionBudgets are always taken.
type Content int

// The contents.
const (
	Everything    Content = iota
	OnlyNodes             // and pools, but no workloads
	OnlyWorkloads         // and no nodes or pools
)

// Read takes objects from a stream of YAML or JSON, as "kubectl get" prints them.
// JSON may be of any length. The name, such as a file's, comes back as
// [Explanation.Source]. The report's PassedOver names what was not taken.
//
// An error in the text is a [*toleration.ParseError], and leaves the cluster as it
// was. It wraps [ErrIncomplete] if the text is not all that was asked of the server.
func (c *Cluster) Read(name string, r io.Reader, what Content) (patch.Report, error) {
	return c.fill(intake{origin: name, what: what}, func(in *intake) error { return in.stream(source.NewStream(r)) })
}

// Add takes Nodes, pools, Pods, workloads and the other objects that [Content] names,
// or lists of them. They may be typed, with or without TypeMeta, or unstructured. It
// keeps no reference to them. An error leaves the cluster as it was.
//
// A Node or a pool that the cluster has already is an error. A Pod that it has
// already counts once. To keep a cluster up to date, use [Cluster.Set].
func (c *Cluster) Add(objects ...runtime.Object) (patch.Report, error) {
	return c.fill(intake{what: Everything}, func(in *intake) error { return in.goObjects(objects) })
}

// intake is one call that fills a cluster. It holds what it takes until it has
// succeeded.
type intake struct {
	cluster *Cluster
	pass    *workload.Pass
	origin  string
	what    Content
	// replaces is set if an object takes the place of the one of its name, whatever that is.
	replaces bool

	taken store
	// sawKind is set once the input has shown that it is made of Kubernetes objects.
	sawKind bool
	// pickedBeyondPass corrects the count of the pass, which sees no typed object, and counts one that is repeated.
	pickedBeyondPass int

	pods podReader
}

// fill runs one intake, and gives the cluster what it has taken unless it fails.
func (c *Cluster) fill(in intake, take func(*intake) error) (patch.Report, error) {
	c.writing.Lock()
	defer c.writing.Unlock()

	pass, err := workload.NewPass(bridge.Scope(c.Scope))
	if err != nil {
		return patch.Report{}, err
	}
	in.cluster = c
	in.pass = pass

	err = take(&in)
	if err == nil {
		c.commit(in.taken)
	}

	report := pass.Report()
	report.Picked += in.pickedBeyondPass

	return bridge.Report[patch.Report](report), err
}

func (c *Cluster) commit(taken store) {
	c.reading.Lock()
	defer c.reading.Unlock()

	// A whole cluster often comes in one call, whose store then serves as it is.
	hasDeletions := slices.ContainsFunc(taken.entries, func(e entry) bool { return e.object == nil })
	if len(c.store.entries) == 0 && !hasDeletions {
		c.store = taken
		return
	}

	c.store.take(taken)
}

// find returns the object of a name that this call, or an earlier one, has taken.
func (in *intake) find(id objectID) stored {
	if found, hasEntry := in.taken.find(id); hasEntry {
		return found
	}
	found, _ := in.cluster.store.find(id)

	return found
}

func (in *intake) stream(stream *source.Stream) error {
	start := stream.Piece

	for d := range in.pass.Documents(stream) {
		if fault := in.document(d); fault != nil {
			in.pass.Fail(d, fault.id, fault.err)
		}
	}
	if in.pass.Err == nil && in.isEmpty() {
		in.pass.Fail(manifest.Empty(start), manifest.ID{}, errNoObject())
	}

	var cut *toleration.ParseError
	if errors.As(in.pass.Err, &cut) && errors.Is(cut, io.ErrUnexpectedEOF) {
		cut.Err = fmt.Errorf("%w: %w", ErrIncomplete, cut.Err)
	}

	return in.pass.Err
}

// objectFault is an error about one object of a document.
type objectFault struct {
	id  manifest.ID
	err *source.Error
}

func (in *intake) document(d *manifest.Document) *objectFault {
	if list := d.EndedList(); list != nil {
		in.sawKind = true
		if err := checkWhole(list); err != nil {
			return &objectFault{err: &source.Error{At: d.Root.Start, Err: err}}
		}
	}

	for o := range d.Objects() {
		if err := in.object(o); err != nil {
			return &objectFault{id: o.ID, err: err}
		}
	}

	return nil
}

func (in *intake) goObjects(objects []runtime.Object) error {
	in.taken.entries = make([]entry, 0, len(objects))
	for _, obj := range objects {
		if err := in.goObject(obj); err != nil {
			return err
		}
	}

	return nil
}

func (in *intake) goObject(obj runtime.Object) error {
	if err := object.Check(obj); err != nil {
		return err
	}
	if meta.IsListType(obj) {
		return meta.EachListItem(obj, in.goObject)
	}

	var id manifest.ID
	id.APIVersion, id.Kind = object.KindOf(obj, in.pass.Catalog)
	if named, hasMetadata := obj.(metav1.Object); hasMetadata {
		id.Namespace, id.Name = named.GetNamespace(), named.GetName()
	}
	if id.Kind == "" {
		return errNoKind(id)
	}

	if in.replaces {
		if err := in.vacate(id); err != nil {
			return err
		}
	}
	if isTaken, err := in.typedObject(obj, id); isTaken || err != nil {
		return err
	}

	root, err := object.Tree(obj)
	if err != nil {
		return err
	}

	o := manifest.ObjectOf(root)
	o.APIVersion, o.Kind = id.APIVersion, id.Kind
	if fault := in.object(o); fault != nil {
		return fmt.Errorf("%s: %w", workload.TargetOf(o.ID), fault.Err)
	}

	return nil
}

func (in *intake) object(o manifest.Object) *source.Error {
	if o.Kind != "" {
		in.sawKind = true
	}

	var d codec.Decoder
	switch {
	case o.Is("", "Status"):
		return errStatus(o)
	case in.readSupport(&d, o):
	case o.Is("", "Node"):
		in.readNode(&d, o)
	case pool.KindOf(o.ID) != nil:
		in.readPools(&d, o)
	case in.what == OnlyNodes:
		in.passOver(o, "is not a Node, nor a pool of a known kind, so it is ignored")
	case mayMakeNodes(o.ID):
		in.passOver(o, "is not of an API version or a kind of pool that is known, so its nodes are not counted")
	default:
		in.pass.Catalog.Learn(o)
		return in.readWorkload(o)
	}

	return in.firstError(o, d.Faults)
}

// firstError refuses an object that no server could have. An unknown field is let by,
// since it may be a newer server's.
func (in *intake) firstError(o manifest.Object, faults manifest.Faults) *source.Error {
	for _, f := range faults {
		if !f.Warning && f.Code != finding.UnknownField {
			return f.AsError()
		}
		if f.Code == finding.Variable {
			in.pass.Note(o.ID, f)
		}
	}

	return nil
}

func (in *intake) passOver(o manifest.Object, why string) {
	in.pass.PassOver(o.ID, manifest.Fault{Node: o.Root, Code: finding.NotTaken, Message: why, Warning: true})
}

// decode reads a part of an object into its Go type.
func decode[T any](n *tree.Node) (T, error) {
	var value T
	if n.IsNull() {
		return value, nil
	}
	err := json.Unmarshal([]byte(n.JSON()), &value)

	return value, err
}
