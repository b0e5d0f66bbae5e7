// Package recorded holds, for this module's tests, the answers of Kubernetes
// 1.34.3 that package tolerationtest does not publish.
package recorded

import (
	"bytes"
	"embed"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

//go:embed *.jsonl
var files embed.FS

// rows decodes each line of one of the embedded files.
func rows[Row any](t testing.TB, name string) []Row {
	t.Helper()

	data, err := files.ReadFile(name + ".jsonl")
	require.NoError(t, err)

	var all []Row
	for line := range bytes.Lines(data) {
		var row Row
		require.NoError(t, json.Unmarshal(line, &row))
		all = append(all, row)
	}
	return all
}

// Allowance is PodTolerationRestriction's verdict on one toleration, given a
// whitelist of one.
type Allowance struct {
	Whitelist, Toleration corev1.Toleration
	Allowed               bool
}

// Whitelist returns the recorded verdicts.
func Whitelist(t testing.TB) []Allowance { return rows[Allowance](t, "whitelist") }

// Manifest is what a strict API server made of a Pod's YAML or JSON.
type Manifest struct {
	Name, Text string
	Base64     []byte // in place of Text, where that is not UTF-8
	Refused    bool
	Spec       corev1.PodSpec
}

// Bytes returns the manifest as it was sent.
func (m Manifest) Bytes() []byte {
	return append([]byte(m.Text), m.Base64...)
}

// Manifests returns the recorded manifests.
func Manifests(t testing.TB) []Manifest { return rows[Manifest](t, "yaml") }

// Behaviour is a request about a Pod or a DaemonSet, and its outcome.
type Behaviour struct {
	Name       string
	Old, Input corev1.PodSpec // Old is set for an update
	Result     corev1.PodSpec
	Accepted   bool
	Warnings   int
}

// Behaviours returns the rows on a topic: update, update-ungated, update-gated,
// default-seconds, daemonset or warnings.
func Behaviours(t testing.TB, topic string) []Behaviour {
	t.Helper()

	type filed struct {
		Topic string
		Behaviour
	}

	var found []Behaviour
	for _, row := range rows[filed](t, "behaviours") {
		if row.Topic == topic {
			found = append(found, row.Behaviour)
		}
	}

	// A mistyped topic would otherwise make a test pass on no rows.
	require.NotEmpty(t, found, "no rows on %q", topic)
	return found
}
