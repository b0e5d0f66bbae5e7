package fleet

import (
	"encoding/binary"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/match"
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
	// untouched is the verdict on each class for a pod that tolerates nothing.
	untouched []int32
}

type taintClass struct {
	obstacles   []int32
	discourages []corev1.Taint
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
		t.classes = append(t.classes, class)
		t.untouched = append(t.untouched, t.verdictOn(class, nil))
	}

	return t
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

// verdictsFor returns the verdict on each class, in the memory of an earlier result.
func (t *taintTable) verdictsFor(tolerations toleration.List, reuse []int32) []int32 {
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

	verdicts := append(reuse[:0], t.untouched...)
	for obstacle := range isTolerated {
		for _, class := range t.obstacles[obstacle].classes {
			if verdicts[class] == t.untouched[class] {
				verdicts[class] = t.verdictOn(t.classes[class], isTolerated)
			}
		}
	}

	return verdicts
}
