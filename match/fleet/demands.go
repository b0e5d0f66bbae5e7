package fleet

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// demands is what a pod asks of a node, beside its placement. Replicas share one.
type demands struct {
	needs *room.Needs
	// isRoomJudged is false if the spec could not be read, or is not all that its pods will have.
	isRoomJudged bool
	// unreadable says what is wrong with the spec, if anything is.
	unreadable string

	priority      *int32 // nil until admission has filled it in
	priorityClass string
	neverPreempts bool

	runtimeClass string
	hostNetwork  bool
	isBestEffort bool
	// devices are the extended resources that it requests, such as nvidia.com/gpu.
	devices []string
}

// demandsOf reads a pod, and changes it.
func demandsOf(pod *corev1.Pod) *demands {
	spec := &pod.Spec
	d := &demands{
		isRoomJudged:  true,
		priority:      spec.Priority,
		priorityClass: spec.PriorityClassName,
		neverPreempts: spec.PreemptionPolicy != nil && *spec.PreemptionPolicy == corev1.PreemptNever,
		runtimeClass:  textOf(spec.RuntimeClassName),
		hostNetwork:   spec.HostNetwork,
		isBestEffort:  isBestEffort(spec),
	}

	needs, err := room.NeedsOf(pod)
	if err != nil {
		return d.asUnreadable(err)
	}
	d.needs = needs

	for _, request := range needs.Requests {
		name := string(request.Name)
		if strings.Contains(name, "/") && !strings.Contains(name, corev1.ResourceDefaultNamespacePrefix) {
			d.devices = append(d.devices, name)
		}
	}

	return d
}

// asUnreadable makes d a pod that takes no room, and of whose room nothing is said.
func (d *demands) asUnreadable(err error) *demands {
	d.needs = &room.Needs{}
	d.isRoomJudged = false
	d.unreadable = source.Clip(err.Error())

	return d
}

// isBestEffort reports whether a pod asks for neither CPU nor memory.
func isBestEffort(spec *corev1.PodSpec) bool {
	all := []corev1.ResourceRequirements{*cmp.Or(spec.Resources, &corev1.ResourceRequirements{})}
	for _, container := range slices.Concat(spec.Containers, spec.InitContainers) {
		all = append(all, container.Resources)
	}

	for _, resources := range all {
		for _, amounts := range []corev1.ResourceList{resources.Requests, resources.Limits} {
			if amounts.Cpu().Sign() > 0 || amounts.Memory().Sign() > 0 {
				return false
			}
		}
	}

	return true
}

// demandsExcerpt returns a Pod with only the parts that demandsOf reads. Those are the
// same for all replicas, whereas names, mounts and addresses are not.
func demandsExcerpt(spec, status *tree.Node) *tree.Node {
	excerpt := fieldsOf(spec, "resources", "overhead", "hostNetwork", "topologySpreadConstraints",
		"priority", "priorityClassName", "preemptionPolicy", "runtimeClassName")

	if affinity := spec.At("affinity"); affinity != nil {
		excerpt.Add("affinity", fieldsOf(affinity, codec.PodAffinities()...))
	}
	for _, list := range []string{"containers", "initContainers"} {
		if containers := spec.At(list).Items(); containers != nil {
			excerpt.Add(list, tree.ListOf(containers, func(container *tree.Node) *tree.Node {
				return fieldsOf(container, "name", "resources", "ports", "restartPolicy")
			}))
		}
	}

	pod := tree.NewMap().Add("spec", excerpt)

	// While a Pod is being resized, its status has what it really holds.
	if slices.ContainsFunc(resizeConditions(), func(name string) bool { return condition(status, name) != nil }) {
		pod.Add("status", status)
	}

	return pod
}

func resizeConditions() []string {
	return []string{"PodResizePending", "PodResizeInProgress"}
}

// fieldsOf returns a map with some of the fields of another.
func fieldsOf(n *tree.Node, names ...string) *tree.Node {
	some := tree.NewMap()
	for key, value := range n.Pairs() {
		if slices.Contains(names, key.Text) {
			some.Kids = append(some.Kids, key, value)
		}
	}

	return some
}

// condition returns a condition of an object's status, or nil.
func condition(status *tree.Node, name string) *tree.Node {
	for _, c := range status.At("conditions").Items() {
		if c.TextAt("type") == name {
			return c
		}
	}

	return nil
}
