// Package admission does to a new pod's placement what the API server does to it.
// The plugins run in this order:
//
//  1. PodNodeSelector adds the Namespace's node selector.
//  2. DefaultTolerationSeconds adds the two tolerations of 300 seconds.
//  3. PodTolerationRestriction adds the Namespace's default tolerations, and checks
//     the result against its whitelist.
//  4. ExtendedResourceToleration adds a toleration for each extended resource.
//  5. RuntimeClass adds its selector and its tolerations.
//
// Last, the whitelist is checked again, since validation follows all mutation.
package admission

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Request is a new pod, with the objects that bear on it.
type Request struct {
	codec.Placement
	// BestEffort is set if the pod asks for neither CPU nor memory.
	BestEffort bool
	// ExtendedResources are those that the pod requests, if ExtendedResourceToleration is on.
	ExtendedResources []string

	Namespace    *Namespace    // nil if it is not known
	RuntimeClass *RuntimeClass // nil if the pod has none, or it is not known
}

// Admit returns the placement that the Pod has once it is stored, or why it is refused.
func (r Request) Admit() (codec.Placement, error) {
	namespace := cmp.Or(r.Namespace, &Namespace{})
	if namespace.Broken != "" {
		return codec.Placement{}, fmt.Errorf(
			"the Namespace %s has a bad annotation: %s",
			namespace.Name,
			namespace.Broken,
		)
	}

	pod := r.Placement

	var err error
	pod.NodeSelector, err = pod.NodeSelector.Intersect(namespace.Defaults.NodeSelector)
	if err != nil {
		return pod, fmt.Errorf("the node selector of the Namespace %s: %w", namespace.Name, err)
	}

	pod.Tolerations = namespace.withDefaults(match.WithPodDefaults(pod.Tolerations), r.BestEffort)
	if err := namespace.checkAllowed(pod.Tolerations); err != nil {
		return pod, err
	}

	for _, name := range r.ExtendedResources {
		pod.Tolerations = pod.Tolerations.Merge(toleration.List{ForExtendedResource(name)})
	}

	if class := r.RuntimeClass; class != nil && class.Scheduling != nil {
		pod.NodeSelector, err = pod.NodeSelector.Intersect(class.Scheduling.NodeSelector)
		if err != nil {
			return pod, fmt.Errorf("the node selector of the RuntimeClass %s: %w", class.Name, err)
		}
		pod.Tolerations = merge(pod.Tolerations, class.Scheduling.Tolerations)
	}

	return pod, namespace.checkAllowed(pod.Tolerations)
}

// ForExtendedResource returns the toleration that ExtendedResourceToleration gives
// to a pod which requests a resource, such as nvidia.com/gpu.
func ForExtendedResource(name string) corev1.Toleration {
	return corev1.Toleration{Key: name, Operator: toleration.Exists, Effect: toleration.NoSchedule}
}

// AddedSelector returns the labels that admission adds to the pod's node selector.
func (r Request) AddedSelector() nodeselector.Labels {
	var added nodeselector.Labels
	if r.Namespace != nil {
		added = r.Namespace.Defaults.NodeSelector
	}

	if r.RuntimeClass != nil && r.RuntimeClass.Scheduling != nil {
		//nolint:errcheck // Admit refuses the pod for such a conflict, and then nothing is added
		added, _ = added.Intersect(r.RuntimeClass.Scheduling.NodeSelector)
	}

	return added
}

func (n *Namespace) withDefaults(own toleration.List, bestEffort bool) toleration.List {
	extra := n.Defaults.Tolerations
	if n.Restricts && !bestEffort {
		// Only a pod without requests is kept off a node that is short of memory.
		extra = append(slices.Clip(extra), corev1.Toleration{
			Key:      corev1.TaintNodeMemoryPressure,
			Operator: toleration.Exists,
			Effect:   toleration.NoSchedule,
		})
	}

	// Merging with nothing would still drop the entries that others cover.
	if len(extra) == 0 {
		return own
	}

	return merge(own, extra)
}

func (n *Namespace) checkAllowed(all toleration.List) error {
	if len(n.Allowed) == 0 {
		return nil
	}

	allowed := coverSet{}
	for _, t := range n.Allowed {
		allowed.add(t)
	}

	for _, t := range all {
		if !slices.ContainsFunc(allowed.candidates(t), func(other corev1.Toleration) bool { return covers(other, t) }) {
			return fmt.Errorf("the Namespace %s does not allow the toleration %s", n.Name, toleration.From(t))
		}
	}

	return nil
}
