package site

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/paste"
)

// Outside the table, only the names of keys show what a map is for. This file has those guesses.

// FieldNamed returns the field that a key stands for in a schema or in a chart's values, or "".
// prefix is what the key has before the field's name, as "pod" in "podTolerations".
// If the key is a whole affinity, inner leads from it to the node affinity.
func FieldNamed(key string) (f Field, prefix string, inner []string) {
	names := [...]struct {
		spelling string
		field    Field
	}{
		{spelling: "tolerations", field: Tolerations},
		{spelling: "nodeSelector", field: NodeSelector},
		{spelling: "node_Selector", field: NodeSelector},
		{spelling: "nodeAffinity", field: NodeAffinity},
		{spelling: "node_Affinity", field: NodeAffinity},
		{spelling: "taints", field: Taints},
	}
	for _, name := range names {
		if prefix, ok := cutName(key, name.spelling); ok {
			return name.field, prefix, nil
		}
	}

	prefix, ok := cutName(key, "affinity")
	if !ok || isOtherAffinity(prefix) {
		return "", "", nil
	}

	return NodeAffinity, prefix, []string{string(NodeAffinity)}
}

// cutName reports whether a key is a name, or has it as its last word, and returns the words before.
func cutName(key, name string) (prefix string, ok bool) {
	if !strings.EqualFold(key, name) && !paste.EndsIn(key, name) {
		return "", false
	}

	return key[:len(key)-len(name)], true
}

// isOtherAffinity reports whether the words before "affinity" show that it is not about nodes,
// as in podAffinity, podAntiAffinity and a Service's sessionAffinity.
func isOtherAffinity(prefix string) bool {
	words := strings.ToLower(strings.TrimRight(prefix, "_-"))

	return words == "pod" || strings.HasSuffix(words, "anti") || strings.HasSuffix(words, "session")
}

// IsPodsList reports whether a list under this key makes a map look like a pod spec.
func IsPodsList(key string) bool {
	return key == string(Tolerations) || key == "containers"
}

// IsShared reports whether a key says that what it holds is for all parts of an application.
func IsShared(key string) bool {
	key = strings.ToLower(key)
	isInKey := func(word string) bool { return strings.Contains(key, word) }

	return key == "all" || slices.ContainsFunc([]string{"global", "default", "common", "shared"}, isInKey)
}

// Holder returns the steps to the part of an application whose pods a site is for. For
// spec.web.podTemplate.spec that is spec.web. To judge by names alone, the sites below
// that part may inherit from this one.
func Holder(steps []string) []string {
	for len(steps) > 0 && isWrapper(steps[len(steps)-1]) {
		steps = steps[:len(steps)-1]
	}

	return steps
}

// isWrapper reports whether a key names no part of an application, but only holds its pods' settings.
func isWrapper(key string) bool {
	key = strings.ToLower(key)
	if IsShared(key) || strings.HasPrefix(key, "pod") {
		return true
	}

	endings := []string{"spec", "template", "pod", "placement", "scheduling", "affinity"}

	return slices.ContainsFunc(endings, func(word string) bool { return strings.HasSuffix(key, word) })
}
