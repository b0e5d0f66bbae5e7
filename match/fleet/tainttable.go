package fleet

import (
	"encoding/binary"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet/internal/room"
	"tolerate.example/tolerate/toleration"
)

// taintTable sorts nodes by their taints, and works out which of those a pod leaves
// untolerated. Its cost follows the taints that the pod's tolerations name, so a cluster
// in which every node has a taint of its own is no slower.
type taintTable struct {
	// Nodes of one class have the same taints and the same cordon.
	classOf []int32
	classes []taintClass

	// obstacles are the distinct taints that block, and the cordon.
	obstacles []taintObstacle
	byKey     map[string][]int32
	byValue   map[label][]int32

	// A verdict is a set of obstacles that a pod does not tolerate. verdictSizes has their numbers.
	verdicts     numbering[string]
	verdictSizes []int

	// A crowd is the nodes with the same obstacles. Its number is that of their verdict
	// for a pod that tolerates nothing. nearestCrowds has the numbers in the order of the groups.
	crowds        [][]int32
	nearestCrowds []int32

	// changed lists the classes whose verdict is not their crowd's for the present pod.
	changed []int32
}

type taintClass struct {
	nodes       []int32
	obstacles   []int32
	discourages []corev1.Taint
	crowd       int32
	// verdict is for the present pod.
	verdict int32
}

type taintObstacle struct {
	taint   corev1.Taint
	classes []int32
}

func newTaintTable(nodes []*corev1.Node) *taintTable {
	t := &taintTable{byKey: map[string][]int32{}, byValue: map[label][]int32{}, verdicts: numbering[string]{}}

	type obstacleID struct {
		cause match.Cause
		taint corev1.Taint
	}
	obstacles := numbering[obstacleID]{}
	classes := numbering[string]{}
	toleratingNothing := match.Prepare(nil)

	for _, node := range nodes {
		number, isNew := classes.of(fmt.Sprint(node.Spec.Unschedulable, toleration.Taints(node.Spec.Taints)))
		t.classOf = append(t.classOf, number)
		if !isNew {
			continue
		}

		result := toleratingNothing.Explain(node)
		class := taintClass{discourages: result.Discouraged}
		for _, reason := range result.Reasons {
			reason.Taint.TimeAdded = nil
			obstacle, isNew := obstacles.of(obstacleID{cause: reason.Cause, taint: *reason.Taint})
			if isNew {
				t.addObstacle(*reason.Taint)
			}

			t.obstacles[obstacle].classes = append(t.obstacles[obstacle].classes, number)
			class.obstacles = append(class.obstacles, obstacle)
		}

		slices.Sort(class.obstacles)
		class.crowd = t.verdictOn(class, nil)
		class.verdict = class.crowd
		t.classes = append(t.classes, class)
	}
	t.listNodes()

	return t
}

// listNodes fills in the nodes of each class and of each crowd, and puts the crowds in order.
func (t *taintTable) listNodes() {
	t.crowds = make([][]int32, len(t.verdictSizes))
	for node, number := range t.classOf {
		class := &t.classes[number]
		class.nodes = append(class.nodes, int32(node))
		t.crowds[class.crowd] = append(t.crowds[class.crowd], int32(node))
	}

	ranks := make([]rank, len(t.crowds))
	for crowd, nodes := range t.crowds {
		ranks[crowd] = rankOf(0, 0, t.verdictSizes[crowd])
		ranks[crowd].nodes = int32(len(nodes))
		t.nearestCrowds = append(t.nearestCrowds, int32(crowd))
	}
	slices.SortStableFunc(t.nearestCrowds, func(a, b int32) int { return ranks[a].compare(&ranks[b]) })
}

func (t *taintTable) addObstacle(taint corev1.Taint) {
	number := int32(len(t.obstacles))
	t.obstacles = append(t.obstacles, taintObstacle{taint: taint})

	t.byKey[""] = append(t.byKey[""], number) // for the tolerations of every key
	t.byKey[taint.Key] = append(t.byKey[taint.Key], number)

	exact := label{key: taint.Key, value: taint.Value}
	t.byValue[exact] = append(t.byValue[exact], number)
}

func (t *taintTable) verdictOn(class taintClass, isTolerated map[int32]bool) int32 {
	key := make([]byte, 0, 32)
	size := 0
	for _, obstacle := range class.obstacles {
		if !isTolerated[obstacle] {
			key = binary.LittleEndian.AppendUint32(key, uint32(obstacle))
			size++
		}
	}

	verdict, isNew := t.verdicts.of(string(key))
	if isNew {
		t.verdictSizes = append(t.verdictSizes, size)
	}

	return verdict
}

// tolerate sets the verdict on each class for a pod, until reset is called. It adds the
// nodes whose verdict has changed to a set.
func (t *taintTable) tolerate(tolerations toleration.List, changedNodes room.NodeSet) {
	isTolerated := map[int32]bool{}
	for _, one := range tolerations.All() {
		candidates := t.byKey[one.Key]
		if one.Operator == toleration.Equal && one.Key != "" {
			candidates = t.byValue[label{key: one.Key, value: one.Value}]
		}

		for _, obstacle := range candidates {
			if one.Tolerates(t.obstacles[obstacle].taint) {
				isTolerated[obstacle] = true
			}
		}
	}

	for obstacle := range isTolerated {
		for _, number := range t.obstacles[obstacle].classes {
			class := &t.classes[number]
			if class.verdict != class.crowd {
				continue // another of its obstacles has led here already
			}

			class.verdict = t.verdictOn(*class, isTolerated)
			t.changed = append(t.changed, number)
			for _, node := range class.nodes {
				changedNodes.Add(int(node))
			}
		}
	}
}

// reset brings back the verdicts for a pod that tolerates nothing.
func (t *taintTable) reset() {
	for _, number := range t.changed {
		t.classes[number].verdict = t.classes[number].crowd
	}
	t.changed = t.changed[:0]
}
