package codec

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/kube/object"
	"tolerate.example/tolerate/internal/kube/site"
)

// affinityKey is the field of a pod spec that holds its node affinity, beside its pod affinities.
const affinityKey = "affinity"

// Names returns the keys under which a pod spec or a placement has its fields.
func Names() []string {
	return []string{string(site.Tolerations), string(site.NodeSelector), string(site.NodeAffinity), affinityKey}
}

// PodAffinities returns the fields that stand beside nodeAffinity in an affinity.
func PodAffinities() []string {
	return []string{"podAffinity", "podAntiAffinity"}
}

// IsMentioned reports whether a text has the name of one of a placement's fields.
func IsMentioned(text string) bool {
	return slices.ContainsFunc(Names(), func(name string) bool { return strings.Contains(text, name) })
}

func isPodSpecField(name string) bool {
	spec := reflect.TypeFor[corev1.PodSpec]()
	for i := range spec.NumField() {
		if object.JSONName(spec.Field(i)) == name {
			return true
		}
	}
	return false
}
