package conformance

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var (
	seed   = flag.Uint64("seed", 0, "of the differential tests; by default a new one for each run")
	record = flag.Bool("record", false, "write the embedded cases, or the API baseline, anew")
)

// freshSeed returns the seed of this run, and says how to repeat it.
func freshSeed(t *testing.T) uint64 {
	picked := cmp.Or(*seed, rand.Uint64())
	t.Logf("to repeat this, give -seed %d", picked)

	return picked
}

// The server reports every error with its index, so one dry run judges many cases.
const casesPerRequest = 400

func TestDifferentialValidation(t *testing.T) {
	c := newCluster(t)
	g := tolerationtest.NewGenerator(freshSeed(t))
	g.NearlyValid = true

	var cases, refusals int
	for cases < 100_000 {
		spec := manyCases(g)
		ours := validateSpec(spec)
		requireSameCauses(t, c.podCauses(*spec), ours)

		var taints []corev1.Taint
		for i := range casesPerRequest {
			taint := g.Taint()
			// Without a key of its own, nearly every taint would be a duplicate.
			if i%4 != 0 && taint.Key != "" {
				taint.Key = fmt.Sprint("k", i, taint.Key)
			}
			taints = append(taints, taint)
		}
		oursForTaints := toleration.ValidateTaints(taints, field.NewPath("metadata", "taints"))
		requireSameCauses(t, c.taintCauses(taints), oursForTaints)

		affinity := spec.Affinity.NodeAffinity
		cases += len(spec.Tolerations) + len(spec.NodeSelector) + len(taints)
		cases += len(affinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms)
		cases += len(affinity.PreferredDuringSchedulingIgnoredDuringExecution)
		refusals += len(ours) + len(oursForTaints)
	}

	t.Logf("%d tolerations, taints, labels and terms gave %d errors", cases, refusals)
	require.InDelta(t, 0.5, float64(refusals)/float64(cases), 0.4, "both verdicts must be common")
}

// manyCases returns one pod spec with the placements of many.
func manyCases(g *tolerationtest.Generator) *corev1.PodSpec {
	required := &corev1.NodeSelector{}
	affinity := &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}
	all := &corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: affinity}}

	for len(all.Tolerations) < casesPerRequest {
		spec := g.PodSpec()
		all.Tolerations = append(all.Tolerations, spec.Tolerations...)
		if spec.NodeSelector != nil {
			all.NodeSelector = spec.NodeSelector // its errors have no index, so only one is taken
		}
		if spec.Affinity == nil {
			continue
		}

		theirs := spec.Affinity.NodeAffinity
		required.NodeSelectorTerms = append(required.NodeSelectorTerms,
			theirs.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms...)
		affinity.PreferredDuringSchedulingIgnoredDuringExecution = append(
			affinity.PreferredDuringSchedulingIgnoredDuringExecution,
			theirs.PreferredDuringSchedulingIgnoredDuringExecution...)
	}

	return all
}

func validateSpec(pod *corev1.PodSpec) field.ErrorList {
	spec := field.NewPath("spec")
	errs := nodeselector.Labels(pod.NodeSelector).Validate(spec.Child("nodeSelector"))
	if pod.Affinity != nil {
		path := spec.Child("affinity", "nodeAffinity")
		errs = append(errs, nodeselector.ValidateAffinity(pod.Affinity.NodeAffinity, path)...)
	}

	return append(errs, toleration.List(pod.Tolerations).Validate(spec.Child("tolerations"), toleration.Features{})...)
}

func requireSameCauses(t *testing.T, servers []tolerationtest.Cause, ours field.ErrorList) {
	t.Helper()
	require.Empty(t, gocmp.Diff(servers, tolerationtest.Causes(ours)))
}

// A Pod of its own shows what a large batch hides: that it is accepted whole, and an affinity without terms.
func TestDifferentialValidationOfWholePods(t *testing.T) {
	c := newCluster(t)
	g := tolerationtest.NewGenerator(freshSeed(t))
	g.NearlyValid = true

	for range 2000 {
		pod := g.PodSpec()
		require.Equal(t, c.podCauses(*pod), tolerationtest.Causes(validateSpec(pod)), "%s", must(json.Marshal(pod)))
	}
}

func TestAnUpdateGivesTheServersErrors(t *testing.T) {
	c := newCluster(t)
	old := toleration.MustParseList("kept,dropped")
	pod := c.newPod(corev1.PodSpec{Containers: container(), Tolerations: old, SchedulerName: "none"})

	next := toleration.List{old[0], {Key: "not valid", Operator: toleration.Exists}}
	pod.Spec.Tolerations = next
	servers := c.causesOf(c.Update(c.ctx, pod, client.DryRunAll))

	requireSameCauses(t, servers, next.ValidateUpdate(old, field.NewPath("spec", "tolerations")))
}

func TestDifferentialScheduling(t *testing.T) {
	c, g := newCluster(t), tolerationtest.NewGenerator(freshSeed(t))
	// Most random pairs do not fit, so take as many of each verdict.
	var cases []tolerationtest.SchedulingCase
	for len(cases) < 300 {
		if pod, node := g.PodSpec(), g.Node(); match.Eligible(pod, node) == (len(cases)%2 == 0) {
			cases = append(cases, tolerationtest.SchedulingCase{Pod: *pod, Node: *node})
		}
	}
	c.schedule(cases)
	for _, pair := range cases {
		require.Equal(t, pair.Scheduled, match.Eligible(&pair.Pod, &pair.Node), "%s", must(json.Marshal(pair)))
	}
}

// TestRecordedCases asks the installed Kubernetes every embedded question again.
func TestRecordedCases(t *testing.T) {
	c := newCluster(t)
	now := struct {
		Version     string                          `json:"version"`
		Tolerations []tolerationtest.ValidationCase `json:"tolerations"`
		Taints      []tolerationtest.TaintCase      `json:"taints"`
		Selectors   []tolerationtest.SelectorCase   `json:"selectors"`
		Scheduling  []tolerationtest.SchedulingCase `json:"scheduling"`
		Eviction    []tolerationtest.EvictionCase   `json:"eviction"`
	}{
		strings.Fields(c.run("kube-apiserver --version"))[1],
		tolerationtest.ValidationCases(),
		tolerationtest.TaintCases(),
		tolerationtest.SelectorCases(),
		tolerationtest.SchedulingCases(),
		tolerationtest.EvictionCases(),
	}
	for i, v := range now.Tolerations {
		now.Tolerations[i].Causes = c.podCauses(corev1.PodSpec{Tolerations: []corev1.Toleration{v.Toleration}})
	}
	for i, v := range now.Taints {
		now.Taints[i].Causes = c.taintCauses(v.Taints)
	}
	for i, v := range now.Selectors {
		now.Selectors[i].Causes = c.podCauses(
			corev1.PodSpec{NodeSelector: v.NodeSelector, Affinity: &corev1.Affinity{NodeAffinity: v.NodeAffinity}},
		)
	}
	c.evict(now.Eviction)
	c.schedule(now.Scheduling)

	if *record {
		var b bytes.Buffer
		w := must(gzip.NewWriterLevel(&b, gzip.BestCompression))
		require.NoError(t, json.NewEncoder(w).Encode(now))
		require.NoError(t, w.Close())
		require.NoError(
			t,
			os.WriteFile(filepath.Join(root, "toleration/tolerationtest/recorded.json.gz"), b.Bytes(), 0o644),
		)
		return
	}
	require.Equal(t, tolerationtest.ValidationCases(), now.Tolerations)
	require.Equal(t, tolerationtest.TaintCases(), now.Taints)
	require.Equal(t, tolerationtest.SelectorCases(), now.Selectors)
	require.Equal(t, tolerationtest.SchedulingCases(), now.Scheduling)
	// A busy machine delays an eviction, but cannot hasten it.
	for i, e := range tolerationtest.EvictionCases() {
		require.Equal(t, e.Evicted, now.Eviction[i].Evicted, e.Name)
		require.GreaterOrEqual(t, now.Eviction[i].After.Seconds(), e.After.Seconds()-2, e.Name)
	}
}
