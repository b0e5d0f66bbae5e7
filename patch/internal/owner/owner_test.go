package owner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/owner"
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	document, err := tree.Parse(text)
	require.Nil(t, err)
	return document.Root
}

func placement(t *testing.T, fields string) codec.Placement {
	t.Helper()

	text := "{" + fields + "}"
	p, fault := codec.Parse(paste.Text{Source: text}, parse(t, text))
	require.Nil(t, fault)
	return p
}

// selector writes a node selector with a term for each argument. A term is keys that must exist, such as "a b".
// A key after "!" must not exist.
func selector(terms ...string) string {
	var written []string
	for _, keys := range terms {
		var requirements []string
		for _, key := range strings.Fields(keys) {
			operator := "Exists"
			if key[0] == '!' {
				operator = "DoesNotExist"
			}
			requirements = append(
				requirements,
				fmt.Sprintf(`{"key":%q,"operator":%q}`, strings.TrimPrefix(key, "!"), operator),
			)
		}

		if len(requirements) == 0 {
			written = append(written, "{}")
			continue
		}
		written = append(written, `{"matchExpressions":[`+strings.Join(requirements, ",")+"]}")
	}
	return `{"nodeSelectorTerms":[` + strings.Join(written, ",") + "]}"
}

// required writes the field of a pod spec that requires selector(terms...).
func required(terms ...string) string {
	return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " + selector(terms...) + "}}"
}

func preferred(weight int) string {
	return fmt.Sprintf("affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "+
		"[{weight: %d, preference: {matchExpressions: [{key: p, operator: Exists}]}}]}}", weight)
}

// tolerating writes a list of tolerations. Each is a key, which may have seconds after a colon. The key "*" is any.
func tolerating(entries ...string) string {
	var written []string
	for _, e := range entries {
		key, seconds, hasSeconds := strings.Cut(e, ":")

		text := "operator: Exists, effect: NoExecute"
		if key != "*" {
			text += ", key: " + key
		}
		if hasSeconds {
			text += ", tolerationSeconds: " + seconds
		}
		written = append(written, "{"+text+"}")
	}
	return "tolerations: [" + strings.Join(written, ", ") + "]"
}

// subject is an object that owners act on.
type subject struct {
	root  *tree.Node
	sites []site.Site
	adopt string // the fields of Request.Adopt
}

func siteAt(steps ...string) site.Site {
	s := site.At(site.ParsePath(steps))
	s.Required = s.Path.Fixed()
	return s
}

// pod returns an object with one site, which has these fields.
func pod(t *testing.T, fields string) *subject {
	return &subject{root: parse(t, "{metadata: {name: p}, spec: {"+fields+"}}"), sites: []site.Site{siteAt("spec")}}
}

func (s *subject) revise(t *testing.T, root *tree.Node, request owner.Request) (workload.Revision, error) {
	t.Helper()

	w, fault := workload.Read(manifest.ObjectOf(root), site.Kind{Sites: s.sites}, s.sites)
	require.Nil(t, fault)
	request.Sites = s.sites
	return request.Revise(w)
}

// own gives an owner the placement with these fields. It then requires the same call to change nothing, even if it sees
// only an excerpt of the object.
func (s *subject) own(t *testing.T, name, fields string) error {
	t.Helper()

	request := owner.Request{Owner: name, Want: placement(t, fields), Adopt: placement(t, s.adopt)}
	revision, err := s.revise(t, s.root, request)
	if err != nil {
		return err
	}
	s.root = parse(t, revision.Next.JSON())

	excerpt, err := owner.Excerpt(s.object(t), site.Kind{Sites: s.sites}, s.sites)
	require.NoError(t, err)
	for _, root := range []*tree.Node{s.root, excerpt} {
		again, err := s.revise(t, root, request)
		require.NoError(t, err)
		require.Empty(t, again.Edits, "the second call")
	}
	return nil
}

func (s *subject) object(t *testing.T) *unstructured.Unstructured {
	t.Helper()

	content, ok := s.root.Value().(map[string]any)
	require.True(t, ok)
	return &unstructured.Unstructured{Object: content}
}

// setSpec is an edit by the user.
func (s *subject) setSpec(t *testing.T, fields string) {
	s.root = parse(t, s.root.With([]string{"spec"}, parse(t, "{"+fields+"}")).JSON())
}

func (s *subject) requireSpec(t *testing.T, fields string) {
	t.Helper()

	spec := "{}"
	if n := s.root.At("spec"); n != nil {
		spec = n.JSON()
	}
	require.JSONEq(t, parse(t, "{"+fields+"}").JSON(), spec)
}

// record returns the record of the owner "a".
func (s *subject) record() string {
	return s.root.TextAt("metadata", "annotations", "a/owned-placement")
}

func (s *subject) annotate(key, text string) {
	s.root = s.root.With([]string{"metadata", "annotations", key}, tree.String(text))
}
