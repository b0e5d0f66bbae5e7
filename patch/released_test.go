package patch_test

// The files in testdata/released were written by commit 0862ae6, and must never be
// written anew. The conformance tests run this file against that commit too, which
// proves where they come from. So it uses no helper of the other test files.

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// storedObject is a user's object, the owners that came to it, and what they left.
type storedObject[Object any] struct {
	Name  string
	Users *Object
	Turns []struct {
		Owner  patch.Owner
		Want   patch.Placement
		Taints toleration.Taints
	}
	Stored *Object
}

func releasedFile(t *testing.T, path ...string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata/released", filepath.Join(path...)))
	require.NoError(t, err)

	return text
}

func releasedJSON[T any](t *testing.T, name string) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal(releasedFile(t, name), &value))
	require.NotEmpty(t, value)

	return value
}

func TestReleasedPlacementRecords(t *testing.T) {
	for _, c := range releasedJSON[[]storedObject[unstructured.Unstructured]](t, "owned-placements.json") {
		t.Run(c.Name+"/a reconcile changes nothing", func(t *testing.T) {
			for _, turn := range c.Turns {
				body, err := turn.Owner.Diff(c.Stored, turn.Want, types.MergePatchType, nil)
				require.NoError(t, err)
				require.Empty(t, string(body))
			}
		})

		t.Run(c.Name+"/a release gives the user's object back", func(t *testing.T) {
			object := c.Stored.DeepCopy()
			for _, turn := range c.Turns {
				_, err := turn.Owner.Edit(object, patch.Placement{}, nil)
				require.NoError(t, err)
			}
			require.Equal(t, c.Users, object)
		})

		// Owners that share an object are not all upgraded at once.
		t.Run(c.Name+"/the same record is written today", func(t *testing.T) {
			object := c.Users.DeepCopy()
			for _, turn := range c.Turns {
				_, err := turn.Owner.Edit(object, turn.Want, nil)
				require.NoError(t, err)
			}
			require.Equal(t, c.Stored, object)
		})
	}
}

func TestReleasedTaintRecords(t *testing.T) {
	for _, c := range releasedJSON[[]storedObject[corev1.Node]](t, "owned-taints.json") {
		written := c.Users.DeepCopy()
		released := c.Stored.DeepCopy()

		for _, turn := range c.Turns {
			body, err := turn.Owner.DiffTaints(c.Stored, turn.Taints, types.MergePatchType, nil)
			require.NoError(t, err)
			require.Empty(t, string(body), "a reconcile changes nothing")

			_, err = turn.Owner.EditTaints(written, turn.Taints)
			require.NoError(t, err)
			_, err = turn.Owner.EditTaints(released, nil)
			require.NoError(t, err)
		}

		require.Equal(t, c.Stored, written)
		require.Equal(t, c.Users, released)
	}
}

// That release took a preferred term with its values in another order for a new
// one, and appended it. A controller that calls Add must not restart those pods.
func TestReleasedAddIsNotRedone(t *testing.T) {
	placement := releasedJSON[patch.Placement](t, "placement.json")

	_, changed, err := patch.EditYAML(releasedFile(t, "added.yaml"), patch.Add(placement))
	require.NoError(t, err)
	require.Empty(t, changed)
}

func TestReleasedPatchEntries(t *testing.T) {
	placement := releasedJSON[patch.Placement](t, "placement.json")
	another := patch.Placement{Tolerations: toleration.MustParseList("another")}
	manifests := releasedFile(t, "manifests.yaml")

	edits := map[string]func(host []byte, p patch.Placement) ([]byte, error){
		"merged.yaml": func(host []byte, p patch.Placement) ([]byte, error) {
			return patch.EditKustomizationFrom(host, manifests, patch.Add(p))
		},
		"blind.yaml": func(host []byte, p patch.Placement) ([]byte, error) {
			return patch.EditKustomization(host, p, patch.Target{Kind: "Deployment", LabelSelector: "tier=web"})
		},
	}

	hosts := []string{"kustomization", "flux-kustomization", "helm-release", "application", "application-set"}
	for _, host := range hosts {
		for name, edit := range edits {
			t.Run(host+"/"+name, func(t *testing.T) {
				stored := releasedFile(t, host, name)

				today, err := edit(releasedFile(t, host, "users.yaml"), placement)
				require.NoError(t, err)
				require.Equal(t, string(stored), string(today))

				again, err := edit(stored, placement)
				require.NoError(t, err)
				require.Equal(t, string(stored), string(again), "a second run changes no byte")

				replaced, err := edit(stored, another)
				require.NoError(t, err)
				entries := func(text []byte) int { return strings.Count(string(text), "name: tolerate-placement") }
				require.Equal(t, entries(stored), entries(replaced), "the entries are known again, and not added to")
				require.Contains(t, string(replaced), "another")
				require.NotContains(t, string(replaced), "gpu")
			})
		}
	}
}
