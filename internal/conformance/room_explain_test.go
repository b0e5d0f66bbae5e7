package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
)

// testExplainCountsAsTheScheduler sends pods one at a time. One that is bound stays, and so the cluster fills up.
func testExplainCountsAsTheScheduler(t *testing.T, p *controlPlane) {
	seed := freshSeed(t)

	var pending, bound int
	causes := map[string]int{}
	for round := uint64(0); pending < 300**roomScale || !hasEvery(causes); round++ {
		require.Less(t, int(round), 40**roomScale, "too few pods stay pending, or some cause never occurs: %v", causes)

		passed := t.Run(fmt.Sprint(round), func(t *testing.T) {
			q := newQuiz(newSite(t, p, rand.New(rand.NewPCG(seed, round))))
			for range 70 {
				counts := q.ask()
				if counts == nil {
					bound++
					continue
				}

				pending++
				for kind := range kindsOf(counts) {
					causes[kind]++
				}
			}
		})
		require.True(t, passed)
	}

	t.Logf("%d pods were bound, and %d stayed pending; cases by cause: %v", bound, pending, causes)
}

// kindsOf returns the causes of some counts, with all resources as one.
func kindsOf(counts map[string]int) map[string]bool {
	kinds := map[string]bool{}
	for cause := range counts {
		kind, _, _ := strings.Cut(cause, " ")
		kinds[kind] = true
	}

	return kinds
}

// quiz is a site whose pods are all known to the library.
type quiz struct {
	*site
	known *fleet.Cluster
	// neighbour is a second namespace.
	neighbour string
}

const quizClaims = 8

func newQuiz(s *site) *quiz {
	q := &quiz{site: s, neighbour: s.namespace + "-neighbour"}
	s.create(
		&corev1.Namespace{
			ObjectMeta: metav1.ObjectMeta{Name: q.neighbour, Labels: map[string]string{siteLabel: s.name}},
		},
	)
	s.Cleanup(func() {
		require.NoError(
			s,
			s.DeleteAllOf(s.ctx, &corev1.Pod{}, client.InNamespace(q.neighbour), client.GracePeriodSeconds(0)),
		)
	})

	for i := range quizClaims {
		s.addClaim(s.namespace, fmt.Sprint("claim-", i))
	}

	// Some pods have got past the scheduler, and of those some are over or on their way out.
	// The former come first: when one of two pods with the same port ends, the scheduler takes the port for free.
	for i := range 9 {
		pod := q.randomPod(s.namespace)
		pod.Spec.NodeName = s.nodeName()
		delete(pod.Spec.Containers[0].Resources.Limits, gpu)
		s.create(pod)

		switch i / 3 {
		case 0:
			pod.Status.Phase = corev1.PodPhase(s.oneOf("Succeeded", "Failed"))
			require.NoError(s, s.Status().Update(s.ctx, pod))
		case 1:
			require.NoError(s, s.Delete(s.ctx, pod))
		}
	}

	s.catchUp()
	q.known = s.readListing(s.listing())

	return q
}

func (q *quiz) randomPod(namespace string) *corev1.Pod {
	apps := []string{"web", "api", "db", "cache"}
	template := q.template(q.oneOf(apps...), q.oneOf(apps...))

	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.Namespace = namespace
	pod.Name = unique("pod-")

	if namespace == q.namespace && q.oneIn(3) {
		for _, i := range q.Perm(quizClaims)[:1+q.IntN(2)] {
			pod.Spec.Volumes = append(pod.Spec.Volumes, mounting(fmt.Sprint("claim-", i)))
		}
	}

	return pod
}

// ask sends one pod, and returns the scheduler's counts by cause, or nil if it found a node.
func (q *quiz) ask() map[string]int {
	pod := q.randomPod(q.oneOf(q.namespace, q.namespace, q.namespace, q.neighbour))
	q.create(pod)
	ours := q.explain(pod)
	q.awaitVerdict(pod)

	if node := pod.Spec.NodeName; node != "" {
		isRefused := slices.ContainsFunc(
			ours.WithoutRoom,
			func(n fleet.NoRoom) bool { return slices.Contains(n.Nodes, node) },
		)
		if isRefused || !ours.Runs() {
			q.Fatalf("%s was bound to %s, in spite of %+v; %s", pod.Name, node, ours.WithoutRoom, q.keepAll())
		}
		must(q.known.Set(pod))

		return nil
	}

	message := pod.Status.Conditions[0].Message
	theirs := q.schedulersCounts(message)

	// Where no Pod is given that could be a partner, the library says that it cannot tell.
	isJudged := !slices.Contains(ours.NotConsidered, "pod affinity")
	if counts := countsByCause(ours); isJudged && fmt.Sprint(counts) != fmt.Sprint(theirs) {
		q.Fatalf("%s: we count %v, and the scheduler says %q; %s", pod.Name, counts, message, q.keepAll())
	}

	q.remove(pod)
	require.NoError(q, q.known.Delete(pod))

	if !isJudged {
		return q.ask()
	}

	return theirs
}

func (q *quiz) explain(pod *corev1.Pod) fleet.Explanation {
	must(q.known.Set(pod))

	all := slices.Collect(q.known.Explain())
	i := slices.IndexFunc(all, func(e fleet.Explanation) bool { return e.Workload.Name == pod.Name })
	require.GreaterOrEqual(q, i, 0, "%s", must(json.Marshal(pod)))

	return all[i]
}

func (q *quiz) keepAll() string {
	return keep(q, q.kubectl("", "get", "nodes,namespaces,pv,pvc,pods", "--all-namespaces", "-o", "json"))
}

// countsByCause counts each node under the first filter that refuses it, and under each resource that it lacks.
func countsByCause(e fleet.Explanation) map[string]int {
	counts := map[string]int{}
	for _, g := range e.Groups {
		cause := "selector"
		if slices.ContainsFunc(g.Reasons, func(r match.Reason) bool { return r.Taint != nil }) {
			cause = "taint"
		}
		counts[cause] += len(g.Nodes)
	}

	for _, n := range e.WithoutRoom {
		if n.Cause != "resources" {
			counts[n.Cause] += len(n.Nodes)
		}
		for _, name := range n.Resources {
			counts["resources "+string(name)] += len(n.Nodes)
		}
	}

	return counts
}

// schedulersCounts reads a message such as "0/3 nodes are available: 1 Too many pods, 2 Insufficient cpu. preemption: ...".
func (q *quiz) schedulersCounts(message string) map[string]int {
	_, list, _ := strings.Cut(message, " nodes are available: ")
	list, _, _ = strings.Cut(list, ". ")

	counts := map[string]int{}
	for entry := range strings.SplitSeq(list, ", ") {
		number, words, _ := strings.Cut(entry, " ")
		nodes, err := strconv.Atoi(number)
		require.NoError(q, err, message)

		cause := schedulersCause(words)
		require.NotEmpty(q, cause, message)
		counts[cause] += nodes
	}

	return counts
}

func schedulersCause(words string) string {
	if name, lacks := strings.CutPrefix(words, "Insufficient "); lacks {
		return "resources " + name
	}

	for _, known := range [][2]string{
		{"untolerated taint", "taint"},
		{"Pod's node affinity/selector", "selector"},
		{"free ports", "ports"},
		{"Too many pods", "resources pods"},
		{"PersistentVolume's node affinity", "volumes"},
		{"volume node affinity conflict", "volumes"},
		{"no available volume zone", "volumes"},
		{"topology spread constraints", "spread"},
		{"pod affinity rules", "affinity"},
		{"anti-affinity rules", "anti-affinity"},
	} {
		if strings.Contains(words, known[0]) {
			return known[1]
		}
	}

	return ""
}
