package law

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// Manifest returns a random workload, and its text in a random mix of styles.
// The printer shares no code with the module's own.
func Manifest(g *tolerationtest.Generator, seed uint64) (object map[string]any, text string) {
	p := printer{Rand: rand.New(rand.NewPCG(seed, 1))}
	kind := [][]string{
		{"apps/v1", "Deployment", "spec", "template", "spec"},
		{"v1", "Pod", "spec"},
		{"batch/v1", "CronJob", "spec", "jobTemplate", "spec", "template", "spec"},
		{"ray.io/v1", "RayCluster", "spec", "workerGroupSpecs", "*", "template", "spec"},
	}[p.IntN(4)]
	object, _ = p.nest(kind[2:], g).(map[string]any)
	object["apiVersion"], object["kind"] = kind[0], kind[1]
	object["metadata"] = map[string]any{"name": "web", "annotations": map[string]any{"note": p.prose()}}

	p.step, p.dashIndent = 1+p.IntN(4), 2*p.IntN(2)
	switch p.IntN(8) {
	case 0:
		b, _ := json.Marshal(object)
		text = string(b)
	case 1:
		b, _ := json.MarshalIndent(object, "", []string{"  ", "    ", "\t"}[p.IntN(3)])
		text = string(b) + "\n"
	case 2:
		text = "---\n" + p.flow(object, "") + "\n"
	default:
		text = strings.TrimPrefix(p.block(object, ""), "\n") + "\n"
	}
	if p.IntN(4) == 0 && !strings.Contains(text, "|") {
		text = strings.TrimSuffix(text, "\n")
	}
	if p.IntN(4) == 0 {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	return object, text
}

type printer struct {
	*rand.Rand
	step, dashIndent int
}

func (p printer) prose() string {
	return []string{"plain", "two\nlines\n", "kept\n\n", "# no comment", "é 世界 😀", "a: b", "it's", "long words that fold"}[p.IntN(8)]
}

func (p printer) nest(path []string, g *tolerationtest.Generator) any {
	switch {
	case len(path) == 0:
		return p.podSpec(g.PodSpec())
	case path[0] == "*":
		return []any{p.nest(path[1:], g), p.nest(path[1:], g)}
	}
	return map[string]any{path[0]: p.nest(path[1:], g)}
}

func (p printer) podSpec(spec *corev1.PodSpec) any {
	spec.Containers[0].Args = []string{p.prose()}
	m, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(spec)
	if p.IntN(3) == 0 {
		m["hostname"] = p.prose()
	}
	switch p.IntN(12) {
	case 0:
		m["tolerations"] = nil
	case 1:
		m["tolerations"], m["nodeSelector"] = []any{}, map[string]any{}
	case 2:
		m["nodeSelector"], m["affinity"] = nil, map[string]any{}
	case 3:
		return []any{nil, map[string]any{}}[p.IntN(2)]
	}
	return m
}

func (p printer) keys(m map[string]any) []string {
	keys := slices.Sorted(maps.Keys(m))
	p.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys
}

func (p printer) comment() string { return []string{"", "", "", "", "", " # é, ]", "  "}[p.IntN(7)] }

// block prints a collection, starting with a line break.
func (p printer) block(v any, indent string) (text string) {
	above := func() string {
		return []string{"", "", "", "", "", "\n", "\n# above", "\n" + indent + "# above"}[p.IntN(8)]
	}
	line := func(s string) {
		// A blank line would join a "|+" scalar, and an indented comment any "|" scalar.
		if !strings.Contains(text, "|") {
			text += above()
		}
		text += "\n" + indent + s
	}
	m, _ := v.(map[string]any)
	for _, key := range p.keys(m) {
		line(p.scalar(key) + ":" + p.value(m[key], indent))
	}
	items, _ := v.([]any)
	dash := "-" + strings.Repeat(" ", 1+2*p.IntN(2))
	for _, item := range items {
		if m, ok := item.(map[string]any); ok && len(m) > 0 && p.IntN(5) > 0 {
			inner := p.block(m, indent+strings.Repeat(" ", len(dash)))
			if first := strings.TrimLeft(inner, "\n "); first[0] != '#' {
				line(dash + first)
			} else {
				line("-" + inner)
			}
		} else {
			line(dash + p.flow(item, indent+" ") + p.comment())
		}
	}
	return text
}

// value prints what follows the colon of a key at indent.
func (p printer) value(v any, indent string) string {
	deeper := indent + strings.Repeat(" ", p.step)
	switch v := v.(type) {
	case nil:
		return []string{"", " null", " ~"}[p.IntN(3)] + p.comment()
	case string:
		switch {
		case strings.HasSuffix(v, "\n") && p.IntN(4) > 0:
			header := " |"
			if strings.HasSuffix(v, "\n\n") {
				header = " |+"
			}
			return header + strings.ReplaceAll("\n"+strings.TrimSuffix(v, "\n"), "\n", "\n"+deeper)
		case strings.HasPrefix(v, "long") && p.IntN(2) == 0:
			return " " + strings.ReplaceAll(v, " ", "\n"+deeper)
		}
	case map[string]any:
		if len(v) > 0 && p.IntN(7) > 0 {
			return p.comment() + p.block(v, deeper)
		}
	case []any:
		if len(v) > 0 && p.IntN(5) > 0 {
			return p.comment() + p.block(v, indent+strings.Repeat(" ", p.dashIndent))
		}
	}
	return " " + p.flow(v, deeper) + p.comment()
}

func (p printer) flow(v any, indent string) string {
	var parts []string
	open := "["
	end := "]"
	switch v := v.(type) {
	case nil:
		return "null"
	case string:
		return p.scalar(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case []any:
		for _, item := range v {
			parts = append(parts, p.flow(item, indent+"  "))
		}
	case map[string]any:
		open = "{"
		end = "}"
		for _, key := range p.keys(v) {
			parts = append(parts, p.scalar(key)+": "+p.flow(v[key], indent+"  "))
		}
	}
	if len(parts) == 0 || p.IntN(3) > 0 {
		pad := []string{"", " "}[p.IntN(2)]
		return open + pad + strings.Join(parts, ", ") + pad + end
	}
	for i, part := range parts {
		if i < len(parts)-1 || p.IntN(2) == 0 {
			part += ","
		}
		open += "\n" + indent + "  " + part + p.comment()
	}
	return open + "\n" + indent + end
}

var safeWord = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9./-]{4,}$`)

func (p printer) scalar(s string) string {
	switch {
	case safeWord.MatchString(s) && p.IntN(5) > 0:
		return s
	case !strings.Contains(s, "\n") && p.IntN(2) == 0:
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	}
	return strconv.Quote(s)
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

// Placement returns a random valid placement.
func Placement(g *tolerationtest.Generator) patch.Placement { return patch.PlacementOf(g.PodSpec()) }

// Change returns a random change: an addition, a removal of some of what is
// there, or a rearrangement.
func Change(g *tolerationtest.Generator, seed uint64) patch.Change {
	p := Placement(g)
	kind := rand.New(rand.NewPCG(seed, 2)).IntN(6)
	return func(current *patch.Placement) error {
		r := rand.New(rand.NewPCG(seed, 3))
		some := current.DeepCopy()
		some.Tolerations = slices.DeleteFunc(some.Tolerations, func(corev1.Toleration) bool { return r.IntN(3) == 0 })
		switch kind {
		case 0:
			return patch.Remove(*some)(current)
		case 2:
			// Fields go from within entries that stay.
			for i := range current.Tolerations {
				current.Tolerations[i].Effect, current.Tolerations[i].TolerationSeconds = "", nil
			}
			current.NodeSelector = nil
			return nil
		case 1:
			current.Tolerations = append(p.DeepCopy().Tolerations, some.Tolerations...)
			r.Shuffle(len(current.Tolerations)/2, reflect.Swapper(current.Tolerations))
			current.NodeSelector = p.NodeSelector
			current.NodeAffinity = p.NodeAffinity
			return nil
		}
		return patch.Add(p)(current)
	}
}
