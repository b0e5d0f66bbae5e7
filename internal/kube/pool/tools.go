package pool

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// These functions add what each tool does to its nodes without being told to.

func completeKarpenter(r reader, p *Pool) {
	p.Chooses = true
	p.Drifts = true
	// A pool with replicas makes its nodes whatever the pods ask for.
	p.IgnoresHostnames = !p.HasLimit

	p.setUnlessGiven("karpenter.sh/initialized", "true")
	p.setUnlessGiven("karpenter.sh/registered", "true")

	if group := r.text("spec.template.spec.nodeClassRef.group"); group != "" {
		kind := strings.ToLower(r.text("spec.template.spec.nodeClassRef.kind"))
		p.setUnlessGiven(group+"/"+kind, r.text("spec.template.spec.nodeClassRef.name"))

		// Such as karpenter.k8s.aws/instance-family, and topology.k8s.aws/zone-id.
		p.ProviderPrefixes = []string{group + "/", "topology." + strings.TrimPrefix(group, "karpenter.") + "/"}
	}

	// A limit on another resource, such as GPUs, still lets it make nodes without that.
	for _, name := range []string{"cpu", "memory", "nodes"} {
		limit, err := resource.ParseQuantity(r.text("spec.limits." + name))
		if err != nil {
			continue // there is none, or it is one that Karpenter refuses itself
		}

		if limit.Sign() <= 0 {
			p.MakesNoNode = "its limit for " + name + " is 0"
		}
		if used, err := resource.ParseQuantity(r.text("status.resources." + name)); err == nil && used.Cmp(limit) >= 0 {
			p.IsExhausted = true
		}
	}
}

const managedNodeGroups = "managedNodeGroups"

func completeEksctl(r reader, p *Pool) {
	system := "linux"
	if strings.HasPrefix(r.text("amiFamily"), "Windows") {
		system = "windows"
	}
	p.setUnlessGiven(corev1.LabelOSStable, system)

	lifecycle := "on-demand"
	capacityType := "ON_DEMAND"
	if r.text("spot") == "true" {
		lifecycle = "spot"
		capacityType = "SPOT"
	}

	// A distribution may mix both sorts of instance.
	if distribution, _ := r.at("instancesDistribution"); distribution.IsNull() {
		p.setUnlessGiven("node-lifecycle", lifecycle)
	} else {
		p.offer("node-lifecycle", []string{"on-demand", "spot"})
	}

	if r.steps[0] != managedNodeGroups {
		return
	}
	p.Labels["eks.amazonaws.com/nodegroup"] = p.Name
	p.Likely = nodeselector.Labels{"eks.amazonaws.com/capacityType": capacityType}

	// Only the groups under nodeGroups also take a map from key to "value:Effect".
	if taints, path := r.at("taints"); taints.Is(tree.Map) {
		r.Note(taints, path, finding.WrongType,
			"must be a list in a managed node group, such as [{key: pool, value: batch, effect: NoSchedule}]")
	}
}

func completeKops(r reader, p *Pool) {
	taintWithRole := func(key string) {
		p.setUnlessGiven(key, "")
		p.Taints = p.Taints.Merge(toleration.Taints{{Key: key, Effect: toleration.NoSchedule}})
	}

	switch strings.ToLower(r.text("spec.role")) {
	case "bastion":
		p.MakesNoNode = "a bastion does not join the cluster"
	case "master", "controlplane", "control-plane":
		taintWithRole(wellknown.ControlPlane)
	case "apiserver":
		taintWithRole("node-role.kubernetes.io/api-server")
	default:
		p.setUnlessGiven("node-role.kubernetes.io/node", "")
	}
}

func completeMachineSet(_ reader, p *Pool) {
	p.Likely = nodeselector.Labels{"node-role.kubernetes.io/worker": ""}
}

// setUnlessGiven fixes a label that the pool's object says nothing about.
func (p *Pool) setUnlessGiven(key, value string) {
	_, isFixed := p.Labels[key]
	isChosen := slices.ContainsFunc(p.Choices, func(r corev1.NodeSelectorRequirement) bool { return r.Key == key })

	if !isFixed && !isChosen {
		p.Labels[key] = value
	}
}

func (p *Pool) offer(key string, values []string) {
	p.Choices = append(p.Choices, corev1.NodeSelectorRequirement{
		Key:      key,
		Operator: corev1.NodeSelectorOpIn,
		Values:   values,
	})
}
