package gotext

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Write returns valid tolerations as a literal that gofmt leaves alone.
func Write(ts []corev1.Toleration) string {
	var b strings.Builder
	b.WriteString("[]corev1.Toleration{")
	for _, t := range ts {
		b.WriteString("\n\t{" + strings.Join(fieldsOf(t), ", ") + "},")
	}
	if len(ts) > 0 {
		b.WriteString("\n")
	}
	return b.String() + "}"
}

func fieldsOf(t corev1.Toleration) (fields []string) {
	if t.Key != "" {
		fields = append(fields, "Key: "+strconv.Quote(t.Key))
	}
	switch t.Operator {
	case "":
	case corev1.TolerationOpEqual, corev1.TolerationOpExists:
		fields = append(fields, "Operator: corev1."+operatorPrefix+string(t.Operator))
	default:
		// Older releases of k8s.io/api have no constants for Gt and Lt.
		fields = append(fields, "Operator: "+strconv.Quote(string(t.Operator)))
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
