package codec_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

var (
	gpu       = corev1.Toleration{Key: "gpu", Operator: toleration.Exists}
	spot      = corev1.Toleration{Key: "spot", Value: "yes"}
	poolBatch = nodeselector.Labels{"pool": "batch"}
)

// expand puts the two tolerations above, and the long names of an affinity, into a text.
var expand = strings.NewReplacer(
	"GPU", `{"key": "gpu", "operator": "Exists"}`,
	"SPOT", `{"key": "spot", "value": "yes"}`,
	"REQUIRED", "requiredDuringSchedulingIgnoredDuringExecution",
	"PREFERRED", "preferredDuringSchedulingIgnoredDuringExecution",
).Replace

func TestParseReadsTolerationsAsParseListDoes(t *testing.T) {
	one := toleration.List{gpu}
	both := toleration.List{gpu, spot}

	for _, c := range []struct {
		name, text string
		want       toleration.List
	}{
		{"nothing", "# none", nil},
		{"an empty map", "{}", nil},
		{"null", "tolerations:", nil},
		{"an empty string", "tolerations: ''", nil},
		{"a list", "[GPU, SPOT]", both},
		{"one entry", "GPU", one},
		{"one entry in other letter case", "Key: gpu\nOPERATOR: exists", one},
		{"lines of text", "--- |\n  - GPU", one},
		{"under its key", "tolerations: [GPU, SPOT]", both},
		{"one entry under its key", "tolerations: GPU", one},
		{"named entries", "tolerations:\n  first: GPU\n  second: SPOT", both},
		{"a string", "tolerations: '[GPU, SPOT]'", both},
		{"strings in a list", "tolerations: ['GPU', SPOT]", both},
		{"in a workload", "kind: Job\nspec: {template: {spec: {tolerations: [GPU]}}}", one},
		{"in a list of objects", "- spec: {tolerations: [GPU]}", one},
		{"a longer key", "extraTolerations: [GPU]", one},
		{"a longer key with named entries", "node_tolerations: {first: GPU}", one},
		{"a longer key beside a selector", "nodeSelector: {pool: batch}\nextraTolerations: [GPU]", one},
		{"a longer key in a chart's values", "image: {tag: x}\nagent: {replicas: 1, extraTolerations: [GPU]}", one},
		{"a longer key in a list", "- {name: a, extraTolerations: [GPU]}", one},
		{"the plain key wins", "agent: {extraTolerations: [SPOT], tolerations: [GPU]}", one},
		{"a switch is no list", "agent: {addTolerations: true, extraTolerations: [GPU]}", one},
		{"in a ConfigMap", "kind: ConfigMap\ndata: {tolerations: '[GPU]'}", one},
		{"in an annotation", "metadata: {annotations: {scheduler.alpha.kubernetes.io/defaultTolerations: '[GPU]'}}", one},
		{"a field cut from JSON", `"tolerations": [GPU],`, one},
		{"items cut from JSON", "GPU, SPOT,", both},
		{"one of several documents", "kind: Service\n---\nspec: {tolerations: [GPU]}", one},
		{"an entry in each document", "[GPU]\n---\nSPOT", both},
	} {
		t.Run(c.name, func(t *testing.T) {
			list, err := toleration.ParseList(expand(c.text))
			require.NoError(t, err)
			require.Equal(t, c.want, list, "ParseList")

			placement, fault := codec.ParseText(expand(c.text))
			require.Nil(t, fault)
			require.Equal(t, c.want, placement.Tolerations, "Parse")
		})
	}
}

func TestParse(t *testing.T) {
	selectorOnly := codec.Placement{NodeSelector: poolBatch}
	greater := corev1.NodeSelectorRequirement{Key: "n", Operator: corev1.NodeSelectorOpGt, Values: []string{"010"}}
	preferred := codec.Placement{NodeAffinity: &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: []corev1.PreferredSchedulingTerm{
			{Weight: 5, Preference: termOf(greater)},
		},
	}}

	for _, c := range []struct {
		name, text string
		want       codec.Placement
	}{
		{"a selector as a string", "node_selector: pool=batch", selectorOnly},
		{"an empty selector", "nodeSelector: []", codec.Placement{}},
		{"scalars as written", "nodeSelector: {y: 1.10}", codec.Placement{NodeSelector: nodeselector.Labels{"y": "1.10"}}},
		{"a repeat with the same value", "nodeSelector: {pool: batch, pool: batch}", selectorOnly},
		{"an affinity in any spelling", `affinity: {NodeAffinity: {PREFERRED: [{weight: "5", preference: {matchExpressions: [{Key: n, operator: gt, values: [010]}]}}]}}`, preferred},
		{"a pod spec's other fields", "nodeSelector: {pool: batch}\npriority: 1\naffinity: {podAffinity: {}}", selectorOnly},
		{"a pasted pod spec", "containers: []\nnew: 1\nnodeSelector: {pool: batch}\naffinity: {podAffinity: {a: 1}}", selectorOnly},
		{"labels are not searched", "metadata: {labels: {affinity: a}}\nspec: {nodeSelector: {pool: batch}}", selectorOnly},
		{"a pod spec's fields are not searched", "podAffinity: {}\nvolumes: [{csi: {extraTolerations: [GPU]}}]", codec.Placement{}},
		{"a pasted map's other lists are passed over", "agent: {nodeSelector: {pool: batch}, extraTolerations: [GPU]}", selectorOnly},
		{"a selector beside a ConfigMap's list", "data: {tolerations: '[GPU]', nodeSelector: pool=batch}", codec.Placement{Tolerations: toleration.List{gpu}, NodeSelector: poolBatch}},
		{"a variable in a toleration", "[{key: a, value: '${b}'}]", codec.Placement{Tolerations: toleration.List{{Key: "a", Value: "${b}"}}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, fault := codec.ParseText(expand(c.text))
			require.Nil(t, fault)
			require.Equal(t, c.want, got)
		})
	}
}

func TestParseRefuses(t *testing.T) {
	tooMany := strings.Repeat("a,", lex.MaxEntries)
	limit := strconv.Itoa(lex.MaxEntries)

	// "^" stands just before the place of the error.
	for _, c := range []struct{ name, text, want string }{
		{"a scalar", "^a=b:NoSchedule", "must be a map"},
		{"broken YAML", "^\ta: b", "a tab"},
		{"two placements", "a: {tolerations: []}\nb: ^{nodeSelector: {}}", "second placement"},
		{"two documents", "tolerations: []\n---\n^tolerations: []", "one document"},
		{"two longer keys", "extraTolerations: []\n^moreTolerations: []", "several tolerations keys"},
		{"a longer key beside the plain one", "tolerations: []\n^extraTolerations: []", "unknown field"},
		{"an unknown field", "tolerations: []\n^selector: {}", "unknown field"},
		{"only an unknown field", "^image: x", "unknown field"},
		{"a typo in a pasted map", "a: {tolerations: [], ^nodeSelecter: {}}", `did you mean "nodeSelector"?`},
		{"a typo beside a longer key", "extraTolerations: []\n^nodeSelecter: {}", `did you mean "nodeSelector"?`},
		{"a pod affinity", "affinity: {^podAntiAffinity: {a: 1}}", "cannot hold"},
		{"a field twice", "nodeAffinity: {}\naffinity: {^nodeAffinity: {}}", "twice"},
		{"a label twice", "nodeSelector: {a: b, ^a: c}", "twice"},
		{"a list as a selector", "nodeSelector: ^[a]", "must be a map"},
		{"a list as a label's value", "nodeSelector: {a: ^[b]}", "must be a string"},
		{"a list as a label's key", "nodeSelector: {^[a]: b}", "key"},
		{"a bad label", "nodeSelector: {a: ^b c}", "Invalid value"},
		{"a variable in a label", "nodeSelector: {a: ^'${b}'}", "Invalid value"},
		{"a bad selector string", "nodeSelector: ^a=-", "is a removal"},
		{"a bad toleration string", "tolerations: a=b:^NoSchedul", `did you mean "NoSchedule"?`},
		{"a blank item", "tolerations: [^'']", "is a map"},
		{"a number as an item", "tolerations: [^5]", "is a map"},
		{"an unknown effect", "[{key: a, effect: ^Never}]", "unknown effect"},
		{"an invalid toleration", "[{key: ^a b}]", "tolerations[0].key"},
		{"an unknown field in an affinity", "nodeAffinity: {^hard: {}}", "unknown field; expected"},
		{"an unknown operator", "nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: ^Exist}]}]}}", `"Exist"`},
		{"a term of the wrong type", "nodeAffinity: {PREFERRED: [^5]}", "must be a map"},
		{"a weight with a leading zero", "nodeAffinity: {PREFERRED: [{weight: ^010}]}", "whole number"},
		{"a weight past 32 bits", "nodeAffinity: {PREFERRED: [{weight: ^4294967297}]}", "whole number"},
		{"a null weight", "nodeAffinity: {PREFERRED: [{weight: ^null}]}", "1 to 100"},
		{"too many tolerations", "tolerations: ['" + tooMany + "', ^b]", limit},
		{"too many labels", "nodeSelector: ^{" + tooMany + "a}", limit},
		{"too many terms", "nodeAffinity: {PREFERRED: ^[" + tooMany + "a]}", limit},
	} {
		t.Run(c.name, func(t *testing.T) {
			before, after, _ := strings.Cut(expand(c.text), "^")

			_, fault := codec.ParseText(before + after)
			require.NotNil(t, fault)
			require.Contains(t, strings.ReplaceAll(fault.Message(), ",", ""), c.want)
			require.Equal(t, len(before), fault.At)
		})
	}
}

func TestParseErrorsHaveCauses(t *testing.T) {
	for text, want := range map[string]error{
		"a: {tolerations: []}\nb: {tolerations: []}": toleration.ErrAmbiguous,
		"extraTolerations: []\nmoreTolerations: []":  toleration.ErrAmbiguous,
		"affinity: {podAffinity: {a: 1}}":            errors.ErrUnsupported,
	} {
		_, fault := codec.ParseText(text)
		require.NotNil(t, fault, text)
		require.ErrorIs(t, fault.Err, want)
	}
}

func TestIsMentioned(t *testing.T) {
	require.True(t, codec.IsMentioned("{{ .Values.nodeSelector }}"))
	require.False(t, codec.IsMentioned("kind: Service"))
}
