package conformance

import (
	"context"
	"encoding/json"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/examples/controller"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

var (
	patchTypes = []types.PatchType{types.JSONPatchType, types.MergePatchType, types.StrategicMergePatchType}
	batch      = patch.Placement{
		Tolerations:  toleration.MustParseList("pool=batch:NoSchedule"),
		NodeSelector: nodeselector.MustParse("example.com/pool=batch"),
	}
)

func (c cluster) newDeployment(placement string) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: c.meta(unique("web-"))}
	obj := decode(c, deploymentYAML(d.Name, placement))
	obj.SetNamespace(c.namespace)
	c.create(obj)
	c.refresh(d)
	return d
}

func TestDiffKeepsWhatIsThereAndLocks(t *testing.T) {
	c := newCluster(t)
	for _, pt := range patchTypes {
		for existing, want := range map[string]string{
			"":                  "pool=batch:NoSchedule example.com/pool=batch",
			"tolerations: null": "pool=batch:NoSchedule example.com/pool=batch",
			"tolerations: []":   "pool=batch:NoSchedule example.com/pool=batch",
			"tolerations: [{key: gpu, operator: Exists}]\n      nodeSelector: {disk: ssd}": "gpu,pool=batch:NoSchedule disk=ssd,example.com/pool=batch",
		} {
			d := c.newDeployment(existing)
			stale := must(patch.Diff(d, patch.Add(awkward), pt, nil))
			require.NoError(t, c.Patch(c.ctx, d, client.RawPatch(pt, must(patch.Diff(d, patch.Add(batch), pt, nil)))))
			err := c.Patch(c.ctx, d, client.RawPatch(pt, stale))
			require.True(t, apierrors.IsConflict(err), "%s: %v", pt, err)
			got := c.stored(d.Name)
			require.Equal(t, want, got.Tolerations.String()+" "+got.NodeSelector.String())
		}
	}
}

func TestImmutableIsWhatTheServerForbids(t *testing.T) {
	c := newCluster(t)
	spec := corev1.PodSpec{
		Containers:    container(),
		RestartPolicy: corev1.RestartPolicyNever,
		Tolerations:   toleration.MustParseList("team=a"),
	}
	gated := spec
	gated.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/wait"}}
	for _, change := range []patch.Change{
		patch.Add(patch.Placement{Tolerations: batch.Tolerations}), patch.Add(batch), patch.Remove(patch.Placement{Tolerations: spec.Tolerations}),
		patch.Add(patch.Placement{NodeAffinity: batch.NodeSelector.Requirements().Affinity()}),
	} {
		for _, obj := range []client.Object{
			&corev1.Pod{Spec: spec}, &corev1.Pod{Spec: gated},
			&batchv1.Job{Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: spec}}},
			&batchv1.Job{Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: spec}, Suspend: new(true)}},
		} {
			obj = obj.DeepCopyObject().(client.Object)
			obj.SetName(unique("x-"))
			obj.SetNamespace(c.namespace)
			body := must(patch.Diff(obj, change, types.MergePatchType, nil))
			c.create(obj)
			_, ours := patch.Diff(obj, change, types.MergePatchType, nil)
			theirs := c.Patch(c.ctx, obj, client.RawPatch(types.MergePatchType, body))
			require.Equal(t, apierrors.IsInvalid(theirs), ours != nil, "%T %s: %v", obj, body, theirs)
		}
	}
}

func TestReconcilerWritesOnce(t *testing.T) {
	c := newCluster(t)
	d, want := c.newDeployment("tolerations: [{key: pool, value: batch, effect: NoSchedule}]"), awkward
	want.Tolerations = want.Tolerations.Merge(batch.Tolerations)
	want.NodeAffinity = batch.NodeSelector.Requirements().Affinity()

	writes := 0
	for range 5 {
		c.refresh(d)
		require.NoError(
			t,
			controller.Reconcile(c.ctx, d, want, func(ctx context.Context, pt types.PatchType, body []byte) error {
				writes++
				return c.Patch(ctx, d, client.RawPatch(pt, body))
			}),
		)
	}
	require.Equal(t, 1, writes)
	require.Equal(t, want.NodeAffinity, c.stored(d.Name).NodeAffinity)
}

func TestPlacementInSomeonesCRD(t *testing.T) {
	here := folder{TB: t, dir: must(filepath.Abs("."))}
	f := newFolder(t, nil)
	here.run("go tool controller-gen object crd paths=./testdata/operator", "output:dir="+f.dir)
	generated := filepath.Join(f.dir, "zz_generated.deepcopy.go")
	require.Contains(t, f.run("cat", generated), "in.Placement.DeepCopyInto(&out.Placement)")
	f.write(
		"overlay.json",
		string(
			must(json.Marshal(map[string]map[string]string{"Replace": {"testdata/operator/generated.go": generated}})),
		),
	)
	here.run("go build -overlay", filepath.Join(f.dir, "overlay.json"), "./testdata/operator")

	c, want := newCluster(t), awkward
	c.installCRDs(f.run("cat example.com_caches.yaml"))
	want.NodeAffinity = batch.NodeSelector.Requirements().Affinity()
	cache := `{"apiVersion":"example.com/v1","kind":"Cache","metadata":{"name":"c"},"spec":{"placement":` +
		string(must(json.Marshal(want))) + `}}`
	stored := c.kubectl(cache, "create", "-f", "-", "-o", "jsonpath={.spec.placement}")
	require.Equal(t, want, must(patch.ParsePlacement([]byte(stored))))
}
