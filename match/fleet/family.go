package fleet

import (
	"strings"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// family is a workload's template, if the cluster has it, with its Pods.
type family struct {
	target   patch.Target
	template *pod
	pods     []*pod
}

// families sorts the cluster's workloads by their controllers, in the order in which they were given.
func (c *Cluster) families() (all []*family) {
	type id struct{ kind, namespace, name, path string }
	byID := map[id]*family{}
	for _, p := range c.held.pods {
		if p.isLeaving {
			continue
		}
		target := p.target
		target.APIVersion = "" // a reference may have another
		if p.ownerKind != "" {
			target = patch.Target{Kind: p.ownerKind, Namespace: target.Namespace, Name: p.ownerName}
		}
		key := id{target.Kind, target.Namespace, target.Name, strings.Join(target.Path, ".")}
		f := byID[key]
		// Manifests for several places may each have a template of one name.
		if f == nil || f.template != nil && !p.isPod() {
			f = &family{target: target}
			byID[key] = f
			all = append(all, f)
		}
		if p.isPod() {
			f.pods = append(f.pods, p)
		} else {
			f.template = p
		}
	}
	return all
}

// mold is what a family's next pod would be made from.
type mold struct {
	*template
	node string // that the pod would name
}

// molds returns the template or, without one, what the Pods show of it.
func (f *family) molds() (all []mold) {
	if f.template != nil {
		return []mold{{f.template.template, f.template.node}}
	}
	if f.isDaemonSet() {
		// Its controller replaces each Pod's required affinity by the name of one node.
		t := *f.pods[0].template
		t.own.NodeAffinity = nil
		return []mold{{template: &t}}
	}
	seen := map[*template]bool{}
	for _, p := range f.pods {
		switch {
		case p.ownerKind == "Node":
			// The kubelet runs a static pod whatever the taints.
			static := *p.template
			static.own.Tolerations = toleration.List{{Operator: toleration.Exists}}
			all = append(all, mold{&static, p.node})
		case !seen[p.template]:
			seen[p.template] = true
			all = append(all, mold{template: p.template})
		}
	}
	return all
}

func (f *family) isDaemonSet() bool { return f.target.Kind == "DaemonSet" }
