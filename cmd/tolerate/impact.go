package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// impactJob is one run of impact.
type impactJob struct {
	*app
	cluster        clusterFlags
	change         fleet.NodeChange
	taints, labels []string // the edits, until readChange has parsed them
	output         string
}

func (a *app) impactCommand() *cobra.Command {
	j := &impactJob{app: a, output: "text"}
	cmd := &cobra.Command{
		Use: "impact [NODES] (--pool LABELS | --node NAME) " +
			"[--taint EDITS] [--label EDITS] [--cordon] [--drain] [TARGET] [PATH...]",
		Short: "Show what a taint, a label, a cordon or a drain would do, before you apply it",
		Long: `Show what a change to some nodes would do, before you apply it. impact reports:
  - which pods would be evicted, and when;
  - how many pods would at least stay Pending afterwards, and why;
  - which workloads would be left without a node;
  - what would block a drain.

Give it the whole cluster, as the first example does. Without --nodes or --assume, the
nodes are taken from the input. A TARGET picks the workloads to report on. The other
workloads still take up room on the nodes.

Exit status:
  0  No harm was found. This is not a promise that every pod fits.
  1  A pod is evicted or stays Pending, a workload loses its last node, or pods compete
     for too little room, preempt other pods or block a drain. A drain is meant to
     evict pods, so its evictions alone are no harm.
  2  The input or the command line is wrong.`,
		Example: `  kubectl get nodes,pods,ds,sts,jobs,pv,pvc,pdb,ns -A -o json | tolerate impact --node web-1 --drain
  tolerate impact --pool pool=batch --taint pool=batch:NoExecute cluster.json
  tolerate impact --nodes nodes.json --pool pool=batch --label disk- manifests/`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}

	j.cluster.register(cmd)

	flags := cmd.Flags()
	flags.Var(
		poolFlag{nodeselector.NewFlag(&j.change.Selector)},
		"pool",
		"change the nodes with these labels, such as pool=batch",
	)
	flags.Var(repeatable(&j.change.Nodes), "node", "change the node with this `name`; repeatable")
	flags.Var(repeatable(&j.taints), "taint",
		"taint `edits`, as for kubectl taint: key=value:Effect, key:Effect- or key-; repeatable")
	flags.Var(repeatable(&j.labels), "label",
		"label `edits`, as for kubectl label: key=value or key-; repeatable")
	flags.BoolVar(&j.change.Cordon, "cordon", false, "cordon the nodes")
	flags.BoolVar(&j.change.Drain, "drain", false, "cordon the nodes, and evict the pods that kubectl drain would")
	registerChoice(cmd, &j.output, "output", "o", "what to print", "text", "json")

	return cmd
}

func (j *impactJob) run(paths []string) error {
	if err := j.readChange(); err != nil {
		return err
	}

	cluster, err := j.cluster.read(j.app, paths)
	if err != nil {
		return err
	}

	j.progress.show("working out the impact")
	impact, err := cluster.Impact(j.change)
	if err != nil {
		return err
	}

	if err := j.printImpact(impact); err != nil {
		return err
	}
	for _, text := range impact.Warnings {
		j.note("warning: %s", text)
	}

	if impact.Harms() {
		return errAnswerIsNo
	}

	return nil
}

// readChange completes j.change from the flags.
func (j *impactJob) readChange() error {
	if len(j.change.Selector) == 0 && len(j.change.Nodes) == 0 {
		return errors.New("give --pool LABELS or --node NAME, to say which nodes change")
	}
	if len(j.taints) == 0 && len(j.labels) == 0 && !j.change.Cordon && !j.change.Drain {
		return errors.New("give the change: --taint, --label, --cordon or --drain")
	}

	var err error
	j.change.AddTaints, j.change.RemoveTaints, err = toleration.ParseTaintEdits(strings.Join(j.taints, "\n"))
	if err != nil {
		return fmt.Errorf("--taint: %w", err)
	}

	j.change.SetLabels, j.change.RemoveLabels, err = nodeselector.ParseEdits(strings.Join(j.labels, "\n"))
	if err != nil {
		return fmt.Errorf("--label: %w", err)
	}

	return nil
}

func (j *impactJob) printImpact(impact fleet.Impact) error {
	if j.output == "json" {
		// A nil list would be printed as null.
		return j.printJSON(append([]fleet.Affected{}, impact.Workloads...))
	}

	return j.print(impactText(impact))
}
