package conformance

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// awkward has the strings that YAML, Helm and HCL like to turn into something else.
var awkward = patch.Placement{
	Tolerations: toleration.MustParseList(
		"y=true:NoSchedule,on=010:NoExecute:0,example.com/pool=1.10,null=yes,1e3=2026-01-01",
	),
	NodeSelector: nodeselector.MustParse("y=true,on=yes,a=010,b=1.10,example.com/pool=batch,for=,010=null"),
}

func deploymentYAML(name, placement string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: "` + name + `"}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: main, image: example.com/main}]
      ` + placement + "\n"
}

func (c cluster) stored(name string) patch.Placement {
	d := appsv1.Deployment{ObjectMeta: c.meta(name)}
	c.refresh(&d)
	p, err := patch.Read(&d, nil)
	require.NoError(c, err)
	return p
}

func (c cluster) build(files map[string]string) {
	c.Helper()
	c.kubectl(newFolder(c.TB, files).run("kustomize build"), "apply", "-f", "-")
}

// helmValues returns the values that a chart sees, given these shell words.
func (f folder) helmValues(args string) []byte {
	f.Helper()
	need(f, "helm")
	chart := must(filepath.Abs("testdata/chart"))
	var values corev1.ConfigMap
	require.NoError(f, yaml.Unmarshal([]byte(f.run("sh -c", `helm template --no-hooks "$0" `+args, chart)), &values))
	return []byte(values.Data["values"])
}

func TestEveryFormatIsReadByItsProgram(t *testing.T) {
	// The name is a regular expression that matches the bystander's too.
	const name, bystander = "a.b", "axb"
	viaKubectl := func(kind string) func(cluster, string) patch.Placement {
		return func(c cluster, text string) patch.Placement {
			c.kubectl("", "patch", "deployment", name, "--type", kind, "-p", text)
			return c.stored(name)
		}
	}
	both := deploymentYAML(name, "") + "---\n" + deploymentYAML(bystander, "")
	viaKustomize := func(c cluster, text string) patch.Placement {
		c.build(map[string]string{"kustomization.yaml": text + "resources: [all.yaml]\n", "all.yaml": both})
		return c.stored(name)
	}
	viaHelm := func(c cluster, args string) patch.Placement {
		var values map[string]map[string]patch.Placement
		require.NoError(c, json.Unmarshal(c.helmValues(args), &values))
		return values["global"]["it's.a,b=c[0]"]
	}
	readers := map[patch.Format]func(c cluster, text string) patch.Placement{
		patch.StrategicMerge: viaKubectl("strategic"),
		patch.MergePatch:     viaKubectl("merge"),
		patch.JSONPatch:      viaKubectl("json"),
		patch.Kustomize:      viaKustomize,
		patch.HelmArgs:       viaHelm,

		patch.ServerSideApply: func(c cluster, text string) patch.Placement {
			c.kubectl(text, "apply", "--server-side", "--field-manager", "placer", "-f", "-")
			return c.stored(name)
		},
		patch.KustomizeAppend: func(c cluster, text string) patch.Placement {
			c.build(
				map[string]string{
					"kustomization.yaml":       "{resources: [all.yaml], components: [place]}",
					"all.yaml":                 both,
					"place/kustomization.yaml": text,
				},
			)
			return c.stored(name)
		},
		patch.HelmValues: func(c cluster, text string) patch.Placement {
			c.write("values.yaml", text)
			return viaHelm(c, "-f values.yaml")
		},
		patch.TerraformKustomize: func(c cluster, text string) patch.Placement { return viaKustomize(c, c.kustomizationOf(text)) },
		patch.Terraform:          readTerraform,
		patch.NamespaceDefaults: func(c cluster, text string) patch.Placement {
			c.kubectl(text, "apply", "-f", "-")
			spec := c.awaitAdmission("y")
			return patch.Placement{Tolerations: spec.Tolerations, NodeSelector: spec.NodeSelector}
		},
	}
	for _, format := range patch.Formats() {
		if format == patch.AdmissionPolicy {
			continue // it needs a feature gate, so TestAdmissionPolicy has a control plane of its own
		}
		t.Run(string(format), func(t *testing.T) {
			c := newCluster(t)
			c.kubectl(both, "apply", "-f", "-")
			target := patch.Target{Kind: "Deployment", Name: name}
			switch format {
			case patch.HelmValues, patch.HelmArgs:
				target.Path = []string{"global", "it's.a,b=c[0]"}
			case patch.NamespaceDefaults:
				target.Namespace = c.namespace
			}
			text, err := patch.Render(format, awkward, target)
			require.NoError(t, err)
			require.Equal(t, awkward, readers[format](c, string(text)))
			require.Zero(t, c.stored(bystander))
		})
	}
}

// readTerraform has the Kubernetes provider create a Deployment with these blocks.
func readTerraform(c cluster, text string) patch.Placement {
	require.Equal(c, text, c.pipe(text, "tofu", "fmt", "-"))
	// conda-forge puts providers in a folder beside that of its programs.
	plugins := filepath.Join(need(c, "tofu"), "../../plugins")
	const provider = "registry.terraform.io/hashicorp/kubernetes"
	if _, err := os.Stat(filepath.Join(plugins, provider)); err != nil {
		missing(c, "the Terraform provider for Kubernetes")
	}
	c.write("main.tf", fmt.Sprintf(`
terraform {
  required_providers { kubernetes = { source = %q } }
}
provider "kubernetes" { config_path = %q }
resource "kubernetes_deployment_v1" "web" {
  wait_for_rollout = false
  metadata {
    namespace = %q
    name      = "web"
  }
  spec {
    selector { match_labels = { app = "web" } }
    template {
      metadata { labels = { app = "web" } }
      spec {
        container {
          name  = "main"
          image = "example.com/main"
        }
%s
      }
    }
  }
}
`, provider, os.Getenv("KUBECONFIG"), c.namespace, text))
	c.run("tofu init -plugin-dir", plugins)
	c.run("tofu apply -auto-approve")
	c.run("tofu plan -detailed-exitcode") // which fails if a second run would change anything
	return c.stored("web")
}

func TestHCLKeepsTemplateSyntaxAsText(t *testing.T) {
	const name = `${a}%{b}$${c}"\`
	attribute, err := patch.Render(patch.TerraformKustomize, awkward, patch.Target{Kind: "Pod", Path: []string{name}})
	require.NoError(t, err)
	var k struct{ Patches []struct{ Patch string } }
	require.NoError(t, yaml.Unmarshal([]byte(newFolder(t, nil).kustomizationOf(string(attribute))), &k))
	found, err := patch.Find([]byte(k.Patches[0].Patch), patch.Target{Path: []string{name}})
	require.NoError(t, err)
	require.Equal(t, awkward, found[0].Placement)
}

func TestKustomizeKeepsExistingTolerations(t *testing.T) {
	all := deploymentYAML("absent", "") + "---\n" +
		deploymentYAML("empty", "tolerations: []") + "---\n" +
		deploymentYAML("full", "tolerations: [{key: old, operator: Exists}]")
	for name, commands := range map[string][]string{
		"append": {"tolerate patch --format kustomize-append -t a,b --kind Deployment > place/kustomization.yaml", "echo 'components: [place]' >> kustomization.yaml"},
		"into":   {"tolerate patch --into . -f all.yaml -t first", "tolerate patch --into . -f all.yaml -t a,b"},
	} {
		t.Run(name, func(t *testing.T) {
			need(t, "tolerate")
			f := newFolder(
				t,
				map[string]string{
					"kustomization.yaml":       "resources: [all.yaml]\n",
					"all.yaml":                 all,
					"place/kustomization.yaml": "",
				},
			)
			f.run("sh -ec", strings.Join(commands, "\n"))
			found, err := patch.Find([]byte(f.run("kustomize build")))
			require.NoError(t, err)
			var got []string
			for _, w := range found {
				got = append(got, w.Placement.Tolerations.String())
			}
			require.Equal(t, []string{"a,b", "a,b", "old,a,b"}, got)
		})
	}
}

func TestHelmReadsHelmSet(t *testing.T) {
	f, g := newFolder(t, nil), tolerationtest.NewGenerator(1)
	var all toleration.List
	refused := 0
	for range 500 {
		l := toleration.List{g.Toleration()}
		if _, err := toleration.HelmSet.Format(l); errors.Is(err, errors.ErrUnsupported) {
			refused++
		} else {
			all = append(all, l...)
		}
	}
	require.InDelta(t, 150, refused, 100)
	text, err := toleration.HelmSet.Format(all)
	require.NoError(t, err)
	var values patch.Placement
	require.NoError(t, json.Unmarshal(f.helmValues("--set '"+text+"'"), &values))
	require.Equal(t, all, values.Tolerations)
}

func TestHelmRunsThePostRenderer(t *testing.T) {
	need(t, "tolerate")
	f := newFolder(t, nil)
	chart := must(filepath.Abs("testdata/chart"))
	f.run("helm plugin install", filepath.Join(root, "examples/postrenderer"))
	out := f.run(
		"helm template --post-renderer tolerate --post-renderer-args=--toleration=pool=batch:NoSchedule",
		chart,
	)
	found, err := patch.Find([]byte(out), patch.Target{Kind: "Job", Name: "migrate"})
	require.NoError(t, err)
	require.Equal(t, "pool=batch:NoSchedule", found[0].Placement.Tolerations.String())
}

func TestDescribeParsesBack(t *testing.T) {
	c, g := newCluster(t), tolerationtest.NewGenerator(2)
	for range 15 {
		pod := c.newPod(
			corev1.PodSpec{Containers: container(), Tolerations: append(g.Tolerations(), g.Tolerations()...)},
		)
		got, err := toleration.ParseList(c.kubectl("", "describe", "pod", pod.Name))
		require.NoError(t, err)
		// kubectl sorts by key before it prints.
		slices.SortStableFunc(
			pod.Spec.Tolerations,
			func(a, b corev1.Toleration) int { return strings.Compare(a.Key, b.Key) },
		)
		require.Equal(t, toleration.List(pod.Spec.Tolerations).String(), got.String())

		node := newNode(t, unique("node-"), "", nil)
		node.Spec.Taints = g.Taints()
		c.create(node)
		taints, err := toleration.ParseTaints(c.kubectl("", "describe", "node", node.Name))
		require.NoError(t, err)
		require.ElementsMatch(t, node.Spec.Taints, taints)
	}
}

// fieldAt returns a field of an object, or nil if it has none.
func fieldAt(object map[string]any, path ...string) any {
	value, _, err := unstructured.NestedFieldNoCopy(object, path...)
	if err != nil {
		return nil // a step on the way is no map
	}

	return value
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestKustomizeAppliesARemoval(t *testing.T) {
	all := deploymentYAML("web", "tolerations: [{key: old, operator: Exists}]\n      nodeSelector: {a: b, c: d}")
	change := patch.Remove(
		patch.Placement{Tolerations: toleration.MustParseList("old"), NodeSelector: nodeselector.MustParse("a=b")},
	)
	k := must(patch.EditKustomizationFrom([]byte("resources: [all.yaml]\n"), []byte(all), change))
	built := newFolder(t, map[string]string{"kustomization.yaml": string(k), "all.yaml": all}).run("kustomize build")
	require.Equal(
		t,
		patch.Placement{NodeSelector: nodeselector.MustParse("c=d")},
		must(patch.Find([]byte(built)))[0].Placement,
	)
}
