package helm_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"text/template"

	"k8s.io/apimachinery/pkg/util/yaml"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"
)

func ExampleEdit() {
	// A Go template stands in for Helm here. The example of Chart runs Helm itself.
	deployment := template.Must(template.New("").Parse(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      nodeSelector:
      {{- range $key, $value := .web.nodeSelector }}
        {{ $key }}: {{ printf "%q" $value }}
      {{- end }}
`))
	chart := helm.Chart{
		Defaults: helm.Defaults{Values: []byte("web: {nodeSelector: {}}")},
		Render: func(text []byte, _ helm.Release) ([]byte, error) {
			var values map[string]any
			if err := yaml.Unmarshal(text, &values); err != nil {
				return nil, err
			}

			var manifests bytes.Buffer
			err := deployment.Execute(&manifests, values)
			return manifests.Bytes(), err
		},
	}

	batch := patch.Placement{NodeSelector: nodeselector.MustParse("pool=batch")}
	values, report, err := helm.Edit([]byte("replicas: 2 # for now\n"), chart, patch.Add(batch), nil)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Printf("%d of %d workloads placed\n%s", report.Placed, report.Picked, values)
	// Output:
	// 1 of 1 workloads placed
	// replicas: 2 # for now
	// web:
	//   nodeSelector:
	//     pool: "batch"
}

// This chart is rendered by the helm command. You can also use Helm's Go SDK.
func ExampleChart() {
	defaults, err := os.ReadFile("chart/values.yaml")
	if err != nil {
		log.Fatal(err)
	}
	chart := helm.Chart{
		Defaults: helm.Defaults{Values: defaults},
		Render: func(values []byte, r helm.Release) ([]byte, error) {
			cmd := exec.Command("helm", "template", r.Name, "./chart", "-n", r.Namespace, "-f", "-",
				"--kube-version="+r.KubeVersion,
				"--api-versions="+r.APIVersions,
				fmt.Sprint("--is-upgrade=", r.Upgrade),
				fmt.Sprint("--include-crds=", r.IncludeCRDs),
				fmt.Sprint("--skip-schema-validation=", r.SkipSchemaValidation))
			cmd.Stdin = bytes.NewReader(values)
			return cmd.Output()
		},
	}
	pool := patch.Placement{Tolerations: toleration.MustParseList("pool=batch:NoSchedule")}
	values, report, err := helm.Edit([]byte("replicas: 2\n"), chart, patch.Add(pool), nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d of %d workloads placed\n%s", report.Placed, report.Picked, values)
}

func ExampleSources() {
	sources, err := helm.Sources([]byte("helmCharts:\n- {name: redis, version: 1.2.3, releaseName: cache}\n"))
	if err != nil {
		log.Fatal(err)
	}

	for _, s := range sources {
		fmt.Println(s.Number, s.Release.Name, s.Chart, s.Version, s.Path)
	}
	// Output: 1 cache redis 1.2.3 charts/redis
}
