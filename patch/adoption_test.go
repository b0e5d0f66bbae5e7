package patch_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func ExampleOptions_adopt() {
	// An earlier version of the controller added "gpu", and said so in an annotation.
	var deployment appsv1.Deployment
	deployment.Annotations = map[string]string{"gpu.example.com/added": "gpu"}
	spec := &deployment.Spec.Template.Spec
	spec.Tolerations = toleration.MustParseList("gpu,CriticalAddonsOnly")

	const me patch.Owner = "gpu.example.com"
	for _, want := range []string{"gpu", ""} {
		old := patch.Placement{Tolerations: toleration.MustParseList(deployment.Annotations["gpu.example.com/added"])}
		delete(deployment.Annotations, "gpu.example.com/added")

		_, err := me.Edit(
			&deployment,
			patch.Placement{Tolerations: toleration.MustParseList(want)},
			&patch.Options{Adopt: old},
		)
		fmt.Println(toleration.List(spec.Tolerations), err)
	}
	// Output:
	// gpu,CriticalAddonsOnly <nil>
	// CriticalAddonsOnly <nil>
}

func TestAdoptionWritesOnlyTheRecord(t *testing.T) {
	old := placement("a:NoExecute:5|k=v|g")
	d := deploymentWith("a:NoExecute:5,u|k=v,u=1|g,u")

	body, err := gpu.Diff(d, old, types.MergePatchType, &patch.Options{Adopt: old})
	require.NoError(t, err)
	require.Contains(t, string(body), "owned-placement")
	require.NotContains(t, string(body), `"template":`)

	_, err = gpu.Edit(d, old, &patch.Options{Adopt: old})
	require.NoError(t, err)
	own(t, gpu, d, "")
	require.Equal(t, deploymentWith("u|u=1|u"), d)
}

func TestAdoptTaints(t *testing.T) {
	adopt := &patch.Options{AdoptTaints: taints(t, "a=1:NoExecute,b:NoSchedule,changed=1:NoSchedule")}
	n := nodeWith(t, "a=1:NoExecute,u:NoSchedule,b:NoSchedule,changed=2:NoSchedule")
	const record = `{\"version\":1,\"taints\":[{\"want\":{\"key\":\"a\",\"value\":\"1\",\"effect\":\"NoExecute\"}}]}`

	body, err := gpu.DiffTaints(n, taints(t, "a=1:NoExecute"), types.MergePatchType, adopt)
	require.NoError(t, err)
	require.Contains(t, string(body), record)
	require.Contains(t, string(body), `"changed"`)
	require.NotContains(t, string(body), `"b"`)

	// With a record, what it does not claim is the user's.
	_, err = gpu.EditTaints(n, taints(t, "other:NoSchedule"))
	require.NoError(t, err)
	body, err = gpu.DiffTaints(n, taints(t, "other:NoSchedule"), types.MergePatchType, adopt)
	require.NoError(t, err)
	require.Nil(t, body)
}

func TestWhatIsAdoptedMustBeValid(t *testing.T) {
	invalid := &patch.Options{
		Adopt:       patch.Placement{NodeSelector: map[string]string{"a": "!"}},
		AdoptTaints: toleration.Taints{{Key: "a"}},
	}

	_, err := gpu.Edit(deploymentWith("u"), placement("a"), invalid)
	require.ErrorContains(t, err, "the placement to adopt: nodeSelector")

	_, err = gpu.DiffTaints(nodeWith(t, "u:NoSchedule"), nil, types.MergePatchType, invalid)
	require.ErrorContains(t, err, "AdoptTaints[0].effect")
}
