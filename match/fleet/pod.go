package fleet

import (
	"cmp"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
)

// pod is a Pod, or the pods that one template makes.
type pod struct {
	*template
	target patch.Target
	origin string
	node   string // that it is bound to

	// The owner is the controller of a Pod, if it has one.
	ownerKind, ownerName string
	// isLeaving is set for a Pod that is being deleted, and a ReplicaSet that a newer one has replaced.
	isLeaving bool

	otherConstraints []string
	schedulerSays    string
}

func (p *pod) isPod() bool { return p.target.Kind == "Pod" }

func (in *intake) newPod(w workload.Workload, r *workload.Reading) *pod {
	metadata := w.Root.At("metadata")
	owner := controllerOf(metadata)
	p := &pod{
		template: in.share(newTemplate(w, r, owner.TextAt("kind"))),
		target:   patch.Target(workload.TargetOf(w.ID)),
		origin:   in.origin,
		node:     strings.Clone(r.Node.TextAt("nodeName")),
	}
	if len(w.Readings) > 1 || len(w.Known.Sites) == 0 || !in.pass.LeavesToCatalog(w.Object) {
		p.target.Path = site.Spell(r.Steps)
	}
	if p.isPod() {
		p.ownerKind = strings.Clone(owner.TextAt("kind"))
		p.ownerName = strings.Clone(owner.TextAt("name"))
	}
	isReplaced := w.Kind == "ReplicaSet" && owner != nil && w.Root.TextAt("spec", "replicas") == "0"
	p.isLeaving = isReplaced || metadata.TextAt("deletionTimestamp") != ""
	if p.node == "" {
		p.otherConstraints = otherConstraints(r)
		p.schedulerSays = strings.Clone(condition(w.Object, "PodScheduled").TextAt("message"))
	}
	return p
}

// ownersOf returns a Pod's controller, and the Deployment or the CronJob that its name shows.
func ownersOf(o manifest.Object) []manifest.ID {
	reference := controllerOf(o.Root.At("metadata"))
	if reference == nil {
		return nil
	}
	owner := manifest.ID{APIVersion: reference.TextAt("apiVersion"), Kind: reference.TextAt("kind"), Namespace: o.Namespace, Name: reference.TextAt("name")}
	outer := owner
	suffix := owner.Name[strings.LastIndexByte(owner.Name, '-')+1:]
	outer.Name = strings.TrimSuffix(owner.Name, "-"+suffix)
	switch {
	case owner.Kind == "ReplicaSet":
		outer.Kind = "Deployment"
	case owner.Kind == "Job" && lex.IsDigits(suffix):
		outer.Kind = "CronJob"
	default:
		return []manifest.ID{owner}
	}
	return []manifest.ID{owner, outer}
}

func controllerOf(metadata *tree.Node) *tree.Node {
	for _, owner := range metadata.At("ownerReferences").Items() {
		if owner.At("controller").IsTrue() {
			return owner
		}
	}
	return nil
}

func otherConstraints(r *workload.Reading) (names []string) {
	affinity := cmp.Or(r.Source(site.NodeAffinity), &r.Place).Node.At("affinity")
	for _, c := range []struct {
		name string
		node *tree.Node
	}{
		{"pod affinity", affinity.At("podAffinity")},
		{"pod anti-affinity", affinity.At("podAntiAffinity")},
		{"topology spread", r.Node.At("topologySpreadConstraints")},
	} {
		if !c.node.IsEmpty() {
			names = append(names, c.name)
		}
	}
	return names
}

func condition(o manifest.Object, name string) *tree.Node {
	for _, c := range o.Root.At("status", "conditions").Items() {
		if c.TextAt("type") == name {
			return c
		}
	}
	return nil
}

// isFinished reports whether an object will never need a node again.
func isFinished(o manifest.Object) bool {
	phase := o.Root.TextAt("status", "phase")
	holds := func(name string) bool { return condition(o, name).TextAt("status") == "True" }
	return o.Is("", "Pod") && (phase == "Succeeded" || phase == "Failed") || o.Kind == "Job" && (holds("Complete") || holds("Failed"))
}
