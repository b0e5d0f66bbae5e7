package workload

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCovers(t *testing.T) {
	job := Target{APIVersion: "batch/v1", Kind: "Job"}

	for _, c := range []struct {
		name          string
		picked, patch Target
		want          Coverage
	}{
		{"the kind, in any case", Target{Kind: "job"}, job, CoversAll},
		{"another kind", Target{Kind: "Pod"}, job, CoversNone},
		{"a patch for any kind", job, Target{Name: "web"}, CoversSome},
		{"one name of the kind", Target{Name: "web"}, job, CoversSome},
		{"another namespace", Target{Namespace: "a"}, Target{Namespace: "b"}, CoversNone},
		{"another version of the group", job, Target{APIVersion: "batch/v2", Kind: "Job"}, CoversAll},
		{"another group", job, Target{APIVersion: "batch.volcano.sh/v1", Kind: "Job"}, CoversNone},
		{"a patch that names no group", job, Target{Kind: "Job"}, CoversAll},
		{"the same labels", Target{LabelSelector: "a=b"}, Target{LabelSelector: "a=b"}, CoversAll},
		{"other labels", Target{LabelSelector: "a=b"}, Target{LabelSelector: "c=d"}, CoversSome},
		{"one place of the kind", Target{Kind: "Job", Path: []string{"spec"}}, job, CoversSome},
	} {
		t.Run(c.name, func(t *testing.T) {
			picker, err := newPicker(Scope{Targets: []Target{c.picked}})
			require.NoError(t, err)

			require.Equal(t, c.want, picker.Covers(c.patch))
		})
	}
}
