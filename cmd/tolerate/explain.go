package main

import (
	"bytes"
	"cmp"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func (a *app) explainCommand() *cobra.Command {
	var flags clusterFlags
	output := "text"
	cmd := &cobra.Command{
		Use:   "explain --nodes FILE [TARGET] [PATH...]",
		Short: "Say which nodes a workload may run on, why not the others, and what would fix it",
		Long: `Say which nodes a workload or a Pod may run on, why not the others, and what would fix it.

Cordons, taints, the node selector and required node affinity are considered.
Resources, ports, volumes and pod affinity are not. Namespaces and RuntimeClasses
among the input are applied as admission would. The exit status is 1 if some
workload has no eligible node, or is evicted from the one that it is bound to.`,
		Example: `  kubectl get nodes -o json > nodes.json
  tolerate explain --nodes nodes.json deployment.yaml
  tolerate explain --assume 'pool=gpu;gpu:NoSchedule' deployment.yaml
  kubectl get pods --field-selector status.phase=Pending -o json | tolerate explain --nodes nodes.json`,
		RunE: func(_ *cobra.Command, paths []string) error {
			cluster, err := flags.read(a, paths)
			if err != nil {
				return err
			}
			return a.explainAll(cluster, output == "json")
		},
	}
	flags.register(cmd)
	choose(cmd, &output, "output", "o", "what to print", "text", "json")
	return cmd
}

// explainAll prints each explanation as it is made, so that memory does not
// follow workloads times nodes.
func (a *app) explainAll(cluster *fleet.Cluster, asJSON bool) (verdict error) {
	_, total := cluster.Size()
	done := 0
	if asJSON {
		if err := a.print([]byte("[")); err != nil {
			return err
		}
	}
	for e := range cluster.Explain() {
		if !e.Runs() {
			verdict = errNo
		}
		var b bytes.Buffer
		switch {
		case done == 0:
		case asJSON:
			b.WriteByte(',')
		default:
			b.WriteByte('\n')
		}
		if !asJSON {
			writeExplanation(&b, e)
		} else if err := jsonEncoder(&b).Encode(explanationJSONOf(e)); err != nil {
			return err
		}
		if err := a.print(b.Bytes()); err != nil {
			return err
		}
		done++
		a.progress.show("explained %d of %d workloads", done, total)
	}
	if asJSON {
		return cmp.Or(a.print([]byte("]\n")), verdict)
	}
	return verdict
}

type explanationJSON struct {
	Workload            patch.Target     `json:"workload"`
	Node                string           `json:"node,omitempty"`
	Total               int              `json:"total"`
	Eligible            []string         `json:"eligible"`
	Discouraged         []string         `json:"discouraged,omitempty"`
	Groups              []groupJSON      `json:"groups"`
	Evictions           []fleet.Eviction `json:"evictions,omitempty"`
	Elsewhere           *fleet.Elsewhere `json:"elsewhere,omitempty"`
	Ignored             toleration.List  `json:"ignored,omitempty"`
	NotConsidered       []string         `json:"notConsidered,omitempty"`
	SchedulerSays       string           `json:"schedulerSays,omitempty"`
	Pools               int              `json:"pools,omitempty"`
	Assumed             []string         `json:"assumed,omitempty"`
	Refused             string           `json:"refused,omitempty"`
	MissingRuntimeClass string           `json:"missingRuntimeClass,omitempty"`
}

type groupJSON struct {
	Nodes   []string       `json:"nodes"`
	Reasons []match.Reason `json:"reasons"`
	Flags   []string       `json:"flags,omitempty"` // for "tolerate add"
}

func explanationJSONOf(e fleet.Explanation) explanationJSON {
	j := explanationJSON{
		Workload: e.Workload, Node: e.Node, Total: e.Total, Eligible: append([]string{}, e.Eligible...), Discouraged: e.Discouraged,
		Groups: []groupJSON{}, Evictions: e.Evictions, Elsewhere: e.Elsewhere, Ignored: e.Ignored,
		NotConsidered: e.NotConsidered, SchedulerSays: e.SchedulerSays,
		Pools: e.Pools, Assumed: e.Assumed, Refused: e.Refused, MissingRuntimeClass: e.MissingRuntimeClass,
	}
	for _, g := range e.Groups {
		j.Groups = append(j.Groups, groupJSON{g.Nodes, g.Reasons, flagsFor(g.Fix)})
	}
	return j
}

// flagsFor spells the tolerations and the selector of a placement, which may be nil.
func flagsFor(p *patch.Placement) (flags []string) {
	if p == nil {
		return nil
	}
	for _, t := range p.Tolerations.All() {
		flags = append(flags, "-t", t.String())
	}
	for _, label := range p.NodeSelector.Requirements() {
		flags = append(flags, "--node-selector", label.Key+"="+label.Values[0])
	}
	return flags
}
