package room

import (
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestRequests(t *testing.T) {
	type resources = corev1.ResourceRequirements
	asking := func(amount string) corev1.Container {
		return corev1.Container{Name: "main", Resources: resources{Requests: list("cpu", amount)}}
	}
	sidecar := asking("1")
	sidecar.RestartPolicy = pointer(corev1.ContainerRestartPolicyAlways)
	place := Request{Name: "pods", Amount: 1}

	for name, c := range map[string]struct {
		spec   corev1.PodSpec
		status corev1.PodStatus
		want   []Request
	}{
		"none":         {want: []Request{place}},
		"zero is none": {spec: corev1.PodSpec{Containers: []corev1.Container{asking("0")}}, want: []Request{place}},
		"they add up": {
			spec: corev1.PodSpec{Containers: []corev1.Container{asking("1"), asking("250m")}, Overhead: list("cpu", "10m")},
			want: []Request{{"cpu", 1260}, place},
		},
		"an init container runs beside the sidecars before it": {
			spec: corev1.PodSpec{InitContainers: []corev1.Container{sidecar, asking("3")}, Containers: []corev1.Container{asking("2")}},
			want: []Request{{"cpu", 4000}, place},
		},
		"a limit stands in for a missing request": {
			spec: corev1.PodSpec{Containers: []corev1.Container{
				{Resources: resources{Requests: list("cpu", "1"), Limits: list("cpu", "2", "memory", "1Ki")}},
			}},
			want: []Request{{"cpu", 1000}, {"memory", 1024}, place},
		},
		"the pod's limit does so where no container has a request": {
			spec: corev1.PodSpec{
				Containers: []corev1.Container{asking("1")},
				Resources:  &resources{Limits: list("cpu", "2", "memory", "1Ki")},
			},
			want: []Request{{"cpu", 1000}, {"memory", 1024}, place},
		},
		"a pod that is shrinking holds what it had": {
			spec: corev1.PodSpec{Containers: []corev1.Container{asking("1")}},
			status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
				{Name: "main", Resources: &resources{Requests: list("cpu", "2")}},
			}},
			want: []Request{{"cpu", 2000}, place},
		},
	} {
		t.Run(name, func(t *testing.T) {
			needs, err := NeedsOf(&corev1.Pod{Spec: c.spec, Status: c.status})
			require.NoError(t, err)
			require.Equal(t, c.want, needs.Requests)
			require.Equal(t, len(c.want) > 1, needs.HasRequests())
		})
	}
}

func TestAnInvalidSelectorIsAnError(t *testing.T) {
	invalid := &metav1.LabelSelector{
		MatchExpressions: []metav1.LabelSelectorRequirement{{Key: "app", Operator: "Near"}},
	}

	for name, add := range map[string]trait{
		"affinity":           near(corev1.PodAffinityTerm{LabelSelector: invalid}),
		"anti-affinity":      awayFrom(corev1.PodAffinityTerm{LabelSelector: invalid}),
		"spread":             spreads("web", zone, constraint{LabelSelector: invalid}),
		"of namespaces":      near(corev1.PodAffinityTerm{NamespaceSelector: invalid}),
		"beside a valid one": near(corev1.PodAffinityTerm{LabelSelector: invalid, NamespaceSelector: selecting("a", "b")}),
	} {
		t.Run(name, func(t *testing.T) {
			pod := &corev1.Pod{}
			pod.Spec.Affinity = &corev1.Affinity{
				PodAffinity:     &corev1.PodAffinity{},
				PodAntiAffinity: &corev1.PodAntiAffinity{},
			}
			add(pod)

			_, err := NeedsOf(pod)
			require.ErrorContains(t, err, `"Near"`)
		})
	}
}

func TestNeighbourRules(t *testing.T) {
	onlyNodes, err := NeedsOf(&corev1.Pod{Spec: corev1.PodSpec{Affinity: &corev1.Affinity{}}})
	require.NoError(t, err)
	require.Empty(t, onlyNodes.NeighbourRules())

	all := app(
		"web",
		near(termFor("db", zone)),
		awayFrom(termFor("web", host)),
		spreads("web", zone, constraint{}),
		opens(http),
	)
	require.Equal(t, []string{PodAffinity, PodAntiAffinity, TopologySpread, "host ports"}, all.NeighbourRules())
}

func TestLikeness(t *testing.T) {
	byRevision := termFor("web", host)
	byRevision.MatchLabelKeys = []string{"revision"}
	spreadByRevision := spreads("web", zone, constraint{MatchLabelKeys: []string{"revision"}})

	seen := map[Likeness]string{}
	for name, traits := range map[string][]trait{
		"plain":              nil,
		"namespace":          {in("other")},
		"priority":           {priority(1)},
		"1 CPU":              {cpu("1")},
		"2 CPU":              {cpu("2")},
		"port":               {opens(http)},
		"port on an address": {opens(corev1.ContainerPort{HostPort: 80, HostIP: "192.0.2.1"})},
		"affinity":           {near(termFor("web", host))},
		"by host":            {awayFrom(termFor("web", host))},
		"by zone":            {awayFrom(termFor("web", zone))},
		"from no pod":        {awayFrom(corev1.PodAffinityTerm{})},
		"from every pod":     {awayFrom(corev1.PodAffinityTerm{LabelSelector: &metav1.LabelSelector{}})},
		"no revision":        {awayFrom(byRevision)},
		"an empty revision":  {awayFrom(byRevision), labelled("revision", "")},
		"revision 1":         {awayFrom(byRevision), labelled("revision", "1")},
		"spread":             {spreads("web", zone, constraint{})},
		"wider spread":       {spreads("web", zone, constraint{MaxSkew: 2})},
		"spread of 1":        {spreadByRevision, labelled("revision", "1")},
		"spread of 2":        {spreadByRevision, labelled("revision", "2")},
	} {
		likeness := app("web", traits...).Likeness()
		require.Empty(t, seen[likeness], "%s is like another", name)
		seen[likeness] = name

		twin := app("web", append(traits, labelled("name", "web-1"))...)
		require.Equal(t, likeness, twin.Likeness(), name)
	}
}
