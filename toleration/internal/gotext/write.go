package gotext

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Write returns valid tolerations as a literal that gofmt leaves alone. The
// literal needs the imports corev1 and, if it has seconds, k8s.io/utils/ptr.
func Write(tolerations []corev1.Toleration) string {
	if len(tolerations) == 0 {
		return "[]corev1.Toleration{}"
	}

	var b strings.Builder
	b.WriteString("[]corev1.Toleration{\n")
	for _, t := range tolerations {
		b.WriteString("\t{" + strings.Join(fieldsOf(t), ", ") + "},\n")
	}
	b.WriteString("}")

	return b.String()
}

// fieldsOf returns the fields of t that are set, each as "Name: value".
func fieldsOf(t corev1.Toleration) []string {
	var fields []string
	if t.Key != "" {
		fields = append(fields, "Key: "+strconv.Quote(t.Key))
	}
	if t.Operator != "" {
		fields = append(fields, "Operator: "+operatorExpression(t.Operator))
	}
	if t.Value != "" {
		fields = append(fields, "Value: "+strconv.Quote(t.Value))
	}
	if t.Effect != "" {
		fields = append(fields, "Effect: corev1."+effectPrefix+string(t.Effect))
	}
	if t.TolerationSeconds != nil {
		fields = append(fields, fmt.Sprintf("TolerationSeconds: ptr.To[int64](%d)", *t.TolerationSeconds))
	}

	return fields
}

func operatorExpression(operator corev1.TolerationOperator) string {
	if operator == corev1.TolerationOpEqual || operator == corev1.TolerationOpExists {
		return "corev1." + operatorPrefix + string(operator)
	}

	// Older releases of k8s.io/api have no constants for Gt and Lt.
	return strconv.Quote(string(operator))
}
