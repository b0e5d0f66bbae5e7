package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// nodeFlags are the flags that say which nodes a cluster has.
type nodeFlags struct {
	paths   []string
	assumed []string
}

func (f *nodeFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(repeatable(&f.paths), "nodes", "a `file` of Nodes or node pools, in JSON or YAML; repeatable")
	cmd.Flags().Var(repeatable(&f.assumed), "assume",
		"a pool that does not exist yet, as `'LABELS;TAINTS'`; repeatable")
}

var errNoNodes = errors.New(
	`there are no Nodes in it, and no pool of a known kind; make it with "kubectl get nodes -o json"`)

// read returns a cluster that has its nodes and pools, and no workloads yet.
func (f *nodeFlags) read(a *app) (*fleet.Cluster, error) {
	if len(f.paths) == 0 && len(f.assumed) == 0 {
		return nil, errors.New(`give --nodes, a file from "kubectl get nodes -o json" or "-o yaml", or --assume`)
	}

	cluster := &fleet.Cluster{Features: a.features}
	for _, path := range f.paths {
		if err := a.addNodes(cluster, path); err != nil {
			return nil, err
		}
	}
	for i, text := range f.assumed {
		if err := assumePool(cluster, fmt.Sprint("assumed-", i+1), text); err != nil {
			return nil, fmt.Errorf("--assume %s: %w", shell.Quote(text), err)
		}
	}

	return cluster, nil
}

// addNodes reads the nodes and pools in one file or folder, which must have some.
func (a *app) addNodes(cluster *fleet.Cluster, path string) error {
	files, err := a.listFiles([]string{path}, folderFlags{})
	if err != nil {
		return err
	}

	// The target flags pick workloads, so they do not apply here.
	everything := &selection{}

	before, _ := cluster.Size()
	if err := a.readInto(cluster, files, fleet.OnlyNodes, everything); err != nil {
		return err
	}
	if after, _ := cluster.Size(); after == before {
		return blame(path, errNoNodes)
	}

	return nil
}

// assumePool adds the pool that a text such as "pool=gpu;gpu:NoSchedule" describes.
func assumePool(cluster *fleet.Cluster, name, text string) error {
	labelText, taintText, _ := strings.Cut(text, ";")

	labels, err := nodeselector.Parse(labelText)
	if err != nil {
		return fmt.Errorf(`the labels, before the ";": %w`, err)
	}

	taints, err := toleration.ParseTaints(taintText)
	if err != nil {
		return fmt.Errorf(`the taints, after the ";": %w`, err)
	}

	return cluster.Assume(name, labels, taints)
}

// clusterFlags are the flags that say which nodes and which workloads a cluster has.
type clusterFlags struct {
	nodes     nodeFlags
	manifests manifestFlags
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.nodes.register(cmd)
	f.manifests.register(cmd)
}

// read returns a cluster that has its nodes, and the workloads in paths.
func (f *clusterFlags) read(a *app, paths []string) (*fleet.Cluster, error) {
	a.judgesWorkloads = true

	selected, err := f.manifests.target.read(a)
	if err != nil {
		return nil, err
	}

	cluster, err := f.nodes.read(a)
	if err != nil {
		return nil, err
	}

	files, err := a.listFiles(paths, f.manifests.folders)
	if err != nil {
		return nil, err
	}
	a.learnAhead(selected, files)

	if err := a.readInto(cluster, files, fleet.OnlyWorkloads, selected); err != nil {
		return nil, err
	}
	if err := selected.checkMatches(a); err != nil {
		return nil, err
	}
	if a.tally.workloads == 0 {
		return nil, errors.New("there is no Pod, and no workload of a known kind")
	}

	return cluster, nil
}

// readInto adds objects to a cluster. It streams the files, since a dump of a cluster may not fit in memory.
func (a *app) readInto(cluster *fleet.Cluster, files []walk.File, what fleet.Content, selected *selection) error {
	for _, f := range files {
		cluster.Scope = selected.scopeFor(f)

		var report patch.Report
		err := a.stream(f.Path, func(r io.Reader) (err error) {
			report, err = cluster.Read(f.Path, r, what)
			return err
		})

		err = a.countFile(f, report, err)
		switch {
		case err == nil:
			selected.record(report)
			a.warn(f.Path, report.Findings)
		case !errors.Is(err, errSkipped):
			return err
		}
	}

	return nil
}
