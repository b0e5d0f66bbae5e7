package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// clusterFlags are the flags that say what a cluster has.
type clusterFlags struct {
	nodes, assumed []string
	target         targetFlags
	walk           walkFlags
}

func (f *clusterFlags) registerNodes(cmd *cobra.Command) {
	cmd.Flags().Var(words{&f.nodes}, "nodes", "a `file` of Nodes or node pools, in JSON or YAML; repeatable")
	cmd.Flags().Var(words{&f.assumed}, "assume", "a pool that does not exist yet, as `'LABELS;TAINTS'`; repeatable")
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.registerNodes(cmd)
	f.target.register(cmd)
	f.walk.register(cmd)
}

// readNodes returns a cluster that has its nodes.
func (f *clusterFlags) readNodes(a *app) (*fleet.Cluster, error) {
	if len(f.nodes)+len(f.assumed) == 0 {
		return nil, errors.New(`give --nodes, a file from "kubectl get nodes -o json" or "-o yaml", or --assume`)
	}
	cluster := &fleet.Cluster{Features: a.features}
	for _, path := range f.nodes {
		before, _ := cluster.Size()
		if err := a.readInto(cluster, []string{path}, walkFlags{}, fleet.OnlyNodes, &picking{}); err != nil {
			return nil, err
		}
		if after, _ := cluster.Size(); after == before {
			return nil, blame(path, errors.New(`there are no Nodes in it, and no pool of a known kind; make it with "kubectl get nodes -o json"`))
		}
	}
	for i, text := range f.assumed {
		if err := assume(cluster, fmt.Sprint("assumed-", i+1), text); err != nil {
			return nil, fmt.Errorf("--assume %s: %w", shell.Quote(text), err)
		}
	}
	return cluster, nil
}

func assume(cluster *fleet.Cluster, name, text string) error {
	before, after, _ := strings.Cut(text, ";")
	labels, err := nodeselector.Parse(before)
	if err != nil {
		return fmt.Errorf(`the labels, before the ";": %w`, err)
	}
	taints, err := toleration.ParseTaints(after)
	if err != nil {
		return fmt.Errorf(`the taints, after the ";": %w`, err)
	}
	return cluster.Assume(name, labels, taints)
}

// read returns a cluster that has its nodes, and the workloads in some paths.
func (f *clusterFlags) read(a *app, paths []string) (*fleet.Cluster, error) {
	picking, err := f.target.read(a)
	if err != nil {
		return nil, err
	}
	cluster, err := f.readNodes(a)
	if err != nil {
		return nil, err
	}
	if err := a.readInto(cluster, paths, f.walk, fleet.OnlyWorkloads, picking); err != nil {
		return nil, err
	}
	if err := picking.conclude(a); err != nil {
		return nil, err
	}
	if a.tally.workloads == 0 {
		return nil, errors.New("there is no Pod, and no workload of a known kind")
	}
	return cluster, nil
}

func (a *app) readInto(cluster *fleet.Cluster, paths []string, flags walkFlags, what fleet.Content, picking *picking) error {
	files, err := a.expand(paths, flags)
	if err != nil {
		return err
	}
	if what == fleet.OnlyWorkloads {
		a.learnFromFiles(picking, files)
	}
	for _, f := range files {
		var report patch.Report
		cluster.Scope = picking.in(f)
		err := a.stream(f.Path, func(r io.Reader) (err error) {
			report, err = cluster.Read(f.Path, r, what)
			return err
		})
		switch err := a.handle(f, report, err); {
		case err == nil:
			picking.record(report)
			a.warn(f.Path, report.Findings)
		case !errors.Is(err, errSkipped):
			return err
		}
	}
	return nil
}
