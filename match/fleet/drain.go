package fleet

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
)

// budget is a PodDisruptionBudget. It holds up a drain, though not a taint.
type budget struct {
	namespace, name string
	selector        labels.Selector
	spec            budgetSpec
	status          budgetStatus
}

// The policy API's own types would add their package to every importer's binary.
type (
	budgetSpec struct {
		Selector                   *metav1.LabelSelector
		MinAvailable               *intstr.IntOrString
		MaxUnavailable             *intstr.IntOrString
		UnhealthyPodEvictionPolicy string
	}
	budgetStatus struct {
		DisruptionsAllowed, ExpectedPods *int32 // nil in a manifest
		CurrentHealthy, DesiredHealthy   int32
	}
)

func (b *budget) addTo(c *contents) {
	c.budgets[b.namespace] = append(c.budgets[b.namespace], b)
}

func readBudget(o manifest.Object) (stored, error) {
	spec, specErr := decode[budgetSpec](o.Root.At("spec"))
	status, statusErr := decode[budgetStatus](o.Root.At("status"))
	selector, selectorErr := metav1.LabelSelectorAsSelector(spec.Selector)

	b := &budget{namespace: namespaceOf(o.ID), name: o.Name, selector: selector, spec: spec, status: status}

	return b, cmp.Or(specErr, statusErr, selectorErr)
}

// allowsNone reports whether the budget lets none of its healthy Pods go.
func (c *contents) allowsNone(b *budget) bool {
	// A status that expects no Pod, though one is selected, has not been worked out yet.
	isStale := b.status.ExpectedPods != nil && *b.status.ExpectedPods == 0
	if b.status.DisruptionsAllowed != nil && (!isStale || *b.status.DisruptionsAllowed > 0) {
		return *b.status.DisruptionsAllowed <= 0
	}

	// Without a status, take all of its Pods for healthy.
	pods := 0
	for _, p := range c.pods {
		if p.isPod() && !p.isLeaving && p.Namespace == b.namespace && b.selector.Matches(p.Labels) {
			pods++
		}
	}

	// Percentages round up. A value that is not set gives an error, and then the other one counts.
	if most, err := intstr.GetScaledValueFromIntOrPercent(b.spec.MaxUnavailable, pods, true); err == nil {
		return most == 0
	}
	least, err := intstr.GetScaledValueFromIntOrPercent(b.spec.MinAvailable, pods, true)

	return err == nil && least >= pods
}

// letsUnreadyGo reports whether a Pod that is not ready may be evicted, though no healthy one may.
func (b *budget) letsUnreadyGo() bool {
	isMet := b.status.DesiredHealthy > 0 && b.status.CurrentHealthy >= b.status.DesiredHealthy

	return isMet || b.spec.UnhealthyPodEvictionPolicy == "AlwaysAllow"
}

// findDrainBlockers notes what would stop "kubectl drain".
func (f *forecast) findDrainBlockers(outcomes []*outcome) {
	allowsNone := map[*budget]bool{}

	for _, o := range outcomes {
		var blockers []string
		for _, p := range o.evicted {
			if p.isDaemon() || p.isStatic() {
				continue
			}

			if p.owner.kind == "" {
				blockers = append(blockers, "It has no controller, so the drain stops unless it has --force.")
			}
			if p.hasLocalData {
				blockers = append(blockers,
					"It has local data in an emptyDir, so the drain stops unless it has --delete-emptydir-data.")
			}
			if why := f.heldByBudget(p, allowsNone); why != "" {
				blockers = append(blockers, why)
			}
		}

		for _, why := range distinct(blockers) {
			o.note(finding.BlocksDrain, "%s", why)
		}
	}
}

// heldByBudget says why the server would refuse to evict a Pod, or returns "".
func (f *forecast) heldByBudget(p *pod, allowsNone map[*budget]bool) string {
	if p.isStarting {
		return "" // the server does not ask the budgets about a Pod that has not started
	}

	var selecting []*budget
	for _, b := range f.budgets[p.Namespace] {
		if b.selector.Matches(p.Labels) {
			selecting = append(selecting, b)
		}
	}

	if len(selecting) == 0 {
		return ""
	}
	if len(selecting) > 1 {
		return fmt.Sprintf("The budgets %s and %s both select it, so the server refuses to evict it.",
			selecting[0].name, selecting[1].name)
	}

	b := selecting[0]
	if _, isKnown := allowsNone[b]; !isKnown {
		allowsNone[b] = f.allowsNone(b)
	}
	if !allowsNone[b] || p.isUnready && b.letsUnreadyGo() {
		return ""
	}

	return fmt.Sprintf("The budget %s allows no disruption, so the drain waits for ever.", b.name)
}

// distinct returns each of some names once, in the order in which they first come.
func distinct(names []string) []string {
	var once []string
	seen := sets.New[string]()
	for _, name := range names {
		if !seen.Has(name) {
			seen.Insert(name)
			once = append(once, name)
		}
	}

	return once
}
