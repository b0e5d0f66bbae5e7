package fleet

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// A controller has the objects of a large cluster as Go values. The kinds of which there
// are many are read as they are. Any other, and one about which something must be said,
// is read as a tree, as the objects of a file are.

// typedObject takes an object of a type of k8s.io/api, and reports whether it could.
func (in *intake) typedObject(obj runtime.Object, id manifest.ID) (isTaken bool, err error) {
	var d codec.Decoder

	switch obj := obj.(type) {
	case *corev1.Pod:
		return in.typedPod(obj, id), nil
	case *corev1.Node:
		return in.typedNode(obj, id), nil
	case *corev1.PersistentVolume:
		required := cmp.Or(obj.Spec.NodeAffinity, &corev1.VolumeNodeAffinity{}).Required
		in.putLiveFirst(&d, manifest.Object{ID: id}, isLive(obj), newVolume(id, obj.Labels, required))
	case *corev1.PersistentVolumeClaim:
		in.putLiveFirst(
			&d,
			manifest.Object{ID: id},
			isLive(obj),
			newClaim(id, obj.Spec.VolumeName, obj.Spec.AccessModes),
		)
	default:
		return in.typedController(obj, id)
	}

	return len(d.Faults) == 0, nil
}

func isLive(obj metav1.Object) bool {
	return obj.GetUID() != "" || obj.GetResourceVersion() != ""
}

func (in *intake) typedNode(given *corev1.Node, id manifest.ID) bool {
	if toleration.ValidateTaints(given.Spec.Taints, nil) != nil || in.find(idOf(id)) != nil {
		return false
	}

	n := &node{Node: &corev1.Node{}}
	n.Name = given.Name
	n.Labels = maps.Clone(given.Labels)
	n.Spec.Unschedulable = given.Spec.Unschedulable
	n.Spec.Taints = toleration.Taints(given.Spec.Taints).Clone()
	n.setAllocatable(given.Status.Allocatable)

	in.taken.put(entry{id: idOf(id), object: n})

	return true
}

func (in *intake) typedPod(given *corev1.Pod, id manifest.ID) bool {
	if isOver(given.Status.Phase) {
		return false
	}

	p := in.newTypedPod(id, &given.ObjectMeta, &given.Spec, &given.Status)
	if p == nil {
		return false
	}

	p.Labels = in.pods.copyOfLabels(given.Labels)
	p.readStatus(given.Status.Phase, func(name corev1.PodConditionType) (status, message string) {
		found := typedCondition(&given.Status, name)

		return string(found.Status), found.Message
	})
	in.putTyped(p, given)

	return true
}

func typedCondition(status *corev1.PodStatus, name corev1.PodConditionType) *corev1.PodCondition {
	for i := range status.Conditions {
		if status.Conditions[i].Type == name {
			return &status.Conditions[i]
		}
	}

	return &corev1.PodCondition{}
}

// typedController goes by the names of Go's fields, since importing the packages of the
// workloads would add them to every importer's binary.
func (in *intake) typedController(obj runtime.Object, id manifest.ID) (isTaken bool, err error) {
	value := reflect.ValueOf(obj).Elem()
	kind, _ := in.pass.Catalog.Lookup(id.APIVersion, id.Kind)
	if !kind.Builtin || len(kind.Sites) == 0 || !strings.HasPrefix(value.Type().PkgPath(), "k8s.io/api/") {
		return false, nil
	}

	// The site's path ends in the spec of the template.
	steps := kind.Sites[0].Path.Names()
	template := goField[corev1.PodTemplateSpec](value, steps[:len(steps)-1]...)
	metadata := goField[metav1.ObjectMeta](value, "objectMeta")
	if template == nil {
		return false, nil
	}

	excerpt, err := object.Excerpt(obj, controllerFields(id.Kind))
	if err != nil {
		return false, err
	}

	o := manifest.Object{ID: id, Root: excerpt}
	p := in.newTypedPod(id, metadata, &template.Spec, nil)
	if p == nil || isFinished(o) {
		return false, nil
	}

	p.Labels = in.pods.copyOfLabels(template.Labels)
	p.readController(o, metav1.GetControllerOfNoCopy(metadata) != nil)
	in.putTyped(p, metadata)

	return true, nil
}

// goField follows fields whose Go names are the steps with a capital. It returns nil at a nil pointer.
func goField[T corev1.PodTemplateSpec | metav1.ObjectMeta](value reflect.Value, steps ...string) *T {
	for _, step := range steps {
		value = reflect.Indirect(value.FieldByName(strings.ToUpper(step[:1]) + step[1:]))
		if !value.IsValid() {
			return nil
		}
	}
	found, _ := value.Addr().Interface().(*T)

	return found
}

// newTypedPod returns nil if the object has to be read as a tree.
func (in *intake) newTypedPod(
	id manifest.ID,
	metadata *metav1.ObjectMeta,
	spec *corev1.PodSpec,
	status *corev1.PodStatus,
) *pod {
	if in.hasPaths() || in.pass.Origin != workload.AnyOrigin {
		return nil
	}

	t := in.cluster.shared.templateOf(spec, id.Kind == "Pod" && isLive(metadata), id.Kind == "DaemonSet")
	if t.isInvalid && !isLive(metadata) {
		return nil
	}

	p := &pod{
		template:          t.template,
		target:            patch.Target(workload.TargetOf(id)),
		node:              spec.NodeName,
		isLeaving:         metadata.DeletionTimestamp != nil,
		podVolumes:        typedVolumes(spec),
		unjudged:          typedUnjudgedFields(spec),
		hasOtherScheduler: isOtherScheduler(spec.SchedulerName),
	}
	p.setDemands(id, in.cluster.shared.demandsOf(spec, status))

	if reference := metav1.GetControllerOfNoCopy(metadata); reference != nil {
		p.owner = ownerName{kind: reference.Kind, name: reference.Name}
	} else if metav1.HasAnnotation(*metadata, corev1.MirrorPodAnnotationKey) {
		p.owner = ownerName{kind: "Node", name: spec.NodeName}
	}

	return p
}

func (in *intake) putTyped(p *pod, metadata metav1.Object) {
	o := manifest.Object{ID: manifest.ID{
		APIVersion: p.target.APIVersion, Kind: p.target.Kind, Namespace: p.target.Namespace, Name: p.target.Name,
	}}

	p.isPicked = true
	if in.isScoped() {
		o.Root = tree.NewMap().Add("metadata", tree.NewMap().Add("labels", shape.Labels(metadata.GetLabels())))
		if reference := metav1.GetControllerOfNoCopy(metadata); reference != nil && p.isPod() {
			o.Owners = p.owner.withOuter(reference.APIVersion, o.Namespace)
		}
		p.isPicked = in.pass.TakesIn(o)
	}

	in.pickedBeyondPass += oneIf(p.isPicked)
	in.putWorkload(o, isLive(metadata), storedWorkload{p})
}

func (r *podReader) copyOfLabels(given map[string]string) labels.Set {
	if !maps.Equal(given, r.labels) {
		r.labels = maps.Clone(given)
		r.lastLabels = tree.NewNull() // which no tree of labels equals
	}

	return r.labels
}

// jsonField is a field of a struct, by its index and by its name in JSON.
type jsonField struct {
	index int
	name  string
}

func jsonFieldsOf[T corev1.PodSpec | corev1.VolumeSource]() []jsonField {
	var fields []jsonField
	for i, f := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		fields = append(fields, jsonField{index: i, name: object.JSONName(f)})
	}

	return fields
}

// The importer decides which release of k8s.io/api is linked, and so which fields there are.
var (
	volumeFields   = sync.OnceValue(jsonFieldsOf[corev1.VolumeSource])
	fieldsToReport = sync.OnceValue(func() []jsonField {
		return slices.DeleteFunc(jsonFieldsOf[corev1.PodSpec](), func(f jsonField) bool { return !isReported(f.name) })
	})
)

func typedUnjudgedFields(spec *corev1.PodSpec) []string {
	var names []string
	for _, f := range fieldsToReport() {
		value := reflect.ValueOf(spec).Elem().Field(f.index)
		if !value.IsZero() && (value.Kind() != reflect.Slice || value.Len() > 0) {
			names = appendUnjudged(names, f.name, spec.SchedulerName)
		}
	}

	return names
}

func typedVolumes(spec *corev1.PodSpec) podVolumes {
	var v podVolumes
	for i := range spec.Volumes {
		source := &spec.Volumes[i].VolumeSource

		claimName := ""
		if source.PersistentVolumeClaim != nil {
			claimName = source.PersistentVolumeClaim.ClaimName
		}

		for _, f := range volumeFields() {
			if !reflect.ValueOf(source).Elem().Field(f.index).IsZero() {
				v.add(f.name, claimName)
			}
		}
	}

	return v
}
