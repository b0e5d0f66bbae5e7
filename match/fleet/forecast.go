package fleet

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// forecast is one change, being worked out.
type forecast struct {
	*Cluster
	change        NodeChange
	before, after state
	admissions    map[*template]admitted
}

func (f *forecast) admitted(t *template) admitted {
	a, known := f.admissions[t]
	if !known {
		a = f.admit(t)
		f.admissions[t] = a
	}
	return a
}

func (f *forecast) affected(w *family) Affected {
	a := Affected{Workload: w.target, Evictions: []PodEviction{}, NoController: w.target.Kind == "Pod"}
	molds := w.molds()
	for i, m := range molds {
		theirs := f.eligibility(m)
		if i == 0 || theirs.Before != theirs.After && (a.Before == a.After || compareHarm(theirs, a) < 0) {
			a.Before = theirs.Before
			a.After = theirs.After
			a.PoolsBefore = theirs.PoolsBefore
			a.PoolsAfter = theirs.PoolsAfter
		}
		a.SparedBy = a.SparedBy.Merge(theirs.SparedBy)
	}
	var daemon *corev1.PodSpec
	if w.isDaemonSet() {
		// Its controller goes by the template as it is written, and not as it is admitted.
		p := molds[0].own
		p.Tolerations = molds[0].controllersTolerations()
		daemon = f.specOf(p)
	}
	spared := map[*template]bool{}
	for _, p := range w.pods {
		after, evicted := f.eviction(p, daemon)
		if !evicted {
			continue
		}
		a.Evictions = append(a.Evictions, PodEviction{p.target.Name, p.node, int64(after.Seconds())})
		if !spared[p.template] {
			spared[p.template] = true
			a.SparedBy = a.SparedBy.Merge(f.spare(f.admitted(p.template).spec.Tolerations))
		}
	}
	slices.SortStableFunc(a.Evictions, func(a, b PodEviction) int { return cmp.Compare(a.AfterSeconds, b.AfterSeconds) })
	return a
}

// eligibility returns the counts for one mold, with the tolerations that would keep them up.
func (f *forecast) eligibility(m mold) (a Affected) {
	pod := f.admitted(m.template)
	if pod.refusal != nil {
		return a
	}
	a.Before, a.PoolsBefore = f.before.count(pod.spec, m.node)
	a.After, a.PoolsAfter = f.after.count(pod.spec, m.node)
	if a.After >= a.Before {
		return a
	}
	spare := f.spare(pod.spec.Tolerations)
	spared := *pod.spec
	spared.Tolerations = toleration.List(spared.Tolerations).Merge(spare)
	if then, _ := f.after.count(&spared, m.node); then > a.After {
		a.SparedBy = spare
	}
	return a
}

// eviction reports whether the change has a Pod deleted, or sooner than it would have been.
func (f *forecast) eviction(p *pod, daemon *corev1.PodSpec) (after time.Duration, evicted bool) {
	was := f.before.byName[p.node]
	now := f.after.byName[p.node]
	if was == now || p.node == "" {
		return 0, false
	}
	pod := f.admitted(p.template)
	deletion := func(node *corev1.Node) (time.Duration, bool) {
		if daemon != nil && len(boundReasons(daemon, node, false)) > 0 {
			return 0, true
		}
		e, evicted := match.Evicts(pod.spec.Tolerations, node.Spec.Taints)
		return e.After, evicted
	}
	before, wasEvicted := deletion(was)
	after, evicted = deletion(now)
	return after, pod.refusal == nil && evicted && (!wasEvicted || after < before)
}

// spare returns the tolerations to merge into a list so that the new taints neither block nor evict.
func (f *forecast) spare(have toleration.List) toleration.List {
	spare := match.Suggest(have, f.change.AddTaints)
	for _, taint := range f.change.AddTaints {
		// The first entry that matches decides, so one with seconds must lose them.
		first := slices.IndexFunc(have, func(t corev1.Toleration) bool { return toleration.From(t).Tolerates(taint) })
		if first >= 0 && taint.Effect == toleration.NoExecute && have[first].TolerationSeconds != nil {
			untimed := have[first]
			untimed.TolerationSeconds = nil
			spare = spare.Merge(toleration.List{untimed})
		}
	}
	return spare
}

// blindSpots names what the cluster lacks for the answer to be whole.
func (f *forecast) blindSpots(families []*family) (warnings []string) {
	var pods int
	unseenNodes := map[string]bool{}
	unseenDaemonSets := map[string]bool{}
	for _, w := range families {
		pods += len(w.pods)
		for _, p := range w.pods {
			if p.node != "" && !f.held.has(p.node) {
				unseenNodes[p.node] = true
			}
		}
		if w.isDaemonSet() && w.template == nil && len(f.change.SetLabels)+len(f.change.RemoveLabels) > 0 {
			unseenDaemonSets[w.target.Namespace+"/"+w.target.Name] = true
		}
	}
	missingClasses := map[string]bool{}
	refused := map[string]bool{}
	for _, a := range f.admissions {
		if a.missingClass != "" {
			missingClasses[a.missingClass] = true
		}
		if a.refusal != nil {
			refused[a.refusal.Error()] = true
		}
	}
	if pods == 0 {
		warnings = append(warnings, "there are only templates and no Pods, so no eviction can be named; give the Pods too")
	}
	warn := func(names map[string]bool, text string) {
		const most = 5
		sorted := spell.Few(slices.Sorted(maps.Keys(names)), most)
		if len(sorted) > 0 {
			warnings = append(warnings, text+": "+strings.Join(sorted, ", "))
		}
	}
	warn(unseenNodes, "Pods run on nodes that were not given, and are taken to stay")
	warn(unseenDaemonSets, "a Pod does not show its DaemonSet's node affinity, so more may go; give these DaemonSets too")
	warn(missingClasses, "these RuntimeClasses are missing, so their pods are judged without them")
	warn(refused, "some pods would be refused on any node, and are left out")
	return warnings
}
