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
		Use:   "impact --nodes FILE --pool LABELS [--taint EDITS] [--label EDITS] [--cordon] [PATH...]",
		Short: "Say what a taint, a label or a cordon would do, before it is applied",
		Long: `Say which pods a change to a pool of nodes would evict and when, which workloads would
be left without a node, and what toleration would spare each. Give the Pods, and the
DaemonSets too if labels change.

The exit status is 1 if a pod is evicted, or a workload loses its last node.`,
		Example: `  kubectl get nodes -o json > nodes.json
  kubectl get pods,daemonsets -A -o json | ` +
			`tolerate impact --nodes nodes.json --pool pool=batch --taint pool=batch:NoExecute
  tolerate impact --nodes nodes.json --pool pool=batch --label disk- manifests/`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}

	j.cluster.register(cmd)

	flags := cmd.Flags()
	flags.Var(nodeselector.NewFlag(&j.change.Selector), "pool", "the labels of the nodes to change, such as pool=batch")
	flags.Var(repeatable(&j.taints), "taint",
		"`edits` as for kubectl taint: key=value:Effect, key:Effect- or key-; repeatable")
	flags.Var(repeatable(&j.labels), "label", "`edits` as for kubectl label: key=value or key-; repeatable")
	flags.BoolVar(&j.change.Cordon, "cordon", false, "cordon the nodes")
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
	if len(j.change.Selector) == 0 {
		return errors.New("give --pool, the labels of the nodes to change, such as pool=batch")
	}
	if len(j.taints) == 0 && len(j.labels) == 0 && !j.change.Cordon {
		return errors.New("give the change: --taint, --label or --cordon")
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
