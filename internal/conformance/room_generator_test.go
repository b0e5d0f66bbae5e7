package conformance

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	// siteLabel ties pods to the nodes of one generated cluster, so that a straggler cannot enter the next.
	siteLabel = "example.com/site"
	rackLabel = "example.com/rack"
	gpu       = "example.com/gpu"
)

// siteGenerator makes the nodes, the volumes and the pod specs of one small, crowded cluster.
type siteGenerator struct {
	*rand.Rand
	name  string
	nodes []*corev1.Node
}

func newSiteGenerator(r *rand.Rand, name string) *siteGenerator {
	g := &siteGenerator{Rand: r, name: name}
	for i := range 5 + r.IntN(4) {
		g.nodes = append(g.nodes, g.node(i))
	}

	return g
}

func (g *siteGenerator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *siteGenerator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *siteGenerator) amount(choices ...string) resource.Quantity {
	return resource.MustParse(g.oneOf(choices...))
}

func (g *siteGenerator) zone() string { return g.oneOf("a", "b", "c") }

func (g *siteGenerator) nodeName() string { return g.nodes[g.IntN(len(g.nodes))].Name }

func (g *siteGenerator) node(i int) *corev1.Node {
	node := &corev1.Node{}
	node.Name = fmt.Sprint(g.name, "-node-", i)
	node.Labels = map[string]string{
		siteLabel:                  g.name,
		corev1.LabelHostname:       node.Name,
		corev1.LabelTopologyZone:   string("abc"[i%3]),
		corev1.LabelTopologyRegion: "north",
		rackLabel:                  g.oneOf("1", "2"),
		"disk":                     g.oneOf("ssd", "ssd", "hdd"),
	}

	// A node that lacks a label is a case of its own for every rule.
	if g.oneIn(5) {
		delete(node.Labels, rackLabel)
	}
	if g.oneIn(8) {
		delete(node.Labels, corev1.LabelTopologyZone)
		if g.oneIn(2) {
			delete(node.Labels, corev1.LabelTopologyRegion)
		}
	}
	if g.oneIn(8) {
		node.Spec.Taints = []corev1.Taint{{Key: "dedicated", Effect: corev1.TaintEffectNoSchedule}}
	}

	node.Status.Allocatable = corev1.ResourceList{
		corev1.ResourceCPU:    g.amount("3", "4", "6"),
		corev1.ResourceMemory: g.amount("6Gi", "8Gi"),
		corev1.ResourcePods:   g.amount("7", "30", "30"),
	}
	if g.oneIn(3) {
		node.Status.Allocatable[gpu] = g.amount("1", "2")
	}

	return node
}

// boundClaim returns a volume and its claim, as the volume controller leaves them.
func (g *siteGenerator) boundClaim(namespace, name string) (*corev1.PersistentVolume, *corev1.PersistentVolumeClaim) {
	volume, claim := newBoundClaim(namespace, name)
	requires := func(key string, values ...string) corev1.NodeSelectorTerm {
		in := corev1.NodeSelectorRequirement{Key: key, Operator: corev1.NodeSelectorOpIn, Values: values}
		return corev1.NodeSelectorTerm{MatchExpressions: []corev1.NodeSelectorRequirement{in}}
	}

	var terms []corev1.NodeSelectorTerm
	switch g.IntN(8) {
	case 0, 1:
		terms = append(terms, requires(corev1.LabelTopologyZone, g.zone()))
	case 2:
		terms = append(terms, requires(corev1.LabelHostname, g.nodeName()))
	case 3:
		terms = append(terms, requires(corev1.LabelTopologyZone, g.zone()), requires(rackLabel, "1"))
	case 4:
		volume.Labels = map[string]string{corev1.LabelTopologyZone: g.oneOf("a", "b", "a__c", "a____b")}
	case 5:
		volume.Labels = map[string]string{corev1.LabelFailureDomainBetaZone: g.zone()}
	case 6:
		byName := requires(metav1.ObjectNameField, g.nodeName()).MatchExpressions
		terms = append(terms, corev1.NodeSelectorTerm{MatchFields: byName})
	}

	if terms != nil {
		volume.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: terms}}
	}

	return volume, claim
}

func newBoundClaim(namespace, name string) (*corev1.PersistentVolume, *corev1.PersistentVolumeClaim) {
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	modes := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteMany}

	volume := &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: namespace + "-" + name}}
	volume.Spec.Capacity = size
	volume.Spec.AccessModes = modes
	volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: namespace, Name: name}
	volume.Spec.CSI = &corev1.CSIPersistentVolumeSource{Driver: "example.com", VolumeHandle: volume.Name}

	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
	claim.Annotations = map[string]string{"pv.kubernetes.io/bind-completed": "yes"}
	claim.Spec.AccessModes = modes
	claim.Spec.Resources.Requests = size
	claim.Spec.VolumeName = volume.Name

	return volume, claim
}

func mounting(claim string) corev1.Volume {
	source := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}

	return corev1.Volume{Name: claim, VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: source}}
}

// template returns the pods of one app, whose rules may be about some other.
func (g *siteGenerator) template(app, other string) corev1.PodTemplateSpec {
	var t corev1.PodTemplateSpec
	t.Labels = map[string]string{"app": app, "tier": g.oneOf("front", "middle", "back", "batch")}

	spec := &t.Spec
	spec.NodeSelector = map[string]string{siteLabel: g.name}
	if g.oneIn(6) {
		spec.NodeSelector["disk"] = "ssd"
	}
	if g.oneIn(4) {
		spec.Tolerations = []corev1.Toleration{{Key: "dedicated", Operator: corev1.TolerationOpExists}}
	}

	g.addRequests(spec)
	if g.oneIn(5) {
		g.addHostPort(spec)
	}

	spec.Affinity = &corev1.Affinity{}
	if g.oneIn(4) {
		terms := g.terms(app, app, app, other)
		spec.Affinity.PodAntiAffinity = &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	}
	if g.oneIn(5) {
		terms := g.terms(app, other, other)
		spec.Affinity.PodAffinity = &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}
	}

	for _, key := range []string{corev1.LabelTopologyZone, g.oneOf(corev1.LabelHostname, rackLabel)} {
		if g.oneIn(5) {
			spec.TopologySpreadConstraints = append(spec.TopologySpreadConstraints, g.spread(key, app, other))
		}
	}

	return t
}

func (g *siteGenerator) addRequests(spec *corev1.PodSpec) {
	some := func() corev1.ResourceList {
		return corev1.ResourceList{
			corev1.ResourceCPU:    g.amount("0", "100m", "100m", "250m", "500m", "1", "2"),
			corev1.ResourceMemory: g.amount("0", "128Mi", "256Mi", "512Mi", "1Gi", "3Gi"),
		}
	}

	spec.Containers = container()
	resources := &spec.Containers[0].Resources

	switch g.IntN(12) {
	case 0:
		resources.Limits = some()
	case 1:
		resources.Limits = corev1.ResourceList{gpu: resource.MustParse("1")}
	case 2:
		spec.Resources = &corev1.ResourceRequirements{Requests: some()}
	case 3, 4:
		resources.Requests = some()
		first := corev1.Container{Name: "first", Image: "example.com/first"}
		first.Resources.Requests = some()
		if g.oneIn(2) {
			first.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		spec.InitContainers = []corev1.Container{first}
	default:
		resources.Requests = some()
	}
}

func (g *siteGenerator) addHostPort(spec *corev1.PodSpec) {
	port := corev1.ContainerPort{
		ContainerPort: 80 + g.Int32N(2),
		Protocol:      corev1.Protocol(g.oneOf("", "TCP", "TCP", "UDP")),
		HostIP:        g.oneOf("", "", "0.0.0.0", "192.0.2.1", "192.0.2.2"),
	}

	spec.HostNetwork = g.oneIn(4)
	if !spec.HostNetwork {
		port.HostPort = port.ContainerPort
	}

	owner := &spec.Containers[0]
	if spec.InitContainers != nil {
		owner = &spec.InitContainers[0]
	}
	owner.Ports = []corev1.ContainerPort{port}
}

func (g *siteGenerator) selector(apps ...string) *metav1.LabelSelector {
	if g.oneIn(8) {
		in := metav1.LabelSelectorRequirement{Key: "tier", Operator: "In", Values: []string{"front", "back"}}
		in.Operator = metav1.LabelSelectorOperator(g.oneOf("In", "In", "NotIn"))

		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{in}}
	}

	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": g.oneOf(apps...)}}
}

func (g *siteGenerator) terms(apps ...string) []corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{
		LabelSelector: g.selector(apps...),
		TopologyKey:   g.oneOf(corev1.LabelHostname, corev1.LabelHostname, corev1.LabelTopologyZone, rackLabel),
	}

	switch g.IntN(12) {
	case 0:
		term.NamespaceSelector = &metav1.LabelSelector{}
	case 1:
		term.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{siteLabel: g.name}}
	case 2:
		term.Namespaces = []string{g.name}
	case 3:
		term.MatchLabelKeys = g.ownKeys(term.LabelSelector)
	case 4:
		term.MismatchLabelKeys = g.ownKeys(term.LabelSelector)
	}

	if g.oneIn(5) {
		return append(g.terms(apps...), term)
	}

	return []corev1.PodAffinityTerm{term}
}

// ownKeys returns labels for a selector to take from its pod. The server refuses one that it has already.
func (g *siteGenerator) ownKeys(selector *metav1.LabelSelector) []string {
	if selector.MatchLabels == nil {
		return nil
	}

	return []string{g.oneOf("tier", "pod-template-hash")}
}

func (g *siteGenerator) spread(key, app, other string) corev1.TopologySpreadConstraint {
	c := corev1.TopologySpreadConstraint{
		TopologyKey:       key,
		MaxSkew:           1 + g.Int32N(4)/3,
		WhenUnsatisfiable: corev1.DoNotSchedule,
		LabelSelector:     g.selector(app, app, app, other),
	}

	switch g.IntN(12) {
	case 0:
		c.MinDomains = new(2 + g.Int32N(3))
	case 1, 2:
		c.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	case 3:
		c.NodeAffinityPolicy = new(corev1.NodeInclusionPolicyIgnore)
	case 4:
		c.MatchLabelKeys = g.ownKeys(c.LabelSelector)
	case 5:
		c.WhenUnsatisfiable = corev1.ScheduleAnyway
	case 6:
		c.LabelSelector = &metav1.LabelSelector{}
	}

	return c
}
