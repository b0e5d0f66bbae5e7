package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// impactJob is one run of impact.
type impactJob struct {
	*app
	cluster        clusterFlags
	change         fleet.NodeChange
	taints, labels []string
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
  kubectl get pods,daemonsets -A -o json | tolerate impact --nodes nodes.json --pool pool=batch --taint pool=batch:NoExecute
  tolerate impact --nodes nodes.json --pool pool=batch --label disk- manifests/`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}
	j.cluster.register(cmd)
	cmd.Flags().Var(nodeselector.NewFlag(&j.change.Selector), "pool", "the labels of the nodes to change, such as pool=batch")
	cmd.Flags().Var(words{&j.taints}, "taint", "`edits` as for kubectl taint: key=value:Effect, key:Effect- or key-; repeatable")
	cmd.Flags().Var(words{&j.labels}, "label", "`edits` as for kubectl label: key=value or key-; repeatable")
	cmd.Flags().BoolVar(&j.change.Cordon, "cordon", false, "cordon the nodes")
	choose(cmd, &j.output, "output", "o", "what to print", "text", "json")
	return cmd
}

func (j *impactJob) readChange() (err error) {
	switch {
	case len(j.change.Selector) == 0:
		return errors.New("give --pool, the labels of the nodes to change, such as pool=batch")
	case len(j.taints)+len(j.labels) == 0 && !j.change.Cordon:
		return errors.New("give the change: --taint, --label or --cordon")
	}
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
	var b bytes.Buffer
	if j.output == "json" {
		err = jsonEncoder(&b).Encode(append([]fleet.Affected{}, impact.Workloads...))
	} else {
		page{&b}.impact(impact)
	}
	if err := cmp.Or(err, j.print(b.Bytes())); err != nil {
		return err
	}
	for _, warning := range impact.Warnings {
		j.note("warning: %s", warning)
	}
	if impact.Harms() {
		return errNo
	}
	return nil
}

func (p page) impact(impact fleet.Impact) {
	var evicted, stranded int
	for _, w := range impact.Workloads {
		evicted += len(w.Evictions)
		if w.Stranded() {
			stranded++
		}
	}
	p.line("%s evicted, %s left without a node, %d affected in all, by changing %s",
		count(evicted, "pod"), count(stranded, "workload"), len(impact.Workloads), names(impact.Nodes))
	for _, w := range impact.Workloads[:min(len(impact.Workloads), shownWorkloads)] {
		p.affected(w)
	}
	if more := len(impact.Workloads) - shownWorkloads; more > 0 {
		p.line("And %s; -o json has them all.", count(more, "more workload"))
	}
}

func (p page) affected(w fleet.Affected) {
	p.line("%s: %s eligible before, %s after", w.Workload, nodesAndPools(w.Before, w.PoolsBefore, ""), nodesAndPools(w.After, w.PoolsAfter, ""))
	rest := w.Evictions
	for range shownGroups {
		if len(rest) == 0 {
			break
		}
		var pods []string
		for seconds := rest[0].AfterSeconds; len(pods) < len(rest) && rest[len(pods)].AfterSeconds == seconds; {
			pods = append(pods, rest[len(pods)].Pod)
		}
		p.line("  %s evicted %s%s", count(len(pods), "pod"), when(rest[0].AfterSeconds), sample(pods))
		rest = rest[len(pods):]
	}
	if len(rest) > 0 {
		p.line("  %s evicted later", count(len(rest), "more pod"))
	}
	switch evicted := len(w.Evictions) > 0; {
	case evicted && w.Workload.Kind == "Node":
		p.line("  These are static pods: only their mirrors are deleted, and they keep running.")
	case evicted && w.NoController:
		p.line("  It has no controller to recreate it.")
	case w.Stranded() && evicted:
		p.line("  Its new pods would have no node.")
	case w.Stranded():
		p.line("  Any pod that keeps running could never be scheduled again.")
	}
	if len(w.SparedBy) > 0 {
		p.line("  to spare it: -t %s", shell.Quote(w.SparedBy.String()))
	}
}
