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

// Looking for typos is slow, so these limits keep the cost of hints in step with
// the input. Giving up in silence is safe here: the verdict and its reasons are
// complete without hints, and the lack of a hint claims nothing.
const (
	// maxSearches limits the passes over a node's labels or a long list of
	// tolerations, for one pod and one node.
	maxSearches = 32
	// shortList is how many tolerations are searched for typos. After those, only
	// entries with the taint's own key are looked at.
	shortList = 32
	// maxExamined limits the entries that are compared with one taint.
	maxExamined = 2 * shortList
	// maxKeyPart is the length of the longest valid prefix of a key, with its "/".
	maxKeyPart = 254
)

// hinter finds the near misses between one pod and one node.
type hinter struct {
	tolerations toleration.List
	labels      map[string]string

	sortedKeys []string // of the labels; nil until a search needs them
	searches   int
}

// forTaint describes the entry that comes nearest to tolerating a taint that none
// does tolerate. It returns "" if no entry is near.
func (h *hinter) forTaint(taint corev1.Taint) string {
	if len(h.tolerations) > shortList {
		if h.searches == maxSearches {
			return ""
		}
		h.searches++
	}

	nearest, found := nearestMiss(h.tolerations, taint)
	if !found {
		return ""
	}

	entry := toleration.From(h.tolerations[nearest.index])
	return fmt.Sprintf("tolerations[%d] is %s: %s", nearest.index, entry, strings.Join(nearest.differences, ", and "))
}

// miss is an entry of a list that nearly tolerates a taint.
type miss struct {
	index       int
	differences []string
	distance    int
}

// nearestMiss returns the first of the entries that differ least from the taint.
func nearestMiss(tolerations toleration.List, taint corev1.Taint) (nearest miss, found bool) {
	examined := 0
	for i := range tolerations {
		entry := &tolerations[i]
		if i >= shortList && entry.Key != taint.Key {
			continue
		}
		if examined == maxExamined {
			break
		}
		examined++

		differences := listDifferences(entry, taint)
		if len(differences) == 0 {
			continue
		}

		// With as many differences, an entry that names the key is nearer than a wildcard.
		distance := 2 * len(differences)
		if entry.Key == "" {
			distance++
		}
		if !found || distance < nearest.distance {
			nearest = miss{index: i, differences: differences, distance: distance}
			found = true
		}
	}
	return nearest, found
}

// listDifferences says why t misses the taint. The list is empty if t is about
// some other key.
func listDifferences(t *corev1.Toleration, taint corev1.Taint) []string {
	var differences []string
	if t.Key != "" && t.Key != taint.Key {
		relation := keyRelation(t.Key, taint.Key)
		if relation == "" {
			return nil
		}
		differences = append(differences, relation)
	}

	valueOnly := toleration.Toleration{Operator: t.Operator, Value: t.Value}
	if !valueOnly.Tolerates(taint) {
		differences = append(differences, valueDifference(t, taint.Value))
	}

	if t.Effect != "" && t.Effect != taint.Effect {
		differences = append(differences, differs("effect", string(t.Effect), string(taint.Effect)))
	}
	return differences
}

// valueDifference says why the operator and value of t do not match a taint's value.
func valueDifference(t *corev1.Toleration, taintValue string) string {
	switch t.Operator {
	case "":
		if t.Value == "" {
			return `an omitted operator means Equal to "", so use Exists for any value`
		}
	case toleration.Equal:
		if t.Value == "" {
			return `the value differs, since Equal to "" is no wildcard; use Exists for any value`
		}
	case toleration.Gt, toleration.Lt:
		return fmt.Sprintf("the value %q is not an integer beyond that bound", taintValue)
	default:
		return fmt.Sprintf("the operator %q is unknown", t.Operator)
	}
	return differs("value", t.Value, taintValue)
}

// differs words the difference between two spellings of a key, a value or an effect.
func differs(part, have, want string) string {
	if strings.EqualFold(have, want) {
		return "the " + part + " differs only in letter case"
	}
	return "the " + part + " differs"
}

// forLabel says what the node has instead of what req asks for. It returns "" if
// the node has nothing like it.
func (h *hinter) forLabel(req corev1.NodeSelectorRequirement) string {
	if value, ok := h.labels[req.Key]; ok {
		hint := "the node has " + req.Key + "=" + value
		sameLetters := func(wanted string) bool { return strings.EqualFold(wanted, value) }
		if req.Operator == corev1.NodeSelectorOpIn && slices.ContainsFunc(req.Values, sameLetters) {
			hint += ", which differs only in letter case"
		}
		return hint
	}

	if h.searches == maxSearches {
		return ""
	}
	h.searches++

	// The order makes the hint the same on every run.
	if h.sortedKeys == nil {
		h.sortedKeys = slices.Sorted(maps.Keys(h.labels))
	}
	for _, key := range h.sortedKeys {
		if relation := keyRelation(req.Key, key); relation != "" {
			return relation
		}
	}
	return ""
}

// keyRelation says how a pod's key may have been meant as a node's different key.
// It returns "" if the two are unrelated.
func keyRelation(podKey, nodeKey string) string {
	switch {
	case strings.EqualFold(podKey, nodeKey):
		return differs("key", podKey, nodeKey)
	case wasRenamed(podKey, nodeKey):
		return "the key was renamed to " + nodeKey
	case wasRenamed(nodeKey, podKey):
		return "the node still has the key " + nodeKey + ", which was renamed"
	case isMistypedKey(podKey, nodeKey):
		return "the key may be mistyped for " + nodeKey
	default:
		return ""
	}
}

// wasRenamed reports whether Kubernetes has replaced one key by the other.
func wasRenamed(from, to string) bool {
	// A key that was never renamed, or was dropped, has an empty replacement.
	replacement, _ := wellknown.Renamed(from)
	return replacement != "" && replacement == to
}

// isMistypedKey reports whether two keys differ by one slip: a typo in the name, a
// typo in the prefix, or a prefix that only one of them has. The parts are compared
// separately, since a long prefix would make any two short names look alike.
func isMistypedKey(podKey, nodeKey string) bool {
	podPrefix, podName := splitKey(podKey)
	nodePrefix, nodeName := splitKey(nodeKey)

	if podName != nodeName {
		return podPrefix == nodePrefix && isTypo(podName, nodeName)
	}
	return podPrefix == "" || nodePrefix == "" || isTypo(podPrefix, nodePrefix)
}

// splitKey cuts a key after its "/". The prefix is empty if there is none.
func splitKey(key string) (prefix, name string) {
	nameStart := strings.LastIndexByte(key, '/') + 1
	return key[:nameStart], key[nameStart:]
}

// isTypo reports whether typed may be a slip for meant. It ignores words that are
// too long for a valid key, since comparing takes quadratic time.
func isTypo(typed, meant string) bool {
	return len(meant) <= maxKeyPart && spell.Nearest(typed, []string{meant}) != ""
}
