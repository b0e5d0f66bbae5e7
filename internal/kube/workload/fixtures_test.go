package workload

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

var (
	tolerates = regexp.MustCompile(`TOLERATES\(([^)]*)\)`)
	requires  = regexp.MustCompile(`REQUIRES\(([^)]*)\)`)
	prefers   = regexp.MustCompile(`PREFERS\(([^)]*)\)`)
)

// expand writes out the fields that the tests abbreviate. TOLERATES(a b) is a list with an entry for
// each key. REQUIRES(a b|c) is a required affinity with the terms "a and b" and "c". PREFERS(a b)
// is a preferred affinity with a term for each key.
func expand(text string) string {
	each := func(keys, format string) string {
		var items []string
		for key := range strings.FieldsSeq(keys) {
			items = append(items, strings.ReplaceAll(format, "KEY", key))
		}

		return "[" + strings.Join(items, ", ") + "]"
	}
	replace := func(pattern *regexp.Regexp, with func(keys string) string) {
		text = pattern.ReplaceAllStringFunc(
			text,
			func(call string) string { return with(pattern.FindStringSubmatch(call)[1]) },
		)
	}

	const exists = "{key: KEY, operator: Exists}"

	replace(tolerates, func(keys string) string { return "tolerations: " + each(keys, exists) })
	replace(prefers, func(keys string) string {
		return "preferredDuringSchedulingIgnoredDuringExecution: " +
			each(keys, "{weight: 1, preference: {matchExpressions: ["+exists+"]}}")
	})
	replace(requires, func(alternatives string) string {
		var terms []string
		for keys := range strings.FieldsFuncSeq(alternatives, func(r rune) bool { return r == '|' }) {
			terms = append(terms, "{matchExpressions: "+each(keys, exists)+"}")
		}

		return "requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" +
			strings.Join(terms, ", ") + "]}"
	})

	return text
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.ReadYAML(expand(text), 0)
	require.Nil(t, err)

	return document.Root
}

// placement reads the fields of a placement, whose node affinity is bare.
func placement(t *testing.T, fields string) codec.Placement {
	t.Helper()

	at := site.Place{Site: site.At(nil), Node: parse(t, "{"+fields+"}")}
	at.Fields[site.NodeAffinity] = []string{"nodeAffinity"}

	var decoder codec.Decoder
	p := decoder.Placement(&at)
	require.Empty(t, decoder.Faults)

	return p
}

// set returns a change that assigns the fields that are named, even if they are empty.
func set(t *testing.T, fields string) Change {
	return func(p *codec.Placement) error {
		for _, f := range codec.Fields() {
			if parse(t, "{"+fields+"}").At(string(f)) != nil {
				p.Take(f, placement(t, fields))
			}
		}

		return nil
	}
}

// add returns a change that adds tolerations, labels and required terms.
func add(t *testing.T, fields string) Change {
	return func(p *codec.Placement) error {
		more := placement(t, fields)
		p.Tolerations = append(p.Tolerations, more.Tolerations...)
		maps.Copy(p.NodeSelector, more.NodeSelector)

		if more.NodeAffinity == nil {
			return nil
		}

		required, err := nodeselector.And(term.Required(p.NodeAffinity), term.Required(more.NodeAffinity))
		p.NodeAffinity = &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}

		return err
	}
}

// at returns a scope with one path.
func at(dotted string) Scope {
	if dotted == "" {
		return Scope{}
	}

	return Scope{Targets: []Target{{Path: strings.Split(dotted, ".")}}}
}

// catalogWith returns a catalog that has learned the kind Fleet, whose spec has these properties.
func catalogWith(t *testing.T, properties string) *site.Catalog {
	properties = strings.NewReplacer(
		"POD", "{properties: {tolerations: {x-kubernetes-preserve-unknown-fields: true}}}",
		"LIST", "{x-kubernetes-preserve-unknown-fields: true}",
	).Replace(properties)

	var catalog site.Catalog
	catalog.Learn(manifest.ObjectOf(parse(t, "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, "+
		"spec: {group: example.com, names: {kind: Fleet}, version: v1, "+
		"validation: {openAPIV3Schema: {properties: {spec: {properties: {"+properties+"}}}}}}}")))

	return &catalog
}

func start(t *testing.T, scope Scope, text string) (*Pass, source.File) {
	t.Helper()

	pass, err := NewPass(scope)
	require.NoError(t, err)

	file, err := Open([]byte(expand(text)))
	require.NoError(t, err)

	return pass, file
}

// edit applies a change that must succeed, and returns the new text.
func edit(t *testing.T, scope Scope, text string, c Change) (string, Report) {
	t.Helper()

	pass, file := start(t, scope, text)
	out := pass.Edit(file, c)
	require.NoError(t, pass.Err)

	return string(out), pass.Report()
}

// pick returns the workload that a scope picks in one object.
func pick(t *testing.T, scope Scope, text string) Workload {
	t.Helper()

	pass, err := NewPass(scope)
	require.NoError(t, err)

	w, fault := pass.Pick(manifest.ObjectOf(parse(t, text)))
	require.Nil(t, fault)

	return w
}

func requireSameObject(t *testing.T, want, got string) {
	t.Helper()
	require.JSONEq(t, parse(t, want).JSON(), parse(t, got).JSON())
}

// requireSaid checks that there is a finding for each text, in order, whose code, field and message have it.
func requireSaid(t *testing.T, findings []Finding, texts ...string) {
	t.Helper()

	var said []string
	for _, f := range findings {
		said = append(said, f.Code+": "+f.Field+" "+f.Message)
	}

	require.Len(t, said, len(texts))

	for i, text := range texts {
		require.Contains(t, said[i], text)
	}
}

func requireParseError(t *testing.T, err error, line int, text string) {
	t.Helper()

	var located *toleration.ParseError
	require.ErrorAs(t, err, &located)
	require.Equal(t, line, located.Line)
	require.ErrorContains(t, located.Err, text)
}
