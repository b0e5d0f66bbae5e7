package toleration_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// The texts here come from really printing the types, so this test shows what
// each release of k8s.io/api prints when it is run against that release.
func FuzzReadsWhatGoPrints(f *testing.F) {
	law.Check(f, 200, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		ts := []corev1.Toleration(g.Tolerations())
		timed := slices.ContainsFunc(ts, func(t corev1.Toleration) bool { return t.TolerationSeconds != nil })
		for _, verb := range []string{"%v", "%+v", "%#v"} {
			text := fmt.Sprintf(verb, ts)
			if timed {
				_, err := toleration.ParseList(text)
				require.ErrorContains(t, err, "address", text)
			} else {
				requireReads(t, ts, text)
			}
		}
		var pointers []*corev1.Toleration
		for i := range ts {
			pointers = append(pointers, &ts[i])
			requireReads(t, ts[i:i+1], ts[i].String())
		}
		requireReads(t, ts, fmt.Sprint(pointers))
		_, inSpec, _ := strings.Cut((&corev1.PodSpec{Tolerations: ts}).String(), ",Tolerations:")
		inSpec, _, _ = strings.Cut(inSpec, "HostAliases:")
		requireReads(t, ts, "Tolerations:"+inSpec)

		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&corev1.PodSpec{Tolerations: ts})
		require.NoError(t, err)
		if len(ts) > 0 {
			requireReads(t, ts, fmt.Sprint(content["tolerations"]))
			requireReads(t, ts, fmt.Sprintf("%#v", content["tolerations"]))
		}

		taints := g.Taints()
		if len(taints) > 0 && seed%2 == 0 {
			taints[0].TimeAdded = &metav1.Time{
				Time: time.Unix(int64(seed%4e9), 0).In([]*time.Location{time.UTC, time.Local}[seed/2%2]),
			}
		}
		for _, verb := range []string{"%v", "%+v", "%#v"} {
			requireReadsTaints(t, taints, fmt.Sprintf(verb, taints))
		}
		for i := range taints {
			requireReadsTaints(t, taints[i:i+1], taints[i].String())
		}
	})
}

func requireReads(t *testing.T, want toleration.List, text string) {
	t.Helper()
	for _, s := range []toleration.Syntax{toleration.Auto, toleration.Go} {
		got, err := s.Parse(text)
		require.NoError(t, err, text)
		require.True(t, want.Equal(got), "%s gave %v", text, got)
	}
}

func requireReadsTaints(t *testing.T, want []corev1.Taint, text string) {
	t.Helper()
	got, err := toleration.ParseTaints(text)
	require.NoError(t, err, text)
	require.True(t, equality.Semantic.DeepEqual(want, got), "%s gave %v", text, got)
}
