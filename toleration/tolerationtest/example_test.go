package tolerationtest_test

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func ExampleTestTaintParser() {
	fmt.Println(tolerationtest.TestTaintParser(toleration.ParseTaint))
	// Output: <nil>
}

func ExampleTestTaintMerge() {
	// Appending is wrong when the node already has a taint with the same key and effect.
	appendAll := func(have, add []corev1.Taint) []corev1.Taint { return append(have, add...) }

	fmt.Println("caught:", tolerationtest.TestTaintMerge(appendAll) != nil)
	// Output: caught: true
}
