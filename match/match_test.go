package match_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/internal/testkit/recorded"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

var list = toleration.MustParseList

func node(name, labels, taints string) *corev1.Node {
	parsed, err := toleration.ParseTaints(taints)
	if err != nil {
		panic(err)
	}

	n := &corev1.Node{Spec: corev1.NodeSpec{Taints: parsed}}
	n.Name = name
	n.Labels = nodeselector.MustParse(labels)
	return n
}

func pod(tolerations, selector string) *corev1.PodSpec {
	return &corev1.PodSpec{Tolerations: list(tolerations), NodeSelector: nodeselector.MustParse(selector)}
}

func TestSchedulingAsRecorded(t *testing.T) {
	cases := tolerationtest.SchedulingCases()
	require.Len(t, cases, 420)
	for _, c := range cases {
		require.Equal(t, c.Scheduled, match.Eligible(&c.Pod, &c.Node), c)
		require.Equal(t, c.Scheduled, match.Explain(&c.Pod, &c.Node).Eligible(), c)
		require.Equal(t, c.Scheduled, match.NewIndex([]*corev1.Node{&c.Node}).Count(&c.Pod) == 1, c)
	}
}

func TestEvictionAsRecorded(t *testing.T) {
	cases := tolerationtest.EvictionCases()
	require.Len(t, cases, 31)
	for _, c := range cases {
		e, evicted := match.Evicts(c.Tolerations, c.Taints)
		if strings.HasPrefix(c.Name, "overflow") {
			require.Equal(t, time.Duration(math.MaxInt64), e.After, "the controller wraps, and Evicts saturates")
			continue
		}
		require.Equal(t, c.Evicted, evicted && e.After < 22*time.Second, c.Name)
		if c.Evicted {
			require.InDelta(t, c.After.Seconds(), e.After.Seconds(), 0.5, c.Name)
		}
	}
}

func TestTimedCatchAllComesFirst(t *testing.T) {
	p, n := pod("*:NoExecute:300,pool=db:NoExecute", ""), node("n", "", "other:NoSchedule,pool=db:NoExecute")
	e, evicted := match.Evicts(p.Tolerations, n.Spec.Taints)
	require.True(t, evicted)
	require.Equal(t, match.Eviction{After: 300 * time.Second, Taint: n.Spec.Taints[1]}, e)
	require.True(t, match.Eligible(p, node("n", "", "pool=db:NoExecute")))
}

func TestDefaults(t *testing.T) {
	for _, b := range recorded.Behaviours(t, "default-seconds") {
		require.Equal(t, toleration.List(b.Result.Tolerations), match.WithPodDefaults(b.Input.Tolerations), b.Name)
	}
	for _, b := range recorded.Behaviours(t, "daemonset") {
		require.Equal(t, toleration.List(b.Result.Tolerations), match.WithDaemonSetDefaults(&b.Input), b.Name)
	}
	live := list(
		"node.kubernetes.io/unreachable:NoExecute:300,pool=batch:NoSchedule,node.kubernetes.io/not-ready:NoExecute:300",
	)
	require.True(t, match.WithPodDefaults(list("pool=batch:NoSchedule")).Equivalent(live))
}

func TestExplain(t *testing.T) {
	const role = "node-role.kubernetes.io/"
	for _, c := range []struct{ tolerations, selector, labels, taints, want string }{
		{"*", "", "", "a:NoSchedule,b:NoExecute", "n: eligible"},
		{"pool=batch:NoSchedule", "", "", "pool=batch:NoSchedule,gpu:NoSchedule", "n: untolerated taint gpu:NoSchedule"},
		{"", "", "", "spot=yes:PreferNoSchedule", "n: eligible; discouraged by spot=yes:PreferNoSchedule"},
		{role + "master:NoSchedule", "", "", role + "control-plane:NoSchedule", "the key was renamed to " + role + "control-plane)"},
		{role + "control-plane", "", "", role + "master:NoSchedule", "which was renamed)"},
		{"key=infra,effect=NoSchedule", "", "", "infra=true:NoSchedule", `an omitted operator means Equal to "", so use Exists for any value)`},
		{"infra=", "", "", "infra=true:NoSchedule", "is no wildcard; use Exists for any value)"},
		{"*:PreferNoSchedule,os=windows:NoSchedule", "", "", "os=windows:NoExecute", "(tolerations[1] is os=windows:NoSchedule: the effect differs)"},
		{"os=linux:NoSchedule", "", "", "os=windows:NoExecute", "the value differs, and the effect differs)"},
		{"os=Windows", "", "", "os=windows:NoExecute", "the value differs only in letter case)"},
		{"OS", "", "", "os:NoExecute", "the key differs only in letter case)"},
		{"dedciated", "", "", "dedicated:NoExecute", "the key may be mistyped for dedicated)"},
		{"gpu", "", "", "nvidia.com/gpu:NoExecute", "the key may be mistyped for nvidia.com/gpu)"},
		{"tier>5", "", "", "tier=5:NoExecute", "is not an integer beyond that bound)"},
		{"", "pool=batch", "pool=Batch", "", "n: nodeSelector needs pool=batch (the node has pool=Batch, which differs only in letter case)"},
		{"", "beta.kubernetes.io/os=linux", "kubernetes.io/os=linux", "", "the key was renamed to kubernetes.io/os)"},
		{"", "b=,a=", "", "t:NoSchedule", "n: untolerated taint t:NoSchedule; nodeSelector needs a=; nodeSelector needs b="},
	} {
		got := match.Explain(pod(c.tolerations, c.selector), node("n", c.labels, c.taints)).String()
		require.True(t, strings.HasSuffix(got, c.want), "want …%s, got %s", c.want, got)
	}
}

func TestExplainCordonAndAffinity(t *testing.T) {
	n := node("n", "zone=c", "")
	n.Spec.Unschedulable = true
	zones, err := nodeselector.ParseRequirements("zone in (a,b),!spot")
	require.NoError(t, err)
	p := &corev1.PodSpec{Affinity: &corev1.Affinity{NodeAffinity: zones.Affinity()}}
	required := p.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	required.NodeSelectorTerms = append(
		required.NodeSelectorTerms,
		corev1.NodeSelectorTerm{},
		corev1.NodeSelectorTerm{
			MatchExpressions: nodeselector.Requirements{{Key: "gen", Operator: "Gt", Values: []string{"x"}}},
		},
	)

	r := match.Explain(p, n)
	require.Equal(
		t,
		"n: cordoned; node affinity needs zone in (a,b) (the node has zone=c); node affinity selects nothing (an empty term matches no node); "+
			"node affinity is invalid: gen>x (the scheduler cannot parse it, so its term selects nothing)",
		r.String(),
	)
	require.Equal(t, match.InvalidAffinity, r.Reasons[3].Cause)
	require.True(t, strings.HasSuffix(r.Reasons[3].Field, ".nodeSelectorTerms[2].matchExpressions[0]"))
}

func TestNilIsEmpty(t *testing.T) {
	require.True(t, match.Eligible(nil, nil) && match.Explain(nil, nil).Eligible())
	require.Equal(t, 1, match.NewIndex([]*corev1.Node{nil, {}}).Count(nil))
	require.Zero(t, new(match.Index).Count(pod("*", "a=b")))
	require.Len(t, match.WithDaemonSetDefaults(nil), 6)
}

func TestEligibleDoesNotAllocate(t *testing.T) {
	p, n := pod("a=b,c,tier>4", "pool=x"), node("n", "pool=x", "a=b:NoSchedule,tier=5:NoExecute")
	require.Zero(t, testing.AllocsPerRun(10, func() {
		if !match.Eligible(p, n) {
			t.Fail()
		}
	}))
}

func TestSuggestAndPin(t *testing.T) {
	nodes := []*corev1.Node{
		node("1", "pool=x", "pool=x:NoSchedule,gpu:NoSchedule,spot:PreferNoSchedule"),
		node(
			"2",
			"pool=x",
			"gpu:NoSchedule,node.kubernetes.io/not-ready:NoExecute,ToBeDeletedByClusterAutoscaler=1:NoSchedule,pool=x:NoSchedule",
		),
		node("3", "pool=y", "pool=y:NoSchedule"),
	}
	for range 2 {
		l, err := match.Pin(nodes, nodeselector.Labels{"pool": "x"})
		require.NoError(t, err)
		require.Equal(t, "gpu=:NoSchedule,pool=x:NoSchedule", l.String())
		slices.Reverse(nodes)
	}
	require.Equal(t, "pool=x:NoSchedule", match.Suggest(list("gpu"), nodes[0].Spec.Taints).String())
	for _, pool := range []nodeselector.Labels{nil, {"pool": "z"}} {
		_, err := match.Pin(nodes, pool)
		require.ErrorContains(t, err, "empty")
	}
}

func TestIndexIsASnapshot(t *testing.T) {
	var nodes []*corev1.Node
	for i := range 6000 {
		nodes = append(
			nodes,
			node(fmt.Sprint(i), fmt.Sprintf("pool=p%d,host=h%d", i%3, i), fmt.Sprintf("own%d:NoSchedule", i%2000)),
		)
	}
	x := match.NewIndex(nodes)
	nodes[7].Labels["pool"], nodes[7].Spec.Taints[0].Key = "gone", "gone"

	var wg sync.WaitGroup
	results := make([]string, 4)
	for i := range results {
		wg.Add(1)
		go func() {
			defer wg.Done()
			p := pod("own7,own8", "pool=p1")
			top := x.Tally(p)[0]
			results[i] = fmt.Sprint(slices.Collect(x.Nodes(p)), x.Count(pod("*", "pool=p1")), top.Nodes, top.Reason)
		}()
	}
	wg.Wait()
	for _, got := range results {
		require.Equal(t, "[7 2008] 2000 4000 nodeSelector needs pool=p1", got)
	}
}

// Law 8: Eligible, Explain, a prepared pod and Index agree, and Suggest clears every taint.
func FuzzAgreement(f *testing.F) {
	law.Check(f, 400, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		g.NearlyValid = seed%2 == 0
		nodes := make([]*corev1.Node, 1+seed%150)
		for i := range nodes {
			nodes[i] = g.Node()
		}
		if seed%7 == 0 {
			nodes[0].Name = ""
		}
		x := match.NewIndex(nodes)
		for range 3 {
			p := g.PodSpec()
			var names []string
			obstacles := 0
			prepared := match.Prepare(p)
			for _, n := range nodes {
				r := match.Explain(p, n)
				require.Equal(t, match.Eligible(p, n), r.Eligible(), r)
				require.Equal(t, r, prepared.Explain(n))
				require.Equal(t, r.Eligible(), prepared.Eligible(n))
				require.Equal(t,
					!slices.ContainsFunc(r.Reasons, func(r match.Reason) bool { return r.Taint == nil }),
					prepared.Selects(n))
				obstacles += len(r.Reasons)
				if r.Eligible() {
					names = append(names, n.Name)
				}
				have := toleration.List(p.Tolerations)
				mended := &corev1.PodSpec{Tolerations: have.Merge(match.Suggest(have, n.Spec.Taints))}
				require.True(t, match.Eligible(mended, &corev1.Node{Spec: corev1.NodeSpec{Taints: n.Spec.Taints}}))
			}
			require.Equal(t, names, slices.Collect(x.Nodes(p)))
			require.Equal(t, len(names), x.Count(p))
			for _, tally := range x.Tally(p) {
				obstacles -= tally.Nodes
			}
			require.True(t,
				obstacles == 0 || g.NearlyValid && obstacles > 0,
				"only a repeated taint is counted less often")
		}
	})
}

func TestNilIndexIsEmpty(t *testing.T) {
	var x *match.Index
	require.Zero(t, x.Count(nil))
	require.Empty(t, slices.Collect(x.Nodes(nil)))
	require.Empty(t, x.Tally(nil))
}

func TestGatesAndRepairsAreTransient(t *testing.T) {
	l, err := match.Pin([]*corev1.Node{
		node(
			"n",
			"pool=x",
			"pool=x:NoSchedule,readiness.k8s.io/cni=pending:NoSchedule,remediator.aks.microsoft.com/unschedulable:NoSchedule",
		),
	}, nodeselector.Labels{"pool": "x"})
	require.NoError(t, err)
	require.Equal(t, "pool=x:NoSchedule", l.String())
}

// wide returns a pod and a node with n of everything, and nothing in common.
func wide(n int) (*corev1.PodSpec, *corev1.Node) {
	p, nd := pod("", ""), node("n", "", "")
	for i := range n {
		p.Tolerations = append(
			p.Tolerations,
			corev1.Toleration{Key: fmt.Sprint("tolerated", i), Operator: toleration.Exists},
		)
		p.NodeSelector[fmt.Sprint("wanted", i)] = "x"
		nd.Spec.Taints = append(nd.Spec.Taints, corev1.Taint{Key: fmt.Sprint("taint", i), Effect: toleration.NoExecute})
		nd.Labels[fmt.Sprint("label", i)] = "x"
	}
	return p, nd
}

// Long lists are matched through an index, which must agree with trying each entry.
func FuzzLongLists(f *testing.F) {
	law.Check(f, 100, func(t *testing.T, g *tolerationtest.Generator, seed uint64) {
		g.NearlyValid = seed%2 == 0
		var l toleration.List
		var taints []corev1.Taint
		for range 40 {
			if one := g.Toleration(); one.Key != "" || seed%3 == 0 {
				l = append(l, one)
			}
			taints = append(taints, g.Taint())
		}
		var untolerated []corev1.Taint
		var soonest match.Eviction
		evicted := false
		for _, taint := range taints {
			untolerated = append(untolerated, l.Untolerated([]corev1.Taint{taint})...)
			if e, ok := match.Evicts(l, []corev1.Taint{taint}); ok && (!evicted || e.After < soonest.After) {
				soonest, evicted = e, true
			}
		}
		require.Equal(t, untolerated, l.Untolerated(taints))
		got, _ := match.Evicts(l, taints)
		require.Equal(t, soonest, got)
	})
}

func BenchmarkWide(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		p, nd := wide(n)
		b.Run(fmt.Sprint("Evicts/", n), func(b *testing.B) {
			for b.Loop() {
				match.Evicts(p.Tolerations, nd.Spec.Taints)
			}
		})
		b.Run(fmt.Sprint("Explain/", n), func(b *testing.B) {
			for b.Loop() {
				match.Explain(p, nd)
			}
		})
	}
}
