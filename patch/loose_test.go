package patch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func TestCheckSeesEveryList(t *testing.T) {
	const (
		release     = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec:\n"
		application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n source:\n  helm:\n"
		patches     = "patches:\n- target: {kind: Deployment}\n  patch: |\n"
		nodePool    = "apiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n template:\n  spec:\n"
		eksctl      = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nnodeGroups:\n- name: a\n"
	)
	for _, c := range []struct{ name, src, want string }{
		{"values", "a:\n pluginTolerations:\n - {key: a, effect: NoSchedul}", "3:21 warning invalid"},
		{"a selector in values", "nodeSelector: {gpu: true}", "1:21 warning wrong-type"},
		{"a number for a list", "tolerations: 5", "1:14 warning wrong-type"},
		{"a map for a list", "tolerations:\n  key: a", "2:3 warning wrong-type"},
		{"an affinity in values", "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}", "1:95 warning invalid"},
		{"a list as text", "tolerations: |\n  - key: a\n    value: true", "3:12 warning wrong-type"},
		{"an entry as text", "tolerations: [a:NoSchedul]", "1:15 warning invalid"},
		{"a HelmRelease", release + " values:\n  tolerations: [{key: a, value: 1}]", "5:33 warning wrong-type"},
		{"an Application's text", application + "   values: |\n    tolerations:\n    - {key: a, efect: b}", "8:16 warning unknown-field"},
		{"a merge patch", patches + "    kind: Deployment\n    spec: {template: {spec: {tolerations: [{key: a, effect: Never}]}}}", "5:61 error invalid"},
		{"a misplaced patch", patches + "    kind: Deployment\n    spec: {tolerations: [{key: a}]}", "5:12 error misplaced-field"},
		{"a JSON patch", patches + "    - {op: add, path: /spec/template/spec/tolerations/-, value: {key: a, value: true}}", "4:81 error wrong-type"},
		{"one field of an entry", patches + "    - {op: add, path: /spec/template/spec/tolerations/0/effect, value: Never}", "4:72 error invalid"},
		{"a patch file", "- {op: add, path: /spec/tolerations, value: [{key: a, effect: Never}]}", "1:63 warning invalid"},
		{"a NodePool", nodePool + "   startupTaints: [{key: a, effect: NoSchedul}]", "6:37 error invalid"},
		{"eksctl's map", eksctl + "  taints: {os: 'win:NoSchedul'}", "5:16 error invalid"},
		{"kOps' strings", "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nspec:\n taints: [a=b:noschedule]", "4:11 error invalid"},
		{"other taints", "apiVersion: a.io/v1\nkind: Pool\nspec:\n nodeTaints: [{key: a, effect: Never}]", "4:32 warning invalid"},

		{"empty in any shape", "tolerations: {}\nnodeSelector: []\na: {tolerations: ''}", ""},
		{"templates", "tolerations: '{{ .Values.a }}'\nb: {tolerations: [{key: '{{ .a }}'}]}", ""},
		{"matters of taste", "tolerations: [{operator: Exists}]", ""},
		{"switches and other shapes", "useTolerations: true\nnodeSelector: {matchLabels: {a: b}}\naffinity: {nodeAffinity: {type: hard}}", ""},
		{"a schema", `{"properties": {"tolerations": {"type": "array", "key": 1}}}`, ""},
		{"directives", patches + "    kind: Deployment\n    spec: {template: {spec: {tolerations: [{$patch: replace}], nodeSelector: {$patch: replace, a: null}}}}", ""},
		{"a part of an entry", patches + "    - {op: add, path: /spec/template/spec/tolerations/0/value, value: a}", ""},
		{"the clouds' spelling", "taints: [{key: a, effect: NO_SCHEDULE, propagation: Always}]", ""},
		{"what eksctl coerces", eksctl + "  labels: {spot: true}\n  taints: [{key: a, value: true, effect: NoSchedule}]", ""},
		{"Karpenter's operators", nodePool + "   requirements: [{key: a, operator: Gte, values: ['4'], minValues: 1}]", ""},
		{"devices", "spec: {deviceClassName: a, tolerations: [{key: a, effect: None}]}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			findings, err := patch.Check([]byte(c.src+"\n"), toleration.Features{})
			require.NoError(t, err)
			var got []string
			for _, f := range findings {
				got = append(got, fmt.Sprintf("%d:%d %s %s", f.Line, f.Column, f.Severity, f.Code))
			}
			require.Equal(t, c.want, strings.Join(got, ", "), findings)
		})
	}
}
