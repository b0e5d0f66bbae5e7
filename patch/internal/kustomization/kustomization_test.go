package kustomization

import (
	"path"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

type target = workload.Target

// files is a repository, by the paths from its top.
type files map[string]string

func (f files) mapFS() fstest.MapFS {
	all := fstest.MapFS{}
	for name, text := range f {
		all[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return all
}

// host returns the host at a path, which may read all the other files.
func (f files) host(name string) Host {
	all := f.mapFS()
	return Host{
		Text:     []byte(f[name]),
		ReadFile: func(other string) ([]byte, error) { return all.ReadFile(path.Join(path.Dir(name), other)) },
	}
}

// pod returns a document with the fields of a Pod's metadata and of its spec.
func pod(metadata, spec string) string {
	return "---\n{apiVersion: v1, kind: Pod, metadata: {" + metadata + "}, spec: {" + spec + "}}\n"
}

// item returns an item of a list of patches, for the Pods that the rest of a target selects.
func item(selection, patch string) string {
	return "- target: {kind: Pod, " + selection + "}\n  patch: '" + patch + "'\n"
}

// theirs returns someone else's strategic merge patch to the spec of every Pod.
func theirs(spec string) string {
	return item("", "{kind: Pod, metadata: {name: any}, spec: {"+spec+"}}")
}

// ours returns an entry of an earlier run.
func ours(selection, spec string) string {
	return item(selection, "{apiVersion: v1, kind: Pod, metadata: {name: tolerate-placement}, spec: {"+spec+"}}")
}

// appends returns a JSON patch that adds a toleration to every Pod.
func appends(key string) string {
	return item("", "[{op: add, path: /spec/tolerations/-, value: {key: "+key+"}}]")
}

// tolerate returns a change that adds a toleration, unless it is there.
func tolerate(key string) workload.Change {
	return func(p *codec.Placement) error {
		for _, has := range p.Tolerations {
			if has.Key == key {
				return nil
			}
		}
		p.Tolerations = append(p.Tolerations, toleration.List{{Key: key}}...)
		return nil
	}
}

func selectPool(p *codec.Placement) error {
	p.NodeSelector["pool"] = "x"
	return nil
}

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()
	d, err := tree.Parse(text)
	require.Nil(t, err)
	return d.Root
}

// result is what a call wrote and said.
type result struct {
	text     string
	warnings []string // each as "code: message"
	err      error
}

func resultOf(pass *workload.Pass, text []byte, err error) result {
	r := result{text: string(text), err: err}
	for _, f := range pass.Report().Findings {
		r.warnings = append(r.warnings, f.Code+": "+f.Message)
	}
	return r
}

func merged(t *testing.T, h Host, manifests string, c workload.Change, targets ...target) result {
	t.Helper()
	pass, err := workload.NewPass(workload.Scope{Targets: targets})
	require.NoError(t, err)
	file, err := workload.Open([]byte(manifests))
	require.NoError(t, err)

	text, err := Merged(h, pass, file, c)
	return resultOf(pass, text, err)
}

func blind(t *testing.T, h Host, p codec.Placement, targets ...target) result {
	t.Helper()
	pass, err := workload.NewPass(workload.Scope{Targets: targets, TargetsAreDestinations: true})
	require.NoError(t, err)

	text, err := Blind(h, pass, p)
	return resultOf(pass, text, err)
}

func tolerating(key string) codec.Placement {
	return codec.Placement{Tolerations: toleration.List{{Key: key}}}
}

// written is an item of a list of patches. The zero value is someone else's.
type written struct {
	namespace, name string // in the target
	keys            string // of the tolerations, with commas
	selector        string // as JSON
}

// patches returns the items of every list of patches in the text.
func (r result) patches(t *testing.T) []written {
	t.Helper()
	require.NoError(t, r.err)

	var all []written
	parse(t, r.text).Walk(func(_ []string, key, value *tree.Node) bool {
		if key.Text == "patches" {
			for _, n := range value.Items() {
				all = append(all, summary(t, n))
			}
		}
		return true
	})
	return all
}

func summary(t *testing.T, n *tree.Node) written {
	t.Helper()
	if !strings.Contains(n.TextAt("patch"), "tolerate-placement") {
		return written{}
	}

	spec := parse(t, n.TextAt("patch")).At("spec")
	var keys []string
	for _, toleration := range spec.At("tolerations").Items() {
		keys = append(keys, toleration.TextAt("key"))
	}

	w := written{
		namespace: n.TextAt("target", "namespace"),
		name:      n.TextAt("target", "name"),
		keys:      strings.Join(keys, ","),
	}
	if selector := spec.At("nodeSelector"); selector != nil {
		w.selector = selector.JSON()
	}
	return w
}

// requireWarnings requires one warning for each text, which holds that text.
func (r result) requireWarnings(t *testing.T, want ...string) {
	t.Helper()
	require.NoError(t, r.err)
	require.Len(t, r.warnings, len(want))
	for i, text := range want {
		require.Contains(t, r.warnings[i], text)
	}
}
