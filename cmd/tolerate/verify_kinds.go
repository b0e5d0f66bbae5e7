package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// The library names an unknown kind that holds a pod spec. But an operator may make pods of an
// object that has no more than an image or a chart, and verify must not pass that in silence.

// signsOfPods are keys that an object has little use for unless it makes pods, or deploys what does.
var signsOfPods = []string{
	"image", "imageName", "imagePullPolicy", "imagePullSecrets", "replicas", "replicaCount", "nodeSelector", "affinity",
	"tolerations", "podTemplate", "podTemplateSpec", "podSpec", "priorityClassName", "securityContext", "requests",
	"chart", "chartRef", "helmCharts", "repo", "repoURL", "fetch", "resourcesTemplate", "distribution", "package",
}

// groupsWithoutPods are custom groups that make no pods, though some of their objects have such a key.
var groupsWithoutPods = []string{
	"source.toolkit.fluxcd.io", "image.toolkit.fluxcd.io", "notification.toolkit.fluxcd.io", "kustomize.config.k8s.io",
	"cert-manager.io", "external-secrets.io", "bitnami.com", "networking.istio.io", "security.istio.io",
	"cilium.io", "metallb.io", "karpenter.sh", "keda.sh", "constraints.gatekeeper.sh", "templates.gatekeeper.sh",
}

// judgeOtherKind is for an object in which the library has found no workload, and nothing to name.
func (j *judge) judgeOtherKind(output deploy.Output, o deploy.Object) {
	group := o.Group()
	isBuiltIn := !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
	if isBuiltIn || slices.Contains(groupsWithoutPods, group) || !j.isInScope(o) {
		return
	}

	// Labels and a status are free text.
	content := contentOf(o)
	delete(content, "metadata")
	delete(content, "status")

	key, _ := findKey(content, func(key string, _ any) bool { return slices.Contains(signsOfPods, key) })
	if key == "" {
		j.verdict.OtherKinds = append(j.verdict.OtherKinds, o.Kind+"."+group)
		return
	}

	j.leave(
		output.Origin,
		&o.Target,
		"the kind "+o.Kind+" of "+group+` is not known, and may make pods, since it has "`+
			key+`"; give its CRD with --crds, or if it makes none, pass --exclude-kind `+shell.Quote(o.Kind),
	)
}

// isInScope reports whether the flags would pick an object, if it were a workload.
// The library has the rules for that, so it is asked about the object's metadata with a made-up place.
func (j *judge) isInScope(o deploy.Object) bool {
	scope := j.selected.scope
	scope.Catalog = nil
	scope.Targets = slices.Clone(scope.Targets)
	if len(scope.Targets) == 0 {
		scope.Targets = []patch.Target{{}}
	}

	// A target with a path says where its placement is, and so was judged already.
	scope.Targets = slices.DeleteFunc(scope.Targets, func(t patch.Target) bool { return t.Path != nil })
	for i := range scope.Targets {
		scope.Targets[i].Path = []string{"spec"}
	}

	stub, err := json.Marshal(map[string]any{
		"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": contentOf(o)["metadata"], "spec": map[string]any{},
	})
	if err != nil || len(scope.Targets) == 0 {
		return err != nil
	}

	_, report, err := scope.EditYAML(stub, func(*patch.Placement) error { return nil })

	return report.Picked > 0 || err != nil
}

// boundNode returns the node that a workload's pods are bound to without the scheduler, if there is one.
func boundNode(o deploy.Object) string {
	if !bytes.Contains(o.JSON, []byte(`"nodeName"`)) {
		return ""
	}

	nodeOf := func(value any) string {
		spec, _ := value.(map[string]any)
		node, _ := spec["nodeName"].(string)
		return node
	}
	_, spec := findKey(contentOf(o), func(key string, value any) bool { return key == "spec" && nodeOf(value) != "" })

	return nodeOf(spec)
}

func contentOf(o deploy.Object) map[string]any {
	var content map[string]any
	json.Unmarshal(o.JSON, &content) //nolint:errcheck // package deploy has made the text from such a map

	return content
}

// findKey returns the first wanted key at any depth, and its value. The key is "" if there is none.
func findKey(within any, isWanted func(key string, value any) bool) (key string, value any) {
	var inner []any

	switch within := within.(type) {
	case []any:
		inner = within
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(within)) {
			if isWanted(key, within[key]) {
				return key, within[key]
			}
			inner = append(inner, within[key])
		}
	}

	for _, item := range inner {
		if key, value := findKey(item, isWanted); key != "" {
			return key, value
		}
	}

	return "", nil
}
