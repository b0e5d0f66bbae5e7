package tolerationtest

import (
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// ByMeaning makes package cmp treat tolerations as equal if they behave the same for every
// taint. It applies [toleration.List.Equivalent] to lists and to single tolerations, at
// any depth in the values that are compared.
func ByMeaning() cmp.Option {
	sameLists := func(a, b []corev1.Toleration) bool {
		return toleration.List(a).Equivalent(b)
	}
	sameEntries := func(a, b corev1.Toleration) bool {
		return sameLists(toleration.List{a}, toleration.List{b})
	}
	sameModels := func(a, b toleration.Toleration) bool {
		return sameLists(toleration.ListOf(a), toleration.ListOf(b))
	}

	return cmp.Options{cmp.Comparer(sameLists), cmp.Comparer(sameEntries), cmp.Comparer(sameModels)}
}
