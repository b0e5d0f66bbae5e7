package fleet

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/patch"
)

// family is a workload's template, if the cluster has it, with its Pods.
type family struct {
	target   patch.Target
	template *pod
	pods     []*pod
	// isPicked is false for a family of neighbours, which is not reported.
	isPicked bool

	// A Deployment is the parent of its ReplicaSets, and a CronJob of its Jobs.
	parent   *family
	children []*family
}

type familyID struct {
	kind, namespace, name, path string
	isPicked                    bool
}

// families sorts the cluster's workloads by their controllers, in the order in which they were given.
func (c *contents) families() []*family {
	var all []*family
	byID := map[familyID]*family{}

	for _, p := range c.pods {
		if p.isLeaving {
			continue
		}

		target := p.target
		target.APIVersion = "" // a Pod's reference to it may have another
		if p.isPod() && p.owner.kind != "" {
			target = patch.Target{Kind: p.owner.kind, Namespace: target.Namespace, Name: p.owner.name}
		}

		id := familyID{
			kind: target.Kind, namespace: target.Namespace, name: target.Name,
			path: strings.Join(target.Path, "."), isPicked: p.isPicked,
		}
		f := byID[id]

		// Manifests for several places may each have a template of one name.
		isSecondTemplate := f != nil && f.template != nil && !p.isPod()
		if f == nil || isSecondTemplate {
			f = &family{target: target, isPicked: p.isPicked}
			byID[id] = f
			all = append(all, f)
		}

		if p.isPod() {
			f.pods = append(f.pods, p)
		} else {
			f.template = p
		}
	}

	for _, f := range all {
		f.link(byID)
	}

	return all
}

// link finds a family's template among those that are not picked, and its parent.
func (f *family) link(byID map[familyID]*family) {
	id := familyID{kind: f.target.Kind, namespace: f.target.Namespace, name: f.target.Name, isPicked: !f.isPicked}
	if twin := byID[id]; f.template == nil && twin != nil {
		f.template = twin.template
	}

	outer, _ := ownerName{kind: f.target.Kind, name: f.target.Name}.outer()
	if f.template != nil {
		outer = f.template.owner
	}

	id = familyID{kind: outer.kind, namespace: f.target.Namespace, name: outer.name, isPicked: f.isPicked}
	if parent := byID[id]; outer.kind != "" && parent != nil {
		f.parent = parent
		parent.children = append(parent.children, f)
	}
}

func (f *family) isDaemonSet() bool {
	return f.target.Kind == "DaemonSet"
}

// allPods returns the family's Pods with those of its children.
func (f *family) allPods() []*pod {
	pods := f.pods
	for _, child := range f.children {
		pods = append(slices.Clip(pods), child.pods...)
	}

	return pods
}

// blueprint is what a family's next pod would be made from.
type blueprint struct {
	*admitted
	// node is the one that the pod would name, if any.
	node string
}

// blueprints returns each thing that a family's next pod may be made from.
func (c *contents) blueprints(f *family) []blueprint {
	if f.isDaemonSet() {
		return []blueprint{{admitted: c.admit(f.daemonTemplate())}}
	}

	var all []blueprint
	seen := map[*placement]bool{}
	needsTemplate := f.template != nil

	var last *template
	for _, p := range f.allPods() {
		if p.isStatic() {
			all = append(all, c.staticBlueprint(p))
			continue
		}
		if p.template == last && f.target.Kind != "StatefulSet" {
			continue // a replica says no more than the one before it
		}
		last = p.template

		if f.template != nil {
			switch sourceFor(p, f.template) {
			case newTemplate:
				continue
			case sameSpec:
				needsTemplate = false
			}
		}

		if a := c.admit(p); !seen[a.placement] {
			seen[a.placement] = true
			all = append(all, blueprint{admitted: a, node: f.boundTo()})
		}
	}

	if needsTemplate {
		all = slices.Insert(all, 0, blueprint{admitted: c.admit(f.template), node: f.boundTo()})
	}

	return all
}

// boundTo returns the node that the family's template names, if any.
func (f *family) boundTo() string {
	if f.template == nil {
		return ""
	}

	return f.template.node
}

// daemonTemplate returns a DaemonSet's template, or what one of its Pods shows of it.
func (f *family) daemonTemplate() *pod {
	if f.template != nil {
		return f.template
	}

	// Its controller replaces each Pod's required affinity by the name of one node.
	shown := *f.pods[0]
	withoutAffinity := *shown.template
	withoutAffinity.own.NodeAffinity = nil
	shown.template = &withoutAffinity

	return &shown
}

// staticBlueprint is for a pod that the kubelet runs whatever the taints.
func (c *contents) staticBlueprint(p *pod) blueprint {
	own := p.template.own
	own.Tolerations = everyTaint()

	return blueprint{admitted: &admitted{placement: c.placementOf(own)}, node: p.node}
}

// replacement returns the Pod that a family's controller would make in place of one.
func (c *contents) replacement(f *family, p *pod) (*pod, *placement) {
	if f.template == nil || sourceFor(p, f.template) != newTemplate {
		return p, c.admit(p).placement
	}

	// The new Pod keeps the old one's claims, and is taken to get the same from admission.
	next := *p
	next.demands = f.template.demands
	next.Needs = f.template.Needs

	fields := c.admit(f.template).fields()
	fields.Tolerations = slices.Concat(fields.Tolerations, p.template.own.Tolerations)

	return &next, c.placementOf(fields)
}
