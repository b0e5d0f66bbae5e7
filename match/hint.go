package match

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/toleration"
)

// Looking for typos is slow, so past this many entries only the taint's own key
// is looked for, and not for long.
const mostExamined = 32

// hinter finds the near misses between one pod and one node.
type hinter struct {
	tolerations toleration.List
	labels      map[string]string

	keys     []string // of the labels, in order
	searches int
}

// maySearch allows only so many passes over the tolerations or the labels, so
// that the cost does not follow their number times that of the obstacles.
func (h *hinter) maySearch() bool {
	h.searches++
	return h.searches <= mostExamined
}

// taint describes the entry that comes nearest to tolerating the taint.
func (h *hinter) taint(taint corev1.Taint) string {
	l := h.tolerations
	if len(l) > mostExamined && !h.maySearch() {
		return ""
	}
	var nearest []string
	index := 0
	least := 0
	examined := 0
	for i := range l {
		if i >= mostExamined && l[i].Key != taint.Key {
			continue
		}
		examined++
		if examined > 2*mostExamined {
			break
		}
		t := l[i]
		differences := differences(t, taint)
		// Among equals, an entry that names the key beats a wildcard.
		distance := 2 * len(differences)
		if t.Key == "" {
			distance++
		}
		if len(differences) > 0 && (nearest == nil || distance < least) {
			nearest = differences
			index = i
			least = distance
		}
	}
	if nearest == nil {
		return ""
	}
	return fmt.Sprintf("tolerations[%d] is %s: %s", index, toleration.From(l[index]), strings.Join(nearest, ", and "))
}

// differences lists why t misses the taint. It is empty if t is about something else.
func differences(t corev1.Toleration, taint corev1.Taint) (found []string) {
	if t.Key != "" && t.Key != taint.Key {
		relation := keyRelation(t.Key, taint.Key)
		if relation == "" {
			return nil
		}
		found = append(found, relation)
	}
	valueOnly := toleration.Toleration{Operator: t.Operator, Value: t.Value}
	switch {
	case valueOnly.Tolerates(taint):
	case t.Operator == "" && t.Value == "":
		found = append(found, `an omitted operator means Equal to "", so use Exists for any value`)
	case t.Operator == toleration.Equal && t.Value == "":
		found = append(found, `the value differs, since Equal to "" is no wildcard; use Exists for any value`)
	case t.Operator == toleration.Gt || t.Operator == toleration.Lt:
		found = append(found, fmt.Sprintf("the value %q is not an integer beyond that bound", taint.Value))
	case t.Operator != "" && t.Operator != toleration.Equal:
		found = append(found, fmt.Sprintf("the operator %q is unknown", t.Operator))
	default:
		found = append(found, differs("value", t.Value, taint.Value))
	}
	if t.Effect != "" && t.Effect != taint.Effect {
		found = append(found, differs("effect", string(t.Effect), string(taint.Effect)))
	}
	return found
}

func differs(part, have, want string) string {
	if strings.EqualFold(have, want) {
		return "the " + part + " differs only in letter case"
	}
	return "the " + part + " differs"
}

// keyRelation says how a pod's key may have been meant as a node's, or is "".
func keyRelation(pod, node string) string {
	podPrefix, podName := cutKey(pod)
	nodePrefix, nodeName := cutKey(node)
	newer, _ := wellknown.Renamed(pod)
	older, _ := wellknown.Renamed(node)
	switch {
	case strings.EqualFold(pod, node):
		return differs("key", pod, node)
	case newer == node:
		return "the key was renamed to " + node
	case older == pod:
		return "the node still has the key " + node + ", which was renamed"
	case podName == nodeName && (podPrefix == "" || nodePrefix == "" || isTypo(podPrefix, nodePrefix)),
		podPrefix == nodePrefix && isTypo(podName, nodeName):
		return "the key may be mistyped for " + node
	}
	return ""
}

func cutKey(key string) (prefix, name string) {
	i := strings.LastIndexByte(key, '/') + 1
	return key[:i], key[i:]
}

// isTypo ignores words longer than any valid key, whose comparison would be slow.
func isTypo(s, of string) bool { return len(of) <= 254 && spell.Nearest(s, []string{of}) != "" }

// label says what the node has instead of what req asks for.
func (h *hinter) label(req corev1.NodeSelectorRequirement) string {
	if value, ok := h.labels[req.Key]; ok {
		hint := "the node has " + req.Key + "=" + value
		if req.Operator == corev1.NodeSelectorOpIn && slices.ContainsFunc(req.Values, func(v string) bool { return strings.EqualFold(v, value) }) {
			hint += ", which differs only in letter case"
		}
		return hint
	}
	if !h.maySearch() {
		return ""
	}
	if h.keys == nil {
		h.keys = slices.Sorted(maps.Keys(h.labels))
	}
	for _, key := range h.keys {
		if relation := keyRelation(req.Key, key); relation != "" {
			return relation
		}
	}
	return ""
}
