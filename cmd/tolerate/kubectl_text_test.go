package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
)

// describedPod is also valid YAML, so no syntax error gives it away.
const describedPod = `Name:         web
Labels:       app=web
Annotations:  <none>
Node-Selectors:  pool=batch
Tolerations:     gpu:NoSchedule op=Exists
`

func TestKubectlTextIsRecognised(t *testing.T) {
	for _, c := range []struct {
		name, text string
		want       error
	}{
		{"a pod", describedPod, errDescribeOutput},
		{"with its command", "\n$ kubectl describe pod web\n" + describedPod, errDescribeOutput},
		{"a part of a node", "Taints:             <none>\nUnschedulable:      false\n", errDescribeOutput},
		{"a table", "NAME   READY   STATUS    NOMINATED NODE\nweb    0/1     Pending   <none>\n", errTableOutput},
		{"all namespaces", "NAMESPACE   NAME   UP-TO-DATE\nshop        web    1\n", errTableOutput},

		{"a manifest", web, nil},
		{"a manifest that quotes it", "kind: ConfigMap\n" + describedPod, nil},
		{"keys in capitals", "Name:  a\nLabels:  {a: b}\nTolerations:  []\nEvents:  none\n", nil},
		{"nothing", "", nil},
	} {
		for way, save := range law.WaysToSave() {
			require.Equal(t, c.want, refuseKubectlText([]byte(save(c.text))), "%s, %s", c.name, way)
		}
	}
}

func TestEveryReaderOfObjectsRefusesDescribe(t *testing.T) {
	long := describedPod + strings.Repeat("Events:  x: y: z\n", headBytes)
	inFolder(t, map[string]string{"pod.txt": describedPod, "long.txt": long, "web.yaml": web})

	for _, line := range []string{
		"explain --assume a=b pod.txt", "explain --assume a=b long.txt", "explain --assume a=b",
		"explain --nodes pod.txt web.yaml", "impact --pool a=b --cordon pod.txt", "pin --nodes pod.txt --pool a=b",
		"check pod.txt", "check --crds pod.txt web.yaml", "add -t a", "remove -t a pod.txt",
		"patch --format merge -t a -f pod.txt", "ocm -t a -n hub pod.txt",
	} {
		t.Run(line, func(t *testing.T) { tolerate(describedPod, line).require(t, result{2, "", `"-o yaml" instead`}) })
	}

	tolerate(describedPod, "parse -o compact").require(t, result{0, "gpu:NoSchedule", ""})
}
