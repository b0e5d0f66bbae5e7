package tolerationtest

import (
	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// ByMeaning makes package cmp treat tolerations as equal if no taint tells them
// apart. It applies [toleration.List.Equivalent] to lists and to single
// tolerations, wherever they are in the values compared.
func ByMeaning() cmp.Option {
	same := func(a, b []corev1.Toleration) bool { return toleration.List(a).Equivalent(b) }
	return cmp.Options{
		cmp.Comparer(same),
		cmp.Comparer(func(a, b corev1.Toleration) bool { return same(toleration.List{a}, toleration.List{b}) }),
		cmp.Comparer(func(a, b toleration.Toleration) bool { return same(toleration.ListOf(a), toleration.ListOf(b)) }),
	}
}
