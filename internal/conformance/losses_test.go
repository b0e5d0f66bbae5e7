package conformance

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/internal/testkit/law"
)

func fault(t testing.TB, name string) string {
	return folder{TB: t, dir: filepath.Join(root, "cmd/tolerate/testdata/faults")}.read(name)
}

func TestAWalkKeepsTheBasesList(t *testing.T) {
	f := newFolder(t, map[string]string{
		"base/kustomization.yaml":    "resources: [all.yaml]\n",
		"base/all.yaml":              deploymentYAML("web", "tolerations: [{key: keep, operator: Exists}]"),
		"overlay/kustomization.yaml": "resources: [../base]\npatches: [{path: replicas.yaml}, {path: image.yaml}]\n",
		"overlay/replicas.yaml":      "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}\n",
		"overlay/image.yaml":         deploymentYAML("web", ""),
	})
	f.run("tolerate add -t zz -i .")
	require.Equal(t, []string{"/web keep,zz "}, tolerationsIn(f.run("kustomize build overlay")))
}

func TestApplyGivesOneDocumentForEachObject(t *testing.T) {
	c := newCluster(t)
	c.installCRDs(
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: kafkas.kafka.strimzi.io},
  spec: {group: kafka.strimzi.io, scope: Namespaced, names: {kind: Kafka, plural: kafkas}, versions: [{name: v1, served: true, storage: true,
  schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`,
	)
	const kafka = "apiVersion: kafka.strimzi.io/v1\nkind: Kafka\nmetadata: {name: k}\nspec: {kafka: {version: a}, entityOperator: {topicOperator: {}}}\n"
	c.kubectl(kafka, "create", "-f", "-")
	partial := c.pipe(kafka, strings.Fields("tolerate patch --format apply -t zz -f -")...)
	c.kubectl(partial, "apply", "--server-side", "--field-manager", "placer", "-f", "-")
	require.Equal(t, 2, strings.Count(c.kubectl("", "get", "kafka", "k", "-o", "jsonpath={.spec}"), `"zz"`))
}

func TestHelmStillDeletesADefault(t *testing.T) {
	f := newFolder(
		t,
		map[string]string{
			"old.yaml":          fault(t, "helm-null-values.yaml"),
			"chart/values.yaml": "manager: {nodeSelector: {kubernetes.io/os: linux}}",
		},
	)
	f.write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 0.1.0}")
	f.write("chart/templates/pod.yaml", "kind: Pod\nspec: {{ toJson .Values.manager }}\n")
	f.write("new.yaml", f.run("tolerate patch --format helm -f old.yaml --path manager --node-selector pool=front"))
	require.Equal(t, []string{"/  pool=front"}, tolerationsIn(f.run("helm template ./chart -f new.yaml")))
}

func TestKubectlReadsJoinedFiles(t *testing.T) {
	c := newCluster(t)
	for _, name := range []string{"a", "b"} {
		c.write(name+".yaml", deploymentYAML(name+"-yaml", ""))
		c.write(name+".json", string(must(json.MarshalIndent(decode(t, deploymentYAML(name+"-json", "")), "", "\t"))))
	}
	for _, files := range []string{"a.json a.yaml", "a.yaml a.json", "a.json b.json b.yaml", "a.json b.json"} {
		const firstKeys = "jsonpath={.spec.template.spec.tolerations[0].key} "
		joined := c.run("tolerate add -t zz " + files)
		keys := c.kubectl(joined, "create", "--dry-run=server", "-f", "-", "-o", firstKeys)
		require.Equal(t, strings.Repeat("zz ", len(strings.Fields(files))), keys, files)
	}
}

func TestPatchAppliesEveryDiff(t *testing.T) {
	for name, save := range law.WaysToSave() {
		t.Run(name, func(t *testing.T) {
			const file = "odd\tname.yaml"
			f := newFolder(t, map[string]string{file: save("kind: Pod\nspec:\n  x: 1\n")})
			diff, stderr, status := f.try("", "tolerate", "add", "-t", "zz", "--diff", file)
			if strings.HasPrefix(name, "UTF-16") {
				require.Equal(t, 2, status)
				require.Contains(t, stderr, "UTF-16")
				return
			}
			want := f.run("tolerate add -t zz", file)
			f.pipe(diff, "patch", "-p0", "--binary")
			require.Equal(t, want, f.read(file))
		})
	}
}

func TestCheckAgreesOnWhatAdmissionReads(t *testing.T) {
	c := newCluster(t)
	refuses := func(manifest string) bool {
		_, _, status := c.try(manifest, "tolerate", "check")
		return status == 1
	}
	for _, class := range []string{fault(t, "runtimeclass.yaml"), strings.Replace(fault(t, "runtimeclass.yaml"), "Bogus", "Exists", 1)} {
		_, _, status := c.try(class, "kubectl", "create", "--dry-run=server", "-f", "-")
		require.Equal(t, status != 0, refuses(class), class)
	}
	const tolerations, selector = "scheduler.alpha.kubernetes.io/defaultTolerations", "scheduler.alpha.kubernetes.io/node-selector"
	for _, a := range [][2]string{
		{tolerations, `{"key": "a"}`}, {tolerations, `[{"key": "a"}]`}, {tolerations, `[{"Key": "a", "operator": "Bogus"}]`}, {tolerations, "- key: a"}, {tolerations, ""},
		{selector, "a=b, c=d"}, {selector, "a: b"}, {selector, "a in (b)"}, {selector, ""},
	} {
		ns := &corev1.Namespace{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"}}
		ns.Name = unique("annotated-")
		ns.Annotations = map[string]string{a[0]: a[1]}
		manifest := string(must(json.Marshal(ns)))
		c.create(ns)
		err := c.Create(
			c.ctx,
			&corev1.Pod{
				ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: "p"},
				Spec:       corev1.PodSpec{Containers: container()},
			},
			client.DryRunAll,
		)
		require.Equal(t, err != nil, refuses(manifest), "%q: %v", a, err)
	}
}

// The limit is on data, since the addresses that Go and its threads reserve vary from run to run.
func TestAHugeDocumentIsRefusedWithinAGigabyte(t *testing.T) {
	need(t, "tolerate")
	for values, want := range map[int]int{6_000_000: 2, 990_000: 0} {
		f := newFolder(
			t,
			map[string]string{"big.yaml": "kind: ConfigMap\ndata: [" + strings.Repeat("1,", values) + "1]\n"},
		)
		_, stderr, status := f.try("", "sh", "-c", "ulimit -d 1000000; tolerate check big.yaml")
		require.Equal(t, want, status, stderr)
		require.NotContains(t, stderr, "out of memory")
	}
}
