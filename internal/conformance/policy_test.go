package conformance

import (
	"encoding/json"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	reviewv1 "k8s.io/api/admission/v1"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// TestAdmissionPolicy has a control plane of its own, with the gate for policies, the
// default tolerations, and the controllers that make pods.
func TestAdmissionPolicy(t *testing.T) {
	need(t, "tolerate")
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	t.Setenv("KUBECONFIG", kubeconfig)

	var gated controlPlane
	t.Cleanup(func() { require.NoError(t, gated.stop()) })
	gated.start(t, kubeconfig, map[string]string{
		"feature-gates":             "MutatingAdmissionPolicy=true",
		"runtime-config":            "admissionregistration.k8s.io/v1beta1=true",
		"disable-admission-plugins": "ServiceAccount,TaintNodesByCondition",
	})

	controllers := newFolder(t, nil).command("kube-controller-manager", "--kubeconfig", kubeconfig,
		"--leader-elect=false", "--secure-port=0",
		"--controllers=deployment-controller,replicaset-controller,daemonset-controller")
	require.NoError(t, controllers.Start())
	t.Cleanup(func() { stop(controllers) })

	for _, test := range []struct {
		name string
		run  func(c cluster)
	}{
		{"the policy is the change", policyIsTheChange},
		{"the rule by example", policyByExample},
		{"long lists", policyTakesLongLists},
		{"a live pod", policyLeavesLivePods},
		{"targets", policyKeepsToItsTargets},
		{"applied again", policyReplacesItself},
		{"a later webhook", policyRunsAgainAfterWebhook},
		{"CoreDNS", policyPlacesCoreDNS},
		{"Flux", policyPlacesFlux},
		{"a DaemonSet", policyWidensDaemonSet},
		{"Helm", policyLivesBesideHelm},
		{"the manual", policyRecipesWork},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := gated.newCluster(t)
			t.Cleanup(func() {
				c.run("kubectl delete --wait=false --all --all-namespaces deployments,replicasets,daemonsets")
				c.run("kubectl delete --wait=false --all mutatingadmissionpolicies,mutatingadmissionpolicybindings")
			})
			test.run(c)
		})
	}
}

func placementOf(tolerations, selector string) patch.Placement {
	return patch.Placement{
		Tolerations:  toleration.MustParseList(tolerations),
		NodeSelector: nodeselector.MustParse(selector),
	}
}

func (c cluster) renderPolicy(p patch.Placement, targets ...patch.Target) string {
	c.Helper()
	text, err := patch.Render(patch.AdmissionPolicy, p, targets...)
	require.NoError(c, err)
	return string(text)
}

// enforce applies policies, and returns once they are in force.
func (c cluster) enforce(policies ...string) {
	c.Helper()
	text := strings.Join(policies, "---\n")

	strict := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	for document := range strings.SplitSeq(text, "---\n") {
		if strings.Contains(document, "apiVersion:") {
			_, kind, err := strict.Decode([]byte(document), nil, nil)
			require.NoError(c, err)
			require.Equal(c, admissionv1.SchemeGroupVersion, kind.GroupVersion())
		}
	}

	c.applyPolicies(text)
	c.awaitPolicies()
}

// applyPolicies respells the version, since the server at hand has these objects only as v1beta1.
func (c cluster) applyPolicies(text string) {
	c.Helper()
	text = strings.ReplaceAll(text, "admissionregistration.k8s.io/v1\n", "admissionregistration.k8s.io/v1beta1\n")
	c.pipe(text, "kubectl", "apply", "--server-side", "-f", "-")
}

// awaitPolicies returns once the server has taken in all changes to policies. It
// learns in order, so one more policy shows that.
func (c cluster) awaitPolicies() {
	c.Helper()
	last := unique("last-")
	c.applyPolicies(c.renderPolicy(placementOf(last, ""), patch.Target{Kind: "Pod", LabelSelector: last}))

	c.waitFor("the policies to be in force", func() bool {
		pod := &corev1.Pod{ObjectMeta: c.meta("probe"), Spec: corev1.PodSpec{Containers: container()}}
		pod.Labels = map[string]string{last: ""}

		// A new server refuses for a moment, until it has the schema of a Pod.
		err := c.Create(c.ctx, pod, client.DryRunAll)
		return err == nil && strings.Contains(toleration.List(pod.Spec.Tolerations).String(), last)
	})
}

// in returns the cluster with another namespace, which it creates if need be.
func (c cluster) in(namespace string) cluster {
	c.Helper()
	c.namespace = namespace
	err := c.Create(c.ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})
	require.NoError(c, client.IgnoreAlreadyExists(err))
	return c
}

// admitted returns what the server would store for a new Pod.
func (c cluster) admitted(pod *corev1.Pod) *corev1.Pod {
	c.Helper()
	sent := &corev1.Pod{ObjectMeta: c.meta("probe"), Spec: *pod.Spec.DeepCopy()}
	sent.Spec.Containers = container()

	own := pod.ObjectMeta.DeepCopy()
	sent.Labels, sent.Annotations, sent.OwnerReferences = own.Labels, own.Annotations, own.OwnerReferences

	require.NoError(c, c.Create(c.ctx, sent, client.DryRunAll))
	return sent
}

func (c cluster) daemonSet(own, template map[string]string, tolerations toleration.List) *appsv1.DaemonSet {
	name := unique("agent-")
	labels := map[string]string{"agent": name}

	d := &appsv1.DaemonSet{ObjectMeta: c.meta(name)}
	d.Labels = own
	d.Spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"agent": name}}
	for key, value := range template {
		labels[key] = value
	}
	d.Spec.Template.Labels = labels
	d.Spec.Template.Spec = corev1.PodSpec{Containers: container(), Tolerations: tolerations.Clone()}
	return d
}

// admittedTemplate returns the tolerations that the server would store for a new DaemonSet.
func (c cluster) admittedTemplate(d *appsv1.DaemonSet) toleration.List {
	c.Helper()
	require.NoError(c, c.Create(c.ctx, d, client.DryRunAll))
	return d.Spec.Template.Spec.Tolerations
}

const defaultTolerations = "node.kubernetes.io/not-ready:NoExecute:300,node.kubernetes.io/unreachable:NoExecute:300"

func (c cluster) requirePlacement(want patch.Placement, pod *corev1.Pod, what ...any) {
	c.Helper()
	require.Equal(c, want.Tolerations.String(), toleration.List(pod.Spec.Tolerations).String(), what...)
	require.Equal(c, want.NodeSelector.String(), nodeselector.Labels(pod.Spec.NodeSelector).String(), what...)
}

func policyLeavesLivePods(c cluster) {
	old := c.newPod(corev1.PodSpec{Containers: container()})
	c.enforce(c.renderPolicy(placementOf("a,node.kubernetes.io/not-ready:NoExecute:30", "pool=a"),
		patch.Target{Namespace: c.namespace}))
	placed := c.newPod(corev1.PodSpec{Containers: container()})
	require.NotEqual(c, old.Spec, placed.Spec)

	for _, pod := range []*corev1.Pod{old, placed} {
		before := pod.Spec.DeepCopy()
		c.kubectl("", "label", "pod", pod.Name, "touched=yes")
		c.refresh(pod)
		require.Equal(c, *before, pod.Spec)
	}

	// The manual warns of this: the second apply would take our tolerations away.
	const bare = "{apiVersion: v1, kind: Pod, metadata: {name: bare}, " +
		"spec: {containers: [{name: main, image: example.com/main}], tolerations: [{key: own}]}}"
	c.kubectl("---\n"+bare, "apply", "-f", "-")
	_, stderr, _ := c.try("---\n"+bare, "kubectl", "-n", c.namespace, "apply", "-f", "-")
	require.Contains(c, stderr, "spec.tolerations: Forbidden")
}

func policyKeepsToItsTargets(c cluster) {
	type labels = map[string]string
	whole, some, podsOnly, daemonsOnly, noDaemons := unique("a"), unique("b"), unique("c"), unique("d"), unique("e")
	p := placementOf("ours", "")

	withoutDaemons := patch.Scope{Targets: []patch.Target{{Namespace: noDaemons}}, ExcludeKinds: []string{"DaemonSet"}}
	c.enforce(string(must(withoutDaemons.Render(patch.AdmissionPolicy, p))), c.renderPolicy(p,
		patch.Target{Namespace: whole},
		patch.Target{Namespace: whole, LabelSelector: "app"}, // an overlap adds nothing twice
		patch.Target{Namespace: some, LabelSelector: "app in (true,010),tier!=db,!skip"},
		patch.Target{Namespace: podsOnly, Kind: "Pod"},
		patch.Target{Namespace: daemonsOnly, Kind: "DaemonSet"},
		patch.Target{LabelSelector: "example.com/anywhere,empty="},
	))

	for _, test := range []struct {
		namespace                string
		own, template            labels // a Pod has the template's
		pod, daemonPod, isDaemon bool   // which of them get the toleration
	}{
		{c.namespace, nil, labels{"app": "true"}, false, false, false},
		{c.namespace, nil, labels{"example.com/anywhere": "x", "empty": ""}, true, true, true},
		{c.namespace, nil, labels{"example.com/anywhere": "x"}, false, false, false},
		{c.namespace, nil, labels{"empty": ""}, false, false, false},
		{whole, nil, nil, true, true, true},
		{whole, nil, labels{"app": "x"}, true, true, true},
		{some, nil, nil, false, false, false},
		{some, nil, labels{"app": "010"}, true, true, true},
		{some, labels{"app": "true"}, nil, false, false, true},
		{some, labels{"app": "true"}, labels{"app": "other"}, false, false, false},
		{some, labels{"app": "true"}, labels{"app": "true", "tier": "db"}, false, false, false},
		{some, labels{"app": "true"}, labels{"app": "true", "tier": "web"}, true, true, true},
		{some, labels{"skip": ""}, labels{"app": "true"}, true, true, false},
		{podsOnly, nil, nil, true, true, false},
		{daemonsOnly, nil, nil, false, false, true},
		{noDaemons, nil, nil, true, false, false},
	} {
		here := c.in(test.namespace)
		count := func(l toleration.List) int { return strings.Count(l.String(), "ours") }
		times := map[bool]int{true: 1}

		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: test.template}}
		require.Equal(c, times[test.pod], count(here.admitted(pod).Spec.Tolerations), "a Pod: %v", test)

		pod.OwnerReferences = ownedBy("DaemonSet")
		require.Equal(c, times[test.daemonPod], count(here.admitted(pod).Spec.Tolerations), "a daemon: %v", test)

		template := here.admittedTemplate(here.daemonSet(test.own, test.template, nil))
		require.Equal(c, times[test.isDaemon], count(template), "a DaemonSet: %v", test)
	}

	c.enforce(c.renderPolicy(p))
	c.requirePlacement(placementOf(defaultTolerations+",ours", ""), c.in("kube-system").admitted(&corev1.Pod{}))
}

func policyReplacesItself(c cluster) {
	c.enforce(c.renderPolicy(placementOf("old", ""), patch.Target{Namespace: c.namespace, LabelSelector: "!b,a!=1"}))
	c.enforce(c.renderPolicy(placementOf("", "pool=new"),
		patch.Target{Namespace: c.namespace, LabelSelector: "a notin (1), !b"}))

	c.requirePlacement(placementOf(defaultTolerations, "pool=new"), c.admitted(&corev1.Pod{}))
	require.Empty(c, c.admittedTemplate(c.daemonSet(nil, nil, nil)))
}

// Webhooks run after policies, and one that is written by hand often replaces the list.
func policyRunsAgainAfterWebhook(c cluster) {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review reviewv1.AdmissionReview
		if !assert.NoError(c, json.NewDecoder(r.Body).Decode(&review)) {
			return
		}
		review.Response = &reviewv1.AdmissionResponse{
			UID:       review.Request.UID,
			Allowed:   true,
			PatchType: new(reviewv1.PatchTypeJSONPatch),
			Patch: []byte(
				`[{"op": "add", "path": "/spec/tolerations", "value": [{"key": "theirs", "operator": "Exists"}]}]`,
			),
		}
		assert.NoError(c, json.NewEncoder(w).Encode(review))
	}))
	defer webhook.Close()

	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	configuration := &admissionv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "replace"},
		Webhooks: []admissionv1.MutatingWebhook{{
			Name:           "replace.example.com",
			ClientConfig:   admissionv1.WebhookClientConfig{URL: &webhook.URL, CABundle: authority},
			ObjectSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"replace": ""}},
			Rules: []admissionv1.RuleWithOperations{
				{
					Operations: []admissionv1.OperationType{admissionv1.Create},
					Rule: admissionv1.Rule{
						APIGroups:   []string{""},
						APIVersions: []string{"v1"},
						Resources:   []string{"pods"},
					},
				},
			},
			SideEffects:             new(admissionv1.SideEffectClassNone),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	c.create(configuration)
	defer func() { require.NoError(c, c.Delete(c.ctx, configuration)) }()
	c.enforce(c.renderPolicy(placementOf("ours", "pool=a"), patch.Target{Namespace: c.namespace}))

	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"replace": ""}}}
	c.waitFor("the webhook", func() bool { return c.admitted(pod).Spec.Tolerations[0].Key == "theirs" })
	c.requirePlacement(placementOf("theirs,"+defaultTolerations+",ours", "pool=a"), c.admitted(pod))
}
