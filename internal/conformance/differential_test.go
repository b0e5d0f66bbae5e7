package conformance

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var (
	seed   = flag.Uint64("seed", 1, "of the differential tests")
	record = flag.Bool("record", false, "write the embedded cases, or the API baseline, anew")
)

func TestDifferentialValidation(t *testing.T) {
	c, g := newCluster(t), tolerationtest.NewGenerator(*seed)
	g.NearlyValid = true
	spec := field.NewPath("spec")
	var tolerations, taints, selectors, refused int
	for min(tolerations, taints, selectors) < 5000 {
		pod := g.PodSpec()
		errs := nodeselector.Labels(pod.NodeSelector).Validate(spec.Child("nodeSelector"))
		if pod.Affinity != nil {
			errs = append(errs, nodeselector.ValidateAffinity(pod.Affinity.NodeAffinity, spec.Child("affinity", "nodeAffinity"))...)
			selectors++
		}
		errs = append(errs, toleration.List(pod.Tolerations).Validate(spec.Child("tolerations"), toleration.Features{})...)
		require.Equal(t, c.podCauses(*pod), tolerationtest.Causes(errs), "%s", must(json.Marshal(pod)))
		tolerations, selectors, refused = tolerations+len(pod.Tolerations), selectors+min(len(pod.NodeSelector), 1), refused+min(len(errs), 1)

		if ts := g.Taints(); taints < 5000 {
			require.Equal(t, c.taintCauses(ts), tolerationtest.Causes(toleration.ValidateTaints(ts, field.NewPath("metadata", "taints"))), ts)
			taints += len(ts)
		}
	}
	t.Logf("%d tolerations, %d taints and %d selectors; %d Pods refused", tolerations, taints, selectors, refused)
}

func TestDifferentialScheduling(t *testing.T) {
	c, g := newCluster(t), tolerationtest.NewGenerator(*seed)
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
		strings.Fields(c.run("kube-apiserver --version"))[1], tolerationtest.ValidationCases(), tolerationtest.TaintCases(),
		tolerationtest.SelectorCases(), tolerationtest.SchedulingCases(), tolerationtest.EvictionCases(),
	}
	for i, v := range now.Tolerations {
		now.Tolerations[i].Causes = c.podCauses(corev1.PodSpec{Tolerations: []corev1.Toleration{v.Toleration}})
	}
	for i, v := range now.Taints {
		now.Taints[i].Causes = c.taintCauses(v.Taints)
	}
	for i, v := range now.Selectors {
		now.Selectors[i].Causes = c.podCauses(corev1.PodSpec{NodeSelector: v.NodeSelector, Affinity: &corev1.Affinity{NodeAffinity: v.NodeAffinity}})
	}
	c.evict(now.Eviction)
	c.schedule(now.Scheduling)

	if *record {
		var b bytes.Buffer
		w := must(gzip.NewWriterLevel(&b, gzip.BestCompression))
		require.NoError(t, json.NewEncoder(w).Encode(now))
		require.NoError(t, w.Close())
		require.NoError(t, os.WriteFile(filepath.Join(root, "toleration/tolerationtest/recorded.json.gz"), b.Bytes(), 0o644))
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
