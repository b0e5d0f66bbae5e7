package fleet

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/internal/kube/admission"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// These objects are neither nodes nor workloads, but bear on where pods go.

// readSupport takes such an object, and reports whether it was one.
func (in *intake) readSupport(d *codec.Decoder, o manifest.Object) bool {
	switch {
	case o.Is("", "Namespace"):
		in.putNamespace(d, o)
	case o.Is("node.k8s.io", "RuntimeClass"):
		in.putOnce(d, o, runtimeClass{admission.ReadRuntimeClass(d, o)})
	case o.Is("", "PersistentVolume"):
		in.putIfRead(d, o, readVolume)
	case o.Is("", "PersistentVolumeClaim"):
		in.putIfRead(d, o, readClaim)
	case o.Is("policy", "PodDisruptionBudget"):
		in.putIfRead(d, o, readBudget)
	default:
		return false
	}

	return true
}

// putOnce takes an object. It may be given again, as when one file has both the nodes
// and the workloads, but not with other contents.
func (in *intake) putOnce(d *codec.Decoder, o manifest.Object, object stored) {
	if old := in.find(idOf(o.ID)); old != nil && !reflect.DeepEqual(old, object) {
		d.Note(o.Root, nil, "", "it is given twice, and the two differ")
		return
	}
	in.taken.put(entry{id: idOf(o.ID), object: object})
}

// putIfRead is for the kinds that a repository's manifests have too, where they may
// hold variables, and differ from one overlay to the next. A live object wins over those.
func (in *intake) putIfRead(d *codec.Decoder, o manifest.Object, read func(manifest.Object) (stored, error)) {
	object, err := read(o)
	if err != nil {
		in.passOver(o, "cannot be read, so it is ignored: "+err.Error())
		return
	}

	in.putLiveFirst(d, o, o.IsLive(), object)
}

func (in *intake) putLiveFirst(d *codec.Decoder, o manifest.Object, isLive bool, object stored) {
	old := in.find(idOf(o.ID))
	_, oldIsManifest := old.(fromManifest)

	switch {
	case !isLive && old == nil:
		in.taken.put(entry{id: idOf(o.ID), object: fromManifest{object}})
	case isLive && oldIsManifest:
		in.taken.put(entry{id: idOf(o.ID), object: object})
	case isLive:
		in.putOnce(d, o, object)
	}
}

// fromManifest marks an object that no server has stored.
type fromManifest struct{ stored }

type runtimeClass struct{ *admission.RuntimeClass }

func (r runtimeClass) addTo(c *contents) {
	c.classes[r.Name] = r.RuntimeClass
}

type namespace struct {
	*admission.Namespace
	// labels are what a pod affinity selects it by. They are nil if they are not known.
	labels labels.Set
}

func (n *namespace) addTo(c *contents) {
	c.namespaces[n.Name] = n
}

func (in *intake) putNamespace(d *codec.Decoder, o manifest.Object) {
	n := &namespace{Namespace: admission.ReadNamespace(o), labels: o.Strings("metadata", "labels")}
	n.labels[corev1.LabelMetadataName] = o.Name

	// Two manifests of one Namespace often differ in labels that no pod goes by.
	if old, isRepeated := in.find(idOf(o.ID)).(*namespace); isRepeated && !maps.Equal(old.labels, n.labels) {
		n.labels = nil
		in.taken.put(entry{id: idOf(o.ID), object: &namespace{Namespace: old.Namespace}})
	}

	in.putOnce(d, o, n)
}

// volume is a PersistentVolume.
type volume struct {
	name  string
	reach *room.Volume // nil if every node can reach it
}

func (v *volume) addTo(c *contents) {
	c.volumes[v.name] = v.reach
}

func readVolume(o manifest.Object) (stored, error) {
	required, err := decode[*corev1.NodeSelector](o.Root.At("spec", "nodeAffinity", "required"))

	return newVolume(o.ID, o.Strings("metadata", "labels"), required), err
}

func newVolume(id manifest.ID, labels map[string]string, required *corev1.NodeSelector) *volume {
	return &volume{name: id.Name, reach: room.NewVolume(labels, required)}
}

// claim is a PersistentVolumeClaim.
type claim struct {
	namespacedName
	volume string // empty until it is bound
	// isForOnePod is set if its access mode is ReadWriteOncePod.
	isForOnePod bool
}

func (cl *claim) addTo(c *contents) {
	c.claims[cl.namespacedName] = cl
}

func readClaim(o manifest.Object) (stored, error) {
	modes, err := decode[[]corev1.PersistentVolumeAccessMode](o.Root.At("spec", "accessModes"))

	return newClaim(o.ID, strings.Clone(o.Root.TextAt("spec", "volumeName")), modes), err
}

func newClaim(id manifest.ID, volume string, modes []corev1.PersistentVolumeAccessMode) *claim {
	return &claim{
		namespacedName: namespacedName{namespace: namespaceOf(id), name: id.Name},
		volume:         volume,
		isForOnePod:    slices.Contains(modes, corev1.ReadWriteOncePod),
	}
}

// namespaceOf is "default" for an object that names none.
func namespaceOf(id manifest.ID) string {
	return cmp.Or(id.Namespace, metav1.NamespaceDefault)
}

// volumesOf returns the volumes that tie a pod to some nodes, and names what it cannot tell.
func (c *contents) volumesOf(p *pod) (volumes []*room.Volume, notConsidered []string) {
	for _, name := range p.claims {
		bound := c.claims[namespacedName{namespace: p.Namespace, name: name}]
		if bound == nil {
			notConsidered = append(notConsidered, "volumes (a claim was not given)")
			continue
		}

		reach, isGiven := c.volumes[bound.volume]
		switch {
		case bound.volume == "":
			notConsidered = append(notConsidered, unboundClaims)
		case !isGiven:
			notConsidered = append(notConsidered, "volumes (a claim's PersistentVolume was not given)")
		case reach != nil:
			volumes = append(volumes, reach)
		}

		// A pod that replaces another takes its claim over.
		if bound.isForOnePod && p.node == "" {
			notConsidered = append(notConsidered, "volumes (another pod may hold a ReadWriteOncePod claim)")
		}
	}

	return volumes, notConsidered
}

const unboundClaims = "volumes (a claim is not bound yet)"
