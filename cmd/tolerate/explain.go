package main

import (
	"cmp"
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// explainJob is one run of explain.
type explainJob struct {
	*app
	cluster clusterFlags
	output  string
}

func (a *app) explainCommand() *cobra.Command {
	j := &explainJob{app: a, output: "text"}
	cmd := &cobra.Command{
		Use:   "explain [NODES] [TARGET] [PATH...]",
		Short: "Show which nodes a workload can run on, and what keeps it off the others",
		Long: `Show which nodes a workload can run on, what keeps it off the others, and how to fix that.

A node is eligible if its cordon, its taints and its labels allow the pod. An eligible node
may still have no room, because of resource requests, host ports, volumes, pod affinity or
topology spread. To have room checked, include all Pods, PersistentVolumes and claims in
the input, and pick the workloads to explain with a TARGET.

A PATH is a file, a folder or - for standard input, which is also the default. Without
--nodes or --assume, the nodes are taken from that input too.

Exit status:
  0  Every workload has a node.
  1  A workload has no eligible node with room, or is evicted from the node it is bound to.
  2  The input or the command line is wrong.`,
		Example: `  kubectl get nodes,pods,pv,pvc,ns -A -o json | tolerate explain -n shop --name web-5d9-a
  tolerate explain --nodes nodes.json deployment.yaml
  tolerate explain --assume 'pool=gpu;gpu:NoSchedule' deployment.yaml`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}

	j.cluster.register(cmd)
	registerChoice(cmd, &j.output, "output", "o", "what to print", "text", "json")

	return cmd
}

// listStyle is how a list of explanations is printed.
type listStyle struct {
	start, between, end string
	groups              int // how many of them are printed at most
	printOne            func(fleet.Explanation) error
}

func (j *explainJob) style() listStyle {
	if j.output == "json" {
		printJSON := func(e fleet.Explanation) error { return j.printJSON(explanationJSONOf(e)) }
		return listStyle{start: "[", between: ",", end: "]\n", groups: math.MaxInt, printOne: printJSON}
	}

	printText := func(e fleet.Explanation) error { return j.print(explanationText(e)) }

	return listStyle{between: "\n", groups: shownGroups, printOne: printText}
}

// run prints each explanation as it is made. All of them together would take
// memory in proportion to workloads times nodes.
func (j *explainJob) run(paths []string) error {
	cluster, err := j.cluster.read(j.app, paths)
	if err != nil {
		return err
	}

	style := j.style()
	if err := j.print([]byte(style.start)); err != nil {
		return err
	}

	var verdict error
	_, total := cluster.Size()
	done := 0
	for e := range cluster.ExplainNearest(style.groups) {
		if !e.Runs() {
			verdict = errAnswerIsNo
		}

		if done > 0 {
			if err := j.print([]byte(style.between)); err != nil {
				return err
			}
		}
		if err := style.printOne(e); err != nil {
			return err
		}

		done++
		j.progress.show("explained %d of %d workloads", done, total)
	}

	return cmp.Or(j.print([]byte(style.end)), verdict)
}

// explanationJSON is one element of what "explain -o json" prints.
type explanationJSON struct {
	Workload            patch.Target        `json:"workload"`
	Node                string              `json:"node,omitempty"`
	Total               int                 `json:"total"`
	Eligible            []string            `json:"eligible"`
	Discouraged         []string            `json:"discouraged,omitempty"`
	Groups              []groupJSON         `json:"groups"`
	Evictions           []fleet.Eviction    `json:"evictions,omitempty"`
	Elsewhere           *fleet.Elsewhere    `json:"elsewhere,omitempty"`
	Ignored             toleration.List     `json:"ignored,omitempty"`
	NotConsidered       []string            `json:"notConsidered,omitempty"`
	SchedulerSays       string              `json:"schedulerSays,omitempty"`
	Pools               int                 `json:"pools,omitempty"`
	Assumed             []string            `json:"assumed,omitempty"`
	Refused             string              `json:"refused,omitempty"`
	MissingRuntimeClass string              `json:"missingRuntimeClass,omitempty"`
	WithoutRoom         []fleet.NoRoom      `json:"withoutRoom,omitempty"`
	Pending             bool                `json:"pending,omitempty"`
	Controller          patch.Target        `json:"controller,omitzero"`
	Bypassed            []corev1.Taint      `json:"bypassed,omitempty"`
	SelectorPaths       map[string][]string `json:"selectorPaths,omitempty"`
}

type groupJSON struct {
	Nodes   []string            `json:"nodes"`
	Reasons []match.Reason      `json:"reasons"`
	Flags   []string            `json:"flags,omitempty"` // for "tolerate add"
	Meant   nodeselector.Labels `json:"meant,omitempty"`
}

// explanationJSONOf makes the lists that are always printed empty, and not nil, which JSON prints as null.
func explanationJSONOf(e fleet.Explanation) explanationJSON {
	groups := []groupJSON{}
	for _, g := range e.Groups {
		groups = append(groups, groupJSON{Nodes: g.Nodes, Reasons: g.Reasons, Flags: flagsFor(g.Fix), Meant: g.Meant})
	}

	return explanationJSON{
		Workload:            e.Workload,
		Node:                e.Node,
		Total:               e.Total,
		Eligible:            append([]string{}, e.Eligible...),
		Discouraged:         e.Discouraged,
		Groups:              groups,
		Evictions:           e.Evictions,
		Elsewhere:           e.Elsewhere,
		Ignored:             e.Ignored,
		NotConsidered:       e.NotConsidered,
		SchedulerSays:       e.SchedulerSays,
		Pools:               e.Pools,
		Assumed:             e.Assumed,
		Refused:             e.Refused,
		MissingRuntimeClass: e.MissingRuntimeClass,
		WithoutRoom:         e.WithoutRoom,
		Pending:             e.Pending,
		Controller:          e.Controller,
		Bypassed:            e.Bypassed,
		SelectorPaths:       e.SelectorPaths,
	}
}
