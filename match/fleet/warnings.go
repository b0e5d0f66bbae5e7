package fleet

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/match/fleet/internal/room"
)

// warnings names what the cluster lacks for the answer to be whole, and what the change
// does that is not about one workload.
func (f *forecast) warnings(outcomes []*outcome) []string {
	var w warningList
	outcomes = slices.DeleteFunc(slices.Clone(outcomes), func(o *outcome) bool { return !o.isPicked })

	for _, e := range f.change.edits() {
		if !slices.ContainsFunc(f.picked, e.alters) {
			w.add(e.text + " changes no node")
		}
	}

	f.warnOfMissingObjects(&w, outcomes)
	f.warnOfAdmission(&w, outcomes)

	w.addNames("Karpenter drains and replaces the nodes of a pool that changes, so their pods count as evicted",
		f.driftingPools)
	w.addNames(
		"these Pods keep running on a node that they no longer select, but its kubelet fails them when it restarts",
		f.deselected(outcomes),
	)

	if f.change.Drain {
		f.warnOfDrain(&w, outcomes)
	}

	return w
}

type warningList []string

// add keeps the names in a warning from acting on a terminal.
func (w *warningList) add(text string) {
	*w = append(*w, shell.Printable(text))
}

// addNames adds one warning for all of some names, if there are any.
func (w *warningList) addNames(text string, names []string) {
	const most = 5
	if len(names) == 0 {
		return
	}

	sorted := slices.Compact(slices.Sorted(slices.Values(names)))
	w.add(text + ": " + strings.Join(spell.Few(sorted, most), ", "))
}

func (f *forecast) warnOfMissingObjects(w *warningList, outcomes []*outcome) {
	var nodes, daemonSets []string
	for _, o := range outcomes {
		for _, p := range o.pods {
			if p.node != "" && f.nodeOf(p) == room.Nowhere {
				nodes = append(nodes, p.node)
			}
		}
		if o.isDaemonSet() && o.template == nil && f.change.changesLabels() {
			daemonSets = append(daemonSets, o.target.Namespace+"/"+o.target.Name)
		}
	}

	if !slices.ContainsFunc(outcomes, func(o *outcome) bool { return len(o.pods) > 0 }) {
		w.add("there are only templates and no Pods, so no eviction can be named; give the Pods too")
	}
	w.addNames("Pods run on nodes that were not given, and are taken to stay", nodes)
	w.addNames(
		"a Pod does not show its DaemonSet's node affinity, so more may go; give these DaemonSets too",
		daemonSets,
	)
}

func (f *forecast) warnOfAdmission(w *warningList, outcomes []*outcome) {
	var classes, refusals, withDevices []string
	for _, o := range outcomes {
		for _, b := range f.blueprints(o.family) {
			if b.missingClass != "" {
				classes = append(classes, b.missingClass)
			}
			if b.refusal != nil {
				refusals = append(refusals, b.refusal.Error())
			}
		}

		if f.dependsOnDevicePlugin(o.family) {
			withDevices = append(withDevices, o.target.String())
		}
	}

	w.addNames("these RuntimeClasses are missing, so their pods are judged without them", classes)
	w.addNames("some pods would be refused on any node, and are left out", refusals)
	w.addNames(deviceHint+"; these are judged without it", withDevices)
}

// dependsOnDevicePlugin reports whether a template, with no Pod to show what admission
// adds, would get more nodes from ExtendedResourceToleration.
func (f *forecast) dependsOnDevicePlugin(family *family) bool {
	t := family.template
	if t == nil || len(t.demands.devices) == 0 || len(family.allPods()) > 0 {
		return false
	}

	for _, s := range []*state{f.before, f.after} {
		without, _ := s.count(f.admit(t).placement, t.node)
		with, _ := s.count(f.admitWith(t, true).placement, t.node)
		if with > without {
			return true
		}
	}

	return false
}

// deselected names the Pods that stay on a node whose labels no longer suit them.
func (f *forecast) deselected(outcomes []*outcome) []string {
	if !f.change.changesLabels() {
		return nil
	}

	var names []string
	for _, o := range outcomes {
		isEvicted := sets.New(o.evicted...)
		for _, p := range o.touched {
			pod := f.admit(p).prepared()
			node := f.nodeOf(p)

			if !isEvicted.Has(p) && pod.Selects(f.before.nodes[node]) && !pod.Selects(f.after.nodes[node]) {
				names = append(names, p.Namespace+"/"+p.target.Name)
			}
		}
	}

	return names
}

func (f *forecast) warnOfDrain(w *warningList, outcomes []*outcome) {
	var daemonSets []string
	for _, o := range outcomes {
		if o.isDaemonSet() && len(o.touched) > 0 {
			daemonSets = append(daemonSets, o.target.Namespace+"/"+o.target.Name)
		}
	}
	w.addNames("the drain needs --ignore-daemonsets, and leaves the Pods of these", daemonSets)

	if len(f.budgets) == 0 {
		w.add("no PodDisruptionBudget was given, so none is taken to hold up the drain")
	}
}
