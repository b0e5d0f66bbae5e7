package helm_test

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/helm"
	"tolerate.example/tolerate/toleration"
)

// This renders with the Helm command. Helm's Go SDK serves as well.
func ExampleEdit() {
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
