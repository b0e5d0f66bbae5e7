package conformance

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func decode(t testing.TB, text string) *unstructured.Unstructured {
	var u unstructured.Unstructured
	require.NoError(t, utilyaml.Unmarshal([]byte(text), &u.Object))
	return &u
}

func TestCoreDNSGainsOneLine(t *testing.T) {
	f, before := newFolder(t, nil), public(t, "coredns/coredns.yaml.sed")
	after := f.run("tolerate add -t *", filepath.Join(root, "../shared/public/coredns/coredns.yaml.sed"))
	const last = "          operator: \"Exists\"\n"
	require.Equal(t, strings.Replace(before, last, last+"        - operator: Exists\n", 1), after)
	require.NotEqual(t, before, after)
	require.Equal(t, before, f.pipe(after, "tolerate", "remove", "-t", "*"))
}

func TestPublicWorkloadsOnlyGainLines(t *testing.T) {
	for _, name := range []string{
		"flux/helm-controller.yaml", "flux/kustomize-controller.yaml", "coredns/coredns.yaml.sed",
		"kube-prometheus/prometheusAdapter-deployment.yaml", "kube-prometheus/grafana-deployment.yaml", "kube-prometheus/kubeStateMetrics-deployment.yaml",
		"kube-prometheus/nodeExporter-daemonset.yaml", "kube-prometheus/prometheus-prometheus.yaml", "kube-prometheus/alertmanager-alertmanager.yaml",
	} {
		t.Run(name, func(t *testing.T) {
			before, p := public(t, name), awkward
			p.NodeAffinity = awkward.NodeSelector.Requirements().Affinity()
			out, changed, err := patch.EditYAML([]byte(before), patch.Add(p))
			require.NoError(t, err)
			require.Len(t, changed, 1)

			rest := strings.Split(string(out), "\n")
			for line := range strings.SplitSeq(before, "\n") {
				i := slices.Index(rest, line)
				require.GreaterOrEqual(t, i, 0, "lost %q", line)
				rest = rest[i+1:]
			}
			docs := strings.Split(string(out), "\n---\n")
			for i, doc := range strings.Split(before, "\n---\n") {
				want := decode(t, doc)
				if want.GetKind() == changed[0].Kind {
					require.True(t, must(patch.EditObject(want, patch.Add(p), nil)))
				}
				require.Equal(t, want, decode(t, docs[i]))
			}
			require.Empty(t, must(patch.Check([]byte(before), toleration.Features{})))
			back, _, err := patch.EditYAML(out, patch.Remove(p))
			require.NoError(t, err)
			require.Equal(t, before, string(back))

			f := newFolder(t, map[string]string{"a file": before, "p.json": string(must(json.Marshal(p)))})
			f.pipe(f.run("tolerate add --diff --placement p.json", "a file"), "patch", "-p0")
			require.Equal(t, string(out), f.run("cat", "a file"))
		})
	}
}
