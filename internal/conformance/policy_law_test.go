package conformance

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var platformLabels = []string{
	"kubernetes.io/os",
	"beta.kubernetes.io/os",
	"kubernetes.io/arch",
	"beta.kubernetes.io/arch",
}

func ownedBy(kind string) []metav1.OwnerReference {
	return []metav1.OwnerReference{
		{APIVersion: "apps/v1", Kind: kind, Name: "owner", UID: "owner", Controller: new(true)},
	}
}

func isDaemon(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == "DaemonSet" })
}

// requiredTerms returns a copy of the terms that say anything.
func requiredTerms(pod *corev1.Pod) []corev1.NodeSelectorTerm {
	affinity := pod.Spec.Affinity.DeepCopy()
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	if required == nil {
		return nil
	}
	return slices.DeleteFunc(required.NodeSelectorTerms, func(t corev1.NodeSelectorTerm) bool {
		return len(t.MatchExpressions)+len(t.MatchFields) == 0
	})
}

func hasChosenNodes(pod *corev1.Pod) bool {
	keys := slices.Collect(maps.Keys(pod.Spec.NodeSelector))
	for _, term := range requiredTerms(pod) {
		for _, r := range slices.Concat(term.MatchExpressions, term.MatchFields) {
			keys = append(keys, r.Key)
		}
	}

	_, isMirror := pod.Annotations[corev1.MirrorPodAnnotationKey]
	return pod.Spec.NodeName != "" || isDaemon(pod) || isMirror ||
		slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(platformLabels, key) })
}

// allowsPlatform asks the scheduler's own matcher about a node that has what the selector says of its platform.
func allowsPlatform(pod *corev1.Pod, selector nodeselector.Labels) bool {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}}}
	for _, key := range platformLabels {
		if value, ok := selector[key]; ok {
			stable := strings.TrimPrefix(key, "beta.")
			node.Labels[stable], node.Labels["beta."+stable] = value, value
		}
	}

	own := maps.Clone(pod.Spec.NodeSelector)
	for key, value := range own {
		if label, ok := node.Labels[key]; ok && label != value {
			return false
		}
	}
	if os, ok := node.Labels[corev1.LabelOSStable]; ok && pod.Spec.OS != nil && string(pod.Spec.OS.Name) != os {
		return false
	}

	terms := requiredTerms(pod)
	for _, term := range terms {
		term.MatchExpressions = slices.DeleteFunc(term.MatchExpressions, func(r corev1.NodeSelectorRequirement) bool {
			_, ok := node.Labels[r.Key]
			return !ok
		})
		one := must(
			nodeaffinity.NewNodeSelector(&corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}}),
		)
		if len(term.MatchExpressions) == 0 || one.Match(node) {
			return true
		}
	}
	return len(terms) == 0
}

// byTheRule is the documented rule, in Go, for a Pod as it is admitted with no policy.
func byTheRule(pod *corev1.Pod, p patch.Placement) corev1.PodSpec {
	if hasChosenNodes(pod) || !allowsPlatform(pod, p.NodeSelector) {
		p.NodeSelector = nil
	}

	spec := *pod.Spec.DeepCopy()
	placed := patch.Placement{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector}
	if err := patch.Add(p)(&placed); err != nil {
		panic(err)
	}
	if isDaemon(pod) {
		copy(placed.Tolerations, pod.Spec.Tolerations)
	}

	spec.Tolerations, spec.NodeSelector = placed.Tolerations, placed.NodeSelector
	return spec
}

// requireTheRule checks a pod, and what a second run makes of it. c's own namespace has no policy.
func (c cluster) requireTheRule(under cluster, p patch.Placement, pod *corev1.Pod) *corev1.Pod {
	c.Helper()
	got := under.admitted(pod)
	require.Equal(c, byTheRule(c.admitted(pod), p), got.Spec, "%s %s", p.Tolerations, p.NodeSelector)
	require.Equal(c, got.Spec, under.admitted(got).Spec, "a second run")
	return got
}

// policyCases makes placements, and pods that come close to them.
type policyCases struct {
	*tolerationtest.Generator
	random *rand.Rand
}

func anyOf[T any](g policyCases, choices ...T) T { return choices[g.random.IntN(len(choices))] }

func (g policyCases) placement() patch.Placement {
	p := patch.Placement{Tolerations: append(g.Tolerations(), g.Toleration())}
	p.Tolerations = append(p.Tolerations, toleration.MustParseList(anyOf(g, "", "",
		"node.kubernetes.io/not-ready:NoExecute:30", "node.kubernetes.io/unreachable:NoExecute", "*:NoExecute:0"))...)
	p.Tolerations = append(p.Tolerations, g.variant(p.Tolerations[0]))

	for _, t := range p.Tolerations {
		if t.TolerationSeconds != nil {
			*t.TolerationSeconds = max(-1<<53, min(*t.TolerationSeconds, 1<<53))
		}
	}

	p.NodeSelector = nodeselector.MustParse(
		anyOf(g, "", "pool=infra", "example.com/pool=010,y=", "kubernetes.io/os=linux",
			"pool=infra,kubernetes.io/os=linux,kubernetes.io/arch=arm64", "pool=infra,beta.kubernetes.io/arch=amd64"),
	)
	return p
}

// variant returns a toleration that differs at most in its seconds, and in whether it spells Equal out.
func (g policyCases) variant(t corev1.Toleration) corev1.Toleration {
	if t.Operator != corev1.TolerationOpExists {
		t.Operator = anyOf(g, corev1.TolerationOpEqual, "")
	}
	if t.Effect == corev1.TaintEffectNoExecute {
		t.TolerationSeconds = anyOf(g, nil, new(int64(0)), new(int64(77)), new(int64(math.MaxInt64)))
	}
	return t
}

func (g policyCases) pod(p patch.Placement) *corev1.Pod {
	pod := &corev1.Pod{Spec: *g.PodSpec()}
	for range g.random.IntN(4) {
		at := g.random.IntN(len(pod.Spec.Tolerations) + 1)
		near := g.Toleration()
		if len(p.Tolerations) > 0 {
			near = g.variant(anyOf(g, p.Tolerations...))
		}
		pod.Spec.Tolerations = slices.Insert(pod.Spec.Tolerations, at, near)
	}

	// Most generated specs have chosen their nodes.
	if g.random.IntN(3) > 0 {
		pod.Spec.NodeName = ""
		pod.Spec.NodeSelector = nodeselector.MustParse(anyOf(g, "", "", "", "kubernetes.io/os=linux",
			"kubernetes.io/os=windows", "beta.kubernetes.io/os=linux,kubernetes.io/arch=amd64"))
		pod.Spec.Affinity = g.platformAffinity()
	}

	switch g.random.IntN(12) {
	case 0:
		pod.OwnerReferences = ownedBy("DaemonSet")
	case 1:
		pod.OwnerReferences = ownedBy("ReplicaSet")
	case 2:
		pod.Spec.NodeName = "node"
		pod.Annotations = map[string]string{anyOf(g, corev1.MirrorPodAnnotationKey, "other"): ""}
	case 3:
		pod.Spec.OS = &corev1.PodOS{Name: anyOf(g, corev1.Linux, corev1.Windows)}
	}
	return pod
}

func (g policyCases) platformAffinity() *corev1.Affinity {
	var terms []corev1.NodeSelectorTerm
	for range g.random.IntN(3) {
		text := anyOf(g, "", "kubernetes.io/os in (linux,windows)", "kubernetes.io/arch notin (arm64)",
			"kubernetes.io/arch=arm64,kubernetes.io/os", "!beta.kubernetes.io/os", "kubernetes.io/arch>1")
		terms = append(terms, corev1.NodeSelectorTerm{MatchExpressions: must(nodeselector.ParseRequirements(text))})
	}
	if len(terms) == 0 {
		return anyOf(g, nil, &corev1.Affinity{}, &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{}})
	}

	required := &corev1.NodeSelector{NodeSelectorTerms: terms}
	return &corev1.Affinity{
		NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required},
	}
}

// policyIsTheChange is law 17.
func policyIsTheChange(c cluster) {
	const podsEach = 25
	g := policyCases{tolerationtest.NewGenerator(*seed), rand.New(rand.NewPCG(*seed, 17))}

	placements := []patch.Placement{awkward, placementOf("", "pool=infra")}
	for len(placements) < 24 {
		placements = append(placements, g.placement())
	}

	var under []cluster
	var policies []string
	for i, p := range placements {
		under = append(under, c.in(unique("law-")))
		policies = append(policies, c.renderPolicy(p, patch.Target{Namespace: under[i].namespace}))
	}
	c.enforce(policies...)

	seen := map[string]int{}
	for i, p := range placements {
		for n := range podsEach {
			pod := g.pod(p)
			got := c.requireTheRule(under[i], p, pod)

			switch {
			case hasChosenNodes(pod):
				seen["chosen"]++
			case !allowsPlatform(pod, p.NodeSelector):
				seen["another platform"]++
			case len(got.Spec.NodeSelector) > len(pod.Spec.NodeSelector):
				seen["selected"]++
			}

			if n%5 == 0 {
				own := toleration.List(pod.Spec.Tolerations)
				template := under[i].admittedTemplate(under[i].daemonSet(nil, nil, own))
				require.Equal(c, own.Merge(p.Tolerations).String(), template.String())
			}
		}
	}

	c.Log(seen)
	for _, outcome := range []string{"chosen", "another platform", "selected"} {
		require.Greater(c, seen[outcome], 10, "too few pods are %s", outcome)
	}
}

// policyByExample has the answers written out, so that the policy and byTheRule cannot be wrong together.
func policyByExample(c cluster) {
	const (
		ours        = "a=b:NoExecute,node.kubernetes.io/not-ready:NoExecute:30"
		notReady    = "node.kubernetes.io/not-ready:NoExecute"
		unreachable = "node.kubernetes.io/unreachable:NoExecute"
		usual       = notReady + ":30," + unreachable + ":300,a=b:NoExecute"
		selector    = "kubernetes.io/os=linux,pool=infra"
		requires    = "spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
	)
	extremes := c.in(unique("extremes-"))
	edge := placementOf("a:NoExecute:1,b:NoExecute:1", "")
	edge.Tolerations[0].TolerationSeconds, edge.Tolerations[1].TolerationSeconds = new(int64(1<<53)), new(int64(-1<<53))

	under := c.in(unique("examples-"))
	c.enforce(c.renderPolicy(placementOf(ours, selector), patch.Target{Namespace: under.namespace}),
		c.renderPolicy(edge, patch.Target{Namespace: extremes.namespace}))

	for _, test := range []struct{ pod, tolerations, selector string }{
		{"spec: {}", usual, selector},
		{"spec: {nodeSelector: {kubernetes.io/arch: arm64}}", usual, "kubernetes.io/arch=arm64," + selector},
		{"spec: {nodeSelector: {kubernetes.io/os: windows}}", usual, "kubernetes.io/os=windows"},
		{"spec: {os: {name: windows}}", usual, ""},
		{"spec: {nodeSelector: {pool: web}}", usual, "pool=web"},
		{"spec: {nodeName: node}", usual, ""},
		{requires + "[{}]}}}}", usual, selector},
		{requires + "[{matchExpressions: [{key: zone, operator: Exists}]}]}}}}", usual, ""},
		{requires + "[{matchFields: [{key: metadata.name, operator: In, values: [node]}]}]}}}}", usual, ""},
		{requires + "[{}, {matchExpressions: [{key: kubernetes.io/os, operator: In, values: [windows]}]}]}}}}", usual, ""},
		{
			"spec: {affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: " +
				"[{weight: 1, preference: {matchExpressions: [{key: zone, operator: Exists}]}}]}}}",
			usual, selector,
		},
		{
			"spec: {tolerations: [{key: a, value: b, effect: NoExecute, tolerationSeconds: 5}]}",
			"a=b:NoExecute," + notReady + ":30," + unreachable + ":300", selector,
		},
		{
			"metadata: {ownerReferences: [{apiVersion: apps/v1, kind: DaemonSet, name: a, uid: a, controller: true}]}\n" +
				"spec: {tolerations: [{key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute}]}",
			notReady + "," + unreachable + ":300,a=b:NoExecute", "",
		},
	} {
		var pod corev1.Pod
		require.NoError(c, yaml.UnmarshalStrict([]byte(test.pod), &pod))
		c.requirePlacement(placementOf(test.tolerations, test.selector), under.admitted(&pod), test.pod)
	}

	// The largest seconds arrive exactly, whether they are set or appended.
	for _, own := range []string{"", "a:NoExecute:5,b:NoExecute"} {
		c.requireTheRule(extremes, edge, &corev1.Pod{Spec: corev1.PodSpec{Tolerations: toleration.MustParseList(own)}})
	}
}

// policyTakesLongLists would find a policy that outruns the server's budget, since that leaves the pod unplaced.
func policyTakesLongLists(c cluster) {
	list := func(prefix string, count int, seconds int64) (l toleration.List) {
		for i := range count {
			key := fmt.Sprint(prefix, i)
			l = append(l, corev1.Toleration{Key: key, Effect: corev1.TaintEffectNoExecute, TolerationSeconds: &seconds})
		}
		return l
	}
	longest := strings.Repeat("p", 253) + "/" + strings.Repeat("n", 59)

	small := patch.Placement{Tolerations: list(longest, 3, 1), NodeSelector: batch.NodeSelector}
	largest := patch.Placement{Tolerations: list("ours-", 500, 1), NodeSelector: batch.NodeSelector}
	underSmall, underLargest := c.in(unique("long-")), c.in(unique("long-"))
	c.enforce(c.renderPolicy(small, patch.Target{Namespace: underSmall.namespace}),
		c.renderPolicy(largest, patch.Target{Namespace: underLargest.namespace}))

	withList := func(l toleration.List) *corev1.Pod { return &corev1.Pod{Spec: corev1.PodSpec{Tolerations: l}} }
	c.requireTheRule(underSmall, small, withList(list(longest, 1000, 2)))
	c.requireTheRule(underSmall, small, withList(slices.Repeat(list(longest, 1, 2), 1000)))
	c.requireTheRule(underLargest, largest, withList(append(list("own-", 990, 2), list("ours-", 10, 2)...)))
}
