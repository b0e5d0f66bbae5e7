package patch_test

import (
	"encoding/json"
	"fmt"
	"log"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// This moves a Deployment to the batch pool, and keeps the toleration that it has.
func Example() {
	deployment := &appsv1.Deployment{}
	spec := &deployment.Spec.Template.Spec
	spec.Tolerations = toleration.MustParseList("CriticalAddonsOnly")

	batch := patch.Placement{
		Tolerations:  toleration.MustParseList("pool=batch:NoSchedule"),
		NodeSelector: nodeselector.MustParse("pool=batch"),
	}
	changed, err := patch.EditObject(deployment, patch.Add(batch), nil)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(changed)
	fmt.Println(toleration.List(spec.Tolerations))
	fmt.Println(spec.NodeSelector)
	// Output:
	// true
	// CriticalAddonsOnly,pool=batch:NoSchedule
	// map[pool:batch]
}

func ExampleAdd() {
	spec := corev1.PodSpec{
		Tolerations:  toleration.MustParseList("gpu,drain:NoExecute:300"),
		NodeSelector: map[string]string{"disk": "ssd", "pool": "web"},
	}
	added := patch.Placement{
		Tolerations:  toleration.MustParseList("drain:NoExecute:30,pool=batch:NoSchedule"),
		NodeSelector: nodeselector.MustParse("pool=batch"),
	}
	if _, err := patch.EditSpec(&spec, patch.Add(added)); err != nil {
		log.Fatal(err)
	}

	fmt.Println(toleration.List(spec.Tolerations))
	fmt.Println(spec.NodeSelector)
	// Output:
	// gpu,drain:NoExecute:30,pool=batch:NoSchedule
	// map[disk:ssd pool:batch]
}

func ExampleDefault() {
	spec := corev1.PodSpec{NodeSelector: map[string]string{"pool": "web"}}
	defaults := patch.Placement{NodeSelector: nodeselector.MustParse("pool=batch,disk=ssd")}
	if _, err := patch.EditSpec(&spec, patch.Default(defaults)); err != nil {
		log.Fatal(err)
	}

	fmt.Println(spec.NodeSelector)
	// Output: map[disk:ssd pool:web]
}

func ExampleOwner_Diff() {
	const me patch.Owner = "batch.example.com"
	want := patch.Placement{NodeSelector: nodeselector.MustParse("pool=batch")}

	deployment := &appsv1.Deployment{}
	deployment.ResourceVersion = "41"
	body, err := me.Diff(deployment, want, types.MergePatchType, nil)
	if err != nil {
		log.Fatal(err)
	}

	// A controller sends the body with client.RawPatch. It holds the change and the owner's record.
	var sent appsv1.Deployment
	if err := json.Unmarshal(body, &sent); err != nil {
		log.Fatal(err)
	}

	fmt.Println(sent.ResourceVersion, sent.Spec.Template.Spec.NodeSelector)
	for name := range sent.Annotations {
		fmt.Println(name)
	}
	// Output:
	// 41 map[pool:batch]
	// batch.example.com/owned-placement
}

func ExampleOwner_EditTaints() {
	const me patch.Owner = "gpu.example.com"
	node := &corev1.Node{}
	node.Spec.Taints = []corev1.Taint{{Key: "spot", Effect: corev1.TaintEffectNoSchedule}}

	gpu := toleration.Taints{{Key: "gpu", Value: "t4", Effect: corev1.TaintEffectNoSchedule}}
	for _, want := range []toleration.Taints{gpu, nil} {
		if _, err := me.EditTaints(node, want); err != nil {
			log.Fatal(err)
		}

		fmt.Println(toleration.Taints(node.Spec.Taints))
	}
	// Output:
	// spot:NoSchedule,gpu=t4:NoSchedule
	// spot:NoSchedule
}

func ExampleCatalog() {
	var catalog patch.Catalog
	if err := catalog.Define(patch.Target{Kind: "Crawler", Path: []string{"spec", "pod"}}); err != nil {
		log.Fatal(err)
	}

	const manifest = `apiVersion: example.com/v1
kind: Crawler
spec:
  depth: 3
`
	batch := patch.Placement{NodeSelector: nodeselector.MustParse("pool=batch")}
	out, _, err := patch.Scope{Catalog: &catalog}.EditYAML([]byte(manifest), patch.Add(batch))
	if err != nil {
		log.Fatal(err)
	}

	fmt.Print(string(out))
	// Output:
	// apiVersion: example.com/v1
	// kind: Crawler
	// spec:
	//   depth: 3
	//   pod:
	//     nodeSelector:
	//       "pool": "batch"
}

func ExampleDiff() {
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Tolerations: toleration.MustParseList("gpu")}}
	pod.ResourceVersion = "41"
	body, err := patch.Diff(pod, patch.Add(batch), types.MergePatchType, nil)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(string(body))
	// Output: {"spec":{"tolerations":[{"key":"gpu","operator":"Exists"},{"key":"pool","operator":"Equal","value":"batch","effect":"NoSchedule"}]},"metadata":{"resourceVersion":"41"}}
}

func ExampleEditSpec() {
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	var spec corev1.PodSpec
	fmt.Println(patch.EditSpec(&spec, patch.Add(batch)))
	fmt.Println(patch.EditSpec(&spec, patch.Add(batch)))
	// Output:
	// true <nil>
	// false <nil>
}

// Any function that edits a placement can serve as the change.
func ExampleEditObject() {
	template := &corev1.PodTemplate{}
	changed, err := patch.EditObject(template, func(p *patch.Placement) error {
		p.NodeSelector = map[string]string{"pool": "batch"}
		return nil
	}, nil)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(changed, template.Template.Spec.NodeSelector)
	// Output: true map[pool:batch]
}

func ExampleRead() {
	p, err := patch.Read(&corev1.Pod{Spec: corev1.PodSpec{Tolerations: toleration.MustParseList("gpu")}}, nil)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(p.Tolerations)
	// Output: gpu
}

func ExampleEditYAML() {
	const manifest = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  tolerations:
    - key: gpu # for the encoder
      operator: Exists
`
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	out, _, err := patch.EditYAML([]byte(manifest), patch.Add(batch))
	if err != nil {
		log.Fatal(err)
	}

	fmt.Print(string(out))
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata: {name: web}
	// spec:
	//   tolerations:
	//     - key: gpu # for the encoder
	//       operator: Exists
	//     - key: "pool"
	//       operator: Equal
	//       value: "batch"
	//       effect: NoSchedule
}

func ExampleFind() {
	const manifest = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  tolerations:
    - key: gpu # for the encoder
      operator: Exists
`
	workloads, err := patch.Find([]byte(manifest))
	if err != nil {
		log.Fatal(err)
	}

	for _, w := range workloads {
		fmt.Println(w.Line, w.Target, w.Placement.Tolerations)
	}
	// Output: 4 Pod web at spec gpu
}

func ExampleCheck() {
	const manifest = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  tolerations:
    - key: gpu # for the encoder
      operator: Exists
`
	findings, err := patch.Check([]byte(manifest+"      value: true\n"), toleration.Features{})
	if err != nil {
		log.Fatal(err)
	}

	for _, f := range findings {
		fmt.Printf("%d:%d: %s: %s\n", f.Line, f.Column, f.Field, f.Message)
	}
	// Output:
	// 7:17: spec.tolerations[0].operator: Invalid value: "true": the operator Exists takes no value
	// 8:14: spec.tolerations[0].value: must be a string, but is a boolean; quote it: "true"
}

func ExampleParsePlacement() {
	p, err := patch.ParsePlacement([]byte("nodeSelector: {gpu: true}\ntolerations: [{key: gpu, operator: Exists}]"))
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(p.NodeSelector, p.Tolerations)
	// Output: gpu=true gpu
}

func ExampleRender() {
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	out, err := patch.Render(patch.HelmArgs, batch, patch.Target{Path: []string{"controller"}})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Print(string(out))
	// Output: --set-json 'controller.tolerations=[{"key":"pool","operator":"Equal","value":"batch","effect":"NoSchedule"}]'
}

func ExampleEditKustomization() {
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	out, err := patch.EditKustomization([]byte("resources: [web.yaml] # ours\n"), batch, patch.Target{Kind: "Pod"})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Print(string(out))
	// Output:
	// resources: [web.yaml] # ours
	// patches:
	// - target:
	//     version: v1
	//     kind: Pod
	//   patch: |
	//     apiVersion: v1
	//     kind: Pod
	//     metadata:
	//       name: tolerate-placement
	//     spec:
	//       tolerations:
	//       - key: "pool"
	//         operator: Equal
	//         value: "batch"
	//         effect: NoSchedule
}

func ExampleEditKustomizationFrom() {
	const manifest = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  tolerations:
    - key: gpu # for the encoder
      operator: Exists
`
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	out, err := patch.EditKustomizationFrom(nil, []byte(manifest), patch.Add(batch))
	if err != nil {
		log.Fatal(err)
	}

	_, body, _ := strings.Cut(string(out), "    spec:\n")
	fmt.Print(body)
	// Output:
	//       tolerations:
	//       - key: gpu
	//         operator: Exists
	//       - key: "pool"
	//         operator: Equal
	//         value: "batch"
	//         effect: NoSchedule
}

func ExampleRemove() {
	batch := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	spec := corev1.PodSpec{Tolerations: toleration.MustParseList("gpu,pool=batch:NoSchedule")}
	if _, err := patch.EditSpec(&spec, patch.Remove(batch)); err != nil {
		log.Fatal(err)
	}

	fmt.Println(toleration.List(spec.Tolerations))
	// Output: gpu
}

func ExamplePlacement_Validate() {
	p := patch.Placement{Tolerations: toleration.MustParseList("tier>5")}

	// A cluster accepts the operator Gt only if its feature gate is on.
	fmt.Println("errors without the gate:", len(p.Validate(nil, toleration.Features{})))
	fmt.Println("errors with the gate:", len(p.Validate(nil, toleration.Features{ComparisonOperators: true})))
	// Output:
	// errors without the gate: 1
	// errors with the gate: 0
}

func ExampleRenderFrom() {
	values := []byte("controller:\n  tolerations: [{key: gpu, operator: Exists}]\n")
	batch := patch.Placement{Tolerations: toleration.MustParseList("batch")}
	out, err := patch.RenderFrom(patch.HelmArgs, values, patch.Add(batch), patch.Target{Path: []string{"controller"}})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Print(string(out))
	// Output: --set-json 'controller.tolerations=[{"key":"gpu","operator":"Exists"},{"key":"batch","operator":"Exists"}]'
}

func ExampleScope() {
	const manifests = "kind: Pod\n---\napiVersion: example.com/v1\nkind: Widget\nspec: {pod: {containers: []}}\n"
	batch := patch.Placement{Tolerations: toleration.MustParseList("batch")}
	_, report, err := patch.Scope{}.EditYAML([]byte(manifests), patch.Add(batch))
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println("changed:", report.Changed)
	for _, f := range report.PassedOver {
		fmt.Println("passed over:", f.Target, "at line", f.Line, f.Code)
	}
	// Output:
	// changed: [Pod]
	// passed over: Widget at line 5 unknown-kind
}

func ExampleObjects() {
	const list = `{"apiVersion": "v1", "items": [{"metadata": {"name": "a"}}, {"metadata": {"name": "b"}}], "kind": "NodeList"}`
	for obj, err := range patch.Objects(strings.NewReader(list)) {
		fmt.Println(obj.GetKind(), obj.GetName(), err)
	}
	// Output:
	// Node a <nil>
	// Node b <nil>
}

func ExampleScope_Find() {
	manifests := []byte(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec: {template: {spec: {nodeSelector: {pool: web}}}}
---
apiVersion: example.com/v1
kind: Crawler
metadata: {name: news}
spec: {template: {spec: {containers: [{name: main, image: crawler}]}}}
`)

	found, report, err := patch.Scope{}.Find(manifests)
	if err != nil {
		log.Fatal(err)
	}

	for _, w := range found {
		fmt.Println(w.Target.Name, w.Placement.NodeSelector)
	}
	for _, f := range report.PassedOver {
		fmt.Println("line", f.Line, f.Code)
	}
	// Output:
	// web pool=web
	// line 10 unknown-kind
}
