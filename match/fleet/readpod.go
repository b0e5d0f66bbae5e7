package fleet

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/patch"
)

// podReader lets the Pods of one call share what they have in common. kubectl lists a
// controller's Pods one after another, and comparing with the last costs less than decoding.
type podReader struct {
	lastSpec     *tree.Node // of the last live Pod that was read without a fault
	lastTemplate *template

	lastLabels   *tree.Node
	labels       labels.Set
	lastExcerpt  *tree.Node
	lastDemands  *demands
	demandsByKey map[[sha256.Size]byte]*demands
}

func (in *intake) readWorkload(o manifest.Object) *source.Error {
	if reference := controllerOf(o); reference != nil && in.isScoped() && o.Is("", "Pod") {
		o.Owners = ownerOf(o, nil).withOuter(reference.TextAt("apiVersion"), o.Namespace)
	}

	w, isPicked, fault := in.readPlacements(o)
	if fault != nil || len(w.Readings) == 0 {
		return fault
	}

	if why := whyNoNode(w); why != nil {
		if isPicked {
			in.pass.PassOver(o.ID, why...)
		}

		return nil
	}

	var pods storedWorkload
	for i := range w.Readings {
		p := in.newPod(w, &w.Readings[i])
		p.isPicked = isPicked
		pods = append(pods, p)

		if isPicked {
			in.pass.Note(o.ID, doubts(w, &w.Readings[i])...)
		}
	}
	in.putWorkload(o, o.IsLive(), pods)

	return nil
}

// isScoped reports whether the scope leaves any workload out.
func (in *intake) isScoped() bool {
	return len(in.pass.Targets)+len(in.pass.ExcludeKinds) > 0
}

// hasPaths reports whether any target says itself where a placement is.
func (in *intake) hasPaths() bool {
	return slices.ContainsFunc(in.pass.Targets, func(t workload.Target) bool { return len(t.Path) > 0 })
}

// readPlacements reads the places that the scope picks. If it picks none, a built-in
// workload is read all the same, since it takes room or says how its Pods are made again.
func (in *intake) readPlacements(o manifest.Object) (w workload.Workload, isPicked bool, fault *source.Error) {
	if w, isPicked, isReplica := in.readReplica(o); isReplica {
		return w, isPicked, nil
	}

	w, fault = in.pass.Pick(o)
	isPicked = len(w.Readings) > 0

	if kind, _ := in.pass.Catalog.Lookup(o.APIVersion, o.Kind); !isPicked && fault == nil && kind.Builtin {
		var unreadable *source.Error
		w, unreadable = workload.Read(o, kind, kind.Sites)
		if unreadable != nil {
			in.passOver(o, "is not picked, and cannot be read, so the room that it takes is not counted")
			return workload.Workload{}, false, nil
		}
	}

	return w, isPicked, fault
}

// readReplica reads a live Pod whose placement is that of the Pod before it.
func (in *intake) readReplica(o manifest.Object) (w workload.Workload, isPicked, isReplica bool) {
	if in.hasPaths() || !o.Is("", "Pod") || !o.IsLive() || !in.pods.isLikeLast(o.Root.At("spec")) {
		return w, false, false
	}

	// isLikeLast has found a map where the spec belongs, so the way to it has no fault.
	_, places := in.pass.Places(o, new(manifest.Faults))

	at := site.Place{Steps: []string{"spec"}, Node: o.Root.At("spec")}
	w = workload.Workload{Object: o, Known: site.Kind{Builtin: true}}
	w.Readings = []workload.Reading{{Place: at, Own: in.pods.lastTemplate.own}}

	return w, len(places) > 0, true
}

func (r *podReader) isLikeLast(spec *tree.Node) bool {
	if r.lastSpec == nil || !spec.Is(tree.Map) {
		return false
	}

	return tree.Equal(spec.At("tolerations"), r.lastSpec.At("tolerations")) &&
		tree.Equal(spec.At("nodeSelector"), r.lastSpec.At("nodeSelector")) &&
		tree.Equal(spec.At("affinity"), r.lastSpec.At("affinity"))
}

// whyNoNode says why a workload is not judged, if it is not.
func whyNoNode(w workload.Workload) manifest.Faults {
	var why manifest.Faults
	switch {
	case isFinished(w.Object):
		why.Warn(w.Root, nil, finding.Finished, "has finished, and needs no node")
	case w.Fragment && !w.IsLive():
		why.Warn(w.Root, nil, finding.Fragment, "looks like a kustomize patch, so it is not judged on its own")
	}

	return why
}

// isFinished reports whether an object will never need a node again.
func isFinished(o manifest.Object) bool {
	status := o.Root.At("status")
	if o.Is("", "Pod") {
		return isOver(corev1.PodPhase(status.TextAt("phase")))
	}

	holds := func(name string) bool { return condition(status, name).TextAt("status") == "True" }

	return o.Kind == "Job" && (holds("Complete") || holds("Failed"))
}

func isOver(phase corev1.PodPhase) bool {
	return phase == corev1.PodSucceeded || phase == corev1.PodFailed
}

// doubts warns where a verdict may not be the cluster's, since the server would refuse
// the workload or has yet to see its values. The workload is still judged.
func doubts(w workload.Workload, r *workload.Reading) manifest.Faults {
	d := codec.Decoder{Faults: slices.Clone(r.Doubts)}
	if !w.IsLive() {
		d.Validate(&r.Place, r.Own, codec.EveryFeature())
	}

	for i := range d.Faults {
		d.Faults[i].Warning = true
	}

	return d.Faults
}

// putWorkload counts an object once, however often it is given. Two manifests of one
// name may be meant for different places, so only a bound Pod or a live object is known by it.
func (in *intake) putWorkload(o manifest.Object, isLive bool, pods storedWorkload) {
	id := idOf(o.ID)
	first := pods[0]

	isKnownByName := isLive || first.isPod() && first.node != ""
	if !isKnownByName || id.name == "" {
		in.taken.put(entry{id: id, object: pods, isTwin: !in.replaces})
		return
	}

	old, isRepeated := in.find(id).(storedWorkload)
	if isRepeated && old[0].isPicked && first.isPicked {
		in.pickedBeyondPass--
	}
	if isRepeated && old[0].node != first.node {
		in.pass.Note(o.ID, manifest.Fault{
			Node: o.Root, Code: finding.NotTaken, Warning: true,
			Message: "is given twice, on different nodes; only the later one counts",
		})
	}

	if !isRepeated || first.isPicked || !old[0].isPicked {
		in.taken.put(entry{id: id, object: pods})
	}
}

func (in *intake) newPod(w workload.Workload, r *workload.Reading) *pod {
	metadata := w.Root.At("metadata")
	p := &pod{
		template:  in.pods.templateOf(w, r),
		target:    patch.Target(workload.TargetOf(w.ID)),
		origin:    in.origin,
		node:      strings.Clone(r.Node.TextAt("nodeName")),
		owner:     ownerOf(w.Object, r.Node),
		isLeaving: metadata.TextAt("deletionTimestamp") != "",
	}

	isOnlyPlace := len(w.Readings) == 1 && (w.Known.Builtin || len(w.Known.Sites) > 0)
	if !isOnlyPlace || in.hasPathFor(w.Object) {
		p.target.Path = site.Spell(r.Steps)
	}

	var status *tree.Node
	if p.isPod() {
		status = w.Root.At("status")
		p.readStatus(corev1.PodPhase(status.TextAt("phase")), func(name corev1.PodConditionType) (string, string) {
			found := condition(status, string(name))

			return found.TextAt("status"), found.TextAt("message")
		})
	}

	p.setDemands(w.ID, in.pods.demandsOf(demandsExcerpt(r.Node, status)))
	if isPodSpec(w, r) {
		p.readSpec(r)
		p.Labels = in.pods.labelsOf(w.Root.At(r.Steps[:len(r.Steps)-1]...))
	} else {
		p.readOperatorsSettings(r)
	}

	if !p.isPod() {
		p.readController(w.Object, controllerOf(w.Object) != nil)
	}

	return p
}

// hasPathFor reports whether a target's path, and not the catalog, led to an object's placement.
func (in *intake) hasPathFor(o manifest.Object) bool {
	return in.pass.TakesIn(o) && !in.pass.LeavesToCatalog(o)
}

// isPodSpec tells a whole pod spec from the few settings of one that an operator takes.
func isPodSpec(w workload.Workload, r *workload.Reading) bool {
	last := len(r.Steps) - 1
	if last < 0 || r.Steps[last] != "spec" {
		return false
	}

	return w.Known.Builtin || last > 0 && r.Node.At("containers").Is(tree.List)
}

func (p *pod) readSpec(r *workload.Reading) {
	p.podVolumes = readVolumes(r.Node)
	p.unjudged = unjudgedFields(r.Node)
	p.hasOtherScheduler = isOtherScheduler(r.Node.TextAt("schedulerName"))
}

// readOperatorsSettings is for a place from which an operator builds the pod, in a way that is not known.
func (p *pod) readOperatorsSettings(r *workload.Reading) {
	partial := *p.demands
	partial.needs = &room.Needs{}
	partial.isRoomJudged = false
	partial.unreadable = ""
	p.demands = &partial
	p.Needs = partial.needs

	affinity := cmp.Or(r.Source(site.NodeAffinity), &r.Place).Node.At("affinity")
	for _, rule := range []struct {
		name string
		node *tree.Node
	}{
		{name: room.PodAffinity, node: affinity.At("podAffinity")},
		{name: room.PodAntiAffinity, node: affinity.At("podAntiAffinity")},
		{name: room.TopologySpread, node: r.Node.At("topologySpreadConstraints")},
	} {
		if !rule.node.IsEmpty() {
			p.unjudged = append(p.unjudged, rule.name)
		}
	}
}

func (r *podReader) templateOf(w workload.Workload, reading *workload.Reading) *template {
	isLive := w.Kind == "Pod" && w.IsLive()
	if isLive && r.isLikeLast(reading.Node) {
		return r.lastTemplate
	}

	t := &template{own: reading.InForce(), isLive: isLive, isDaemonSet: w.Kind == "DaemonSet"}
	t.selectorPaths = reading.LabelHolders()
	if isLive && len(reading.Doubts) == 0 {
		r.lastSpec = reading.Node
		r.lastTemplate = t
	}

	return t
}

// labelsOf returns the labels of a Pod, or of a pod template.
func (r *podReader) labelsOf(holder *tree.Node) labels.Set {
	given := holder.At("metadata", "labels")
	if !tree.Equal(given, r.lastLabels) {
		r.lastLabels = given
		r.labels = manifest.Object{Root: holder}.Strings("metadata", "labels")
	}

	return r.labels
}

func (r *podReader) demandsOf(excerpt *tree.Node) *demands {
	if tree.Equal(excerpt, r.lastExcerpt) {
		return r.lastDemands
	}

	text := []byte(excerpt.JSON())
	key := sha256.Sum256(text)

	found := r.demandsByKey[key]
	if found == nil {
		var pod corev1.Pod
		err := json.Unmarshal(text, &pod)

		// What could be decoded still serves for admission.
		found = demandsOf(&pod)
		if err != nil {
			found = found.asUnreadable(err)
		}

		if r.demandsByKey == nil {
			r.demandsByKey = map[[sha256.Size]byte]*demands{}
		}
		r.demandsByKey[key] = found
	}

	r.lastExcerpt = excerpt
	r.lastDemands = found

	return found
}

// ownerOf returns an object's controller, or the zero value.
func ownerOf(o manifest.Object, spec *tree.Node) ownerName {
	if reference := controllerOf(o); reference != nil {
		return ownerName{kind: strings.Clone(reference.TextAt("kind")), name: strings.Clone(reference.TextAt("name"))}
	}

	if o.Root.At("metadata", "annotations", corev1.MirrorPodAnnotationKey) != nil {
		return ownerName{kind: "Node", name: strings.Clone(spec.TextAt("nodeName"))}
	}

	return ownerName{}
}

func controllerOf(o manifest.Object) *tree.Node {
	for _, reference := range o.Root.At("metadata", "ownerReferences").Items() {
		if reference.At("controller").IsTrue() {
			return reference
		}
	}

	return nil
}
