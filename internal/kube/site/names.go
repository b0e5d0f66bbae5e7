package site

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/tree"
)

// FieldNamed returns the field that a key stands for in a schema or in a chart's
// values, and what the key has before that name, as "pod" in "podTolerations".
// For NodeAffinity, inner leads from the key to the field.
func FieldNamed(key string) (f Field, prefix string, inner []string) {
	for _, f := range []Field{Tolerations, NodeSelector, NodeAffinity, Taints, "affinity"} {
		spellings := []string{string(f), strings.Replace(string(f), "node", "node_", 1)}
		i := slices.IndexFunc(spellings, func(name string) bool { return strings.EqualFold(key, name) || paste.EndsIn(key, name) })
		if i < 0 {
			continue
		}
		prefix = key[:len(key)-len(spellings[i])]
		switch last := strings.ToLower(strings.TrimRight(prefix, "_-")); {
		case f != "affinity":
			return f, prefix, nil
		case !strings.HasSuffix(last, "anti") && !strings.HasSuffix(last, "session") && last != "pod":
			return NodeAffinity, prefix, []string{string(NodeAffinity)}
		}
	}
	return "", "", nil
}

// IsNotForNodes reports whether a map has a field which shows that its
// tolerations are for the taints of devices or of clusters.
func IsNotForNodes(n *tree.Node) bool {
	return slices.ContainsFunc([]string{"deviceClassName", "clusterSets", "clusterAffinity", "clusterTolerations"},
		func(name string) bool { return n.At(name) != nil })
}

// isWrapper reports whether a key names no part of an application, but only holds its pods' settings.
func isWrapper(key string) bool {
	key = strings.ToLower(key)
	return IsShared(key) || slices.ContainsFunc([]string{"spec", "template", "pod", "placement", "scheduling", "affinity"},
		func(word string) bool { return strings.HasSuffix(key, word) }) || strings.HasPrefix(key, "pod")
}

// IsShared reports whether a key says that what it holds is for all parts.
func IsShared(key string) bool {
	key = strings.ToLower(key)
	return key == "all" || slices.ContainsFunc([]string{"global", "default", "common", "shared"},
		func(word string) bool { return strings.Contains(key, word) })
}

// Holder returns the steps to the part whose pods a site is for. By their names
// alone, the sites below that part may inherit from this one.
func Holder(steps []string) []string {
	for len(steps) > 0 && isWrapper(steps[len(steps)-1]) {
		steps = steps[:len(steps)-1]
	}
	return steps
}
