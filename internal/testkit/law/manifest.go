package law

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/toleration/tolerationtest"
)

// workloadKind is a kind, and the path to its pod specs. A "*" stands for a list.
type workloadKind struct {
	apiVersion, kind, path string
}

// Manifest returns a random workload, and its text in a random mix of styles.
// The printer shares no code with the module's own.
func Manifest(g *tolerationtest.Generator, seed uint64) (object map[string]any, text string) {
	random := rand.New(rand.NewPCG(seed, 1))

	kind := pick(random,
		workloadKind{apiVersion: "apps/v1", kind: "Deployment", path: "spec.template.spec"},
		workloadKind{apiVersion: "v1", kind: "Pod", path: "spec"},
		workloadKind{apiVersion: "batch/v1", kind: "CronJob", path: "spec.jobTemplate.spec.template.spec"},
		workloadKind{apiVersion: "ray.io/v1", kind: "RayCluster", path: "spec.workerGroupSpecs.*.template.spec"},
	)
	path := strings.Split(kind.path, ".")

	object = map[string]any{
		"apiVersion": kind.apiVersion,
		"kind":       kind.kind,
		path[0]:      podSpecsAt(path[1:], random, g),
	}
	object["metadata"] = map[string]any{"name": "web", "annotations": map[string]any{"note": prose(random)}}

	return object, printManifest(object, random)
}

func pick[T any](random *rand.Rand, items ...T) T {
	return items[random.IntN(len(items))]
}

// must panics on an error in converting generated values, which would be a bug in the generator.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// prose returns a string that YAML can spell in some odd way, or that needs quotes.
func prose(random *rand.Rand) string {
	return pick(random,
		"plain", "two\nlines\n", "kept\n\n", "# no comment", "é 世界 😀", "a: b", "it's", "long words that fold")
}

// podSpecsAt returns the maps and lists that lead along a path to random pod specs.
func podSpecsAt(path []string, random *rand.Rand, g *tolerationtest.Generator) any {
	switch {
	case len(path) == 0:
		return podSpecContent(g.PodSpec(), random)
	case path[0] == "*":
		return []any{podSpecsAt(path[1:], random, g), podSpecsAt(path[1:], random, g)}
	default:
		return map[string]any{path[0]: podSpecsAt(path[1:], random, g)}
	}
}

// podSpecContent returns a spec as unstructured content. Sometimes its placement
// fields, or the whole of it, are null or empty, as they are in real manifests.
func podSpecContent(spec *corev1.PodSpec, random *rand.Rand) any {
	spec.Containers[0].Args = []string{prose(random)}
	content := must(runtime.DefaultUnstructuredConverter.ToUnstructured(spec))
	if random.IntN(3) == 0 {
		content["hostname"] = prose(random)
	}

	switch random.IntN(12) {
	case 0:
		content["tolerations"] = nil
	case 1:
		content["tolerations"] = []any{}
		content["nodeSelector"] = map[string]any{}
	case 2:
		content["nodeSelector"] = nil
		content["affinity"] = map[string]any{}
	case 3:
		return pick[any](random, nil, map[string]any{})
	}
	return content
}

// printManifest prints an object as JSON or as YAML, with random line endings.
func printManifest(object map[string]any, random *rand.Rand) string {
	p := printer{random: random, mapIndent: 1 + random.IntN(4), listIndent: 2 * random.IntN(2)}

	var text string
	switch random.IntN(8) {
	case 0:
		text = string(must(json.Marshal(object)))
	case 1:
		indent := pick(random, "  ", "    ", "\t")
		text = string(must(json.MarshalIndent(object, "", indent))) + "\n"
	case 2:
		text = "---\n" + p.flow(object, "") + "\n"
	default:
		text = strings.TrimPrefix(p.blockMap(object, ""), "\n") + "\n"
	}

	// The last line break may be a part of a "|" scalar.
	if random.IntN(4) == 0 && !strings.Contains(text, "|") {
		text = strings.TrimSuffix(text, "\n")
	}
	if random.IntN(4) == 0 {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}

// Deployments returns a stream of n Deployments, of 500 bytes each.
func Deployments(n int) (stream []byte) {
	for i := range n {
		stream = fmt.Appendf(stream, `---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-%[1]d
  namespace: production
spec:
  replicas: 2
  selector:
    matchLabels:
      app: service-%[1]d
  template:
    metadata:
      labels:
        app: service-%[1]d
    spec:
      tolerations:
      - key: gpu
        operator: Exists
      containers:
      - name: main
        image: example.com/service:1.%[1]d
        ports:
        - containerPort: 8080
        resources:
          requests:
            cpu: 100m
`, i)
	}
	return stream
}
