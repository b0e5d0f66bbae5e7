package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"
)

func (a *app) explainCommand() *cobra.Command {
	nodesPath := ""
	output := "text"
	cmd := &cobra.Command{
		Use:   "explain --nodes FILE [PATH...]",
		Short: "Say which nodes a workload may run on, why not the others, and what would fix it",
		Long: `Say which nodes a workload or a Pod may run on, why not the others, and what would fix it.

Cordons, taints, the node selector and required node affinity are considered.
Resources, ports, volumes and pod affinity are not. The exit status is 1 if some
workload has no eligible node.`,
		Example: `  kubectl get nodes -o json > nodes.json
  tolerate explain --nodes nodes.json deployment.yaml
  kubectl get pods --field-selector status.phase=Pending -o json | tolerate explain --nodes nodes.json`,
		RunE: func(_ *cobra.Command, paths []string) error {
			progress := newProgress(a.stderr)
			defer progress.clear()
			nodes, err := a.readNodes(nodesPath, progress)
			if err != nil {
				return err
			}
			workloads, err := a.readWorkloads(paths, progress)
			if err != nil {
				return err
			}
			return a.explainAll(workloads, nodes, output == "json", progress)
		},
	}
	cmd.Flags().StringVar(&nodesPath, "nodes", "", "a `file` of Nodes, as kubectl prints them in JSON or YAML")
	choose(cmd, &output, "output", "o", "what to print", "text", "json")
	return cmd
}

// explainAll prints each report as it is made, so that memory does not follow
// workloads times nodes.
func (a *app) explainAll(workloads []workload, nodes []*corev1.Node, asJSON bool, progress *progress) (verdict error) {
	// Replicas come one after another, and have one placement.
	var last struct {
		key     string
		verdict fleetVerdict
	}
	for i, w := range workloads {
		progress.show("explained %d of %d workloads", i, len(workloads))
		key, err := json.Marshal(w.Placement)
		if err != nil {
			return err
		}
		if key := fmt.Sprint(w.daemon, w.own, string(key)); key != last.key {
			last.key = key
			last.verdict = judge(w, nodes)
		}
		r := report{Workload: w.target, fleetVerdict: last.verdict, Ignored: w.inactive}
		if n := slices.IndexFunc(nodes, func(n *corev1.Node) bool { return w.boundTo != "" && n.Name == w.boundTo }); n >= 0 {
			r.Node = w.boundTo
			r.Evictions = evictions(w, nodes[n:n+1])
		}
		if len(r.Eligible) == 0 {
			verdict = errNo
		}

		var b bytes.Buffer
		if asJSON {
			b.WriteString(map[bool]string{true: "[", false: ","}[i == 0])
			if err := jsonEncoder(&b).Encode(r); err != nil {
				return err
			}
			if i == len(workloads)-1 {
				b.WriteString("]\n")
			}
		} else {
			if i > 0 {
				b.WriteByte('\n')
			}
			r.write(&b)
		}
		progress.clear()
		if err := a.print(b.Bytes()); err != nil {
			return err
		}
	}
	return verdict
}
