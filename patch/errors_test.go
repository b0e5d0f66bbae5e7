package patch_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// errorOf returns the error of a call with two results.
func errorOf[T any](_ T, err error) error {
	return err
}

func TestErrUnknownKind(t *testing.T) {
	const widget = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: w}}"
	obj := decode(t, widget)

	for _, c := range []struct {
		name             string
		err              error
		unknown, noMatch bool
	}{
		{name: "Read", err: errorOf(patch.Read(obj, nil)), unknown: true},
		{name: "EditObject", err: errorOf(patch.EditObject(obj, add("a"), nil)), unknown: true},
		{name: "Diff", err: errorOf(patch.Diff(obj, add("a"), types.MergePatchType, nil)), unknown: true},
		{name: "an owner", err: errorOf(gpu.Edit(obj, placement("a"), nil)), unknown: true},
		{name: "a typed object without pods", err: errorOf(patch.Read(&corev1.Service{}, nil)), unknown: true},
		{name: "Render", err: errorOf(patch.Render(patch.MergePatch, placement("a"), patch.Target{Kind: "Widget"})), unknown: true},
		{name: "a target for that kind", err: errorOf(patch.Find([]byte(widget), patch.Target{Kind: "Widget"})), unknown: true, noMatch: true},
		{name: "a target for a known kind", err: errorOf(patch.Find([]byte(widget), patch.Target{Kind: "Job"})), noMatch: true},
		{name: "a known kind that lacks its pod spec", err: errorOf(patch.Read(decode(t, "{kind: Rollout, spec: {}}"), nil)), noMatch: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.unknown, errors.Is(c.err, patch.ErrUnknownKind), c.err)
			require.Equal(t, c.noMatch, errors.Is(c.err, patch.ErrNoMatch), c.err)
		})
	}
}

func TestAnInvalidTargetIsNotInTheManifests(t *testing.T) {
	_, err := patch.EditKustomizationFrom(nil, nil, add("a"), patch.Target{LabelSelector: "a in"})

	require.ErrorContains(t, err, "invalid label selector")
	require.NotErrorIs(t, err, patch.ErrInManifests)
}

func TestErrInManifests(t *testing.T) {
	const (
		host = "resources: [web.yaml]\n"
		web  = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n"
	)

	for _, c := range []struct {
		name, host, manifests string
		inManifests           bool
		line                  int
	}{
		{name: "broken YAML in the host", host: host + "a: b: c\n", manifests: web, line: 2},
		{name: "a byte in the host that is no text", host: host + "a: \xff\n", manifests: web, line: 2},
		{name: "a wrong type in the host", host: host + "patches: 5\n", manifests: web, line: 2},
		{name: "broken YAML in the manifests", host: host, manifests: web + "a: b: c\n", inManifests: true, line: 4},
		{name: "a byte in the manifests that is no text", host: host, manifests: web + "a: \xff\n", inManifests: true, line: 4},
		{name: "a wrong type in the manifests", host: host, manifests: web + "spec: {tolerations: 5}\n", inManifests: true, line: 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, _, err := patch.Scope{}.EditKustomizationFrom(
				patch.Host{Text: []byte(c.host)},
				[]byte(c.manifests),
				add("a"),
			)

			var parseError *toleration.ParseError
			require.ErrorAs(t, err, &parseError)
			require.Equal(t, c.line, parseError.Line)
			require.Equal(t, c.inManifests, errors.Is(err, patch.ErrInManifests), err)
		})
	}
}
