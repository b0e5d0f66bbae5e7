package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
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
	// alsoRead are the paths that are read for their workloads too, so that those are not passed over.
	alsoRead []string
}

func (f *nodeFlags) isGiven() bool {
	return len(f.paths) > 0 || len(f.assumed) > 0
}

func (f *nodeFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(repeatable(&f.paths), "nodes", "read Nodes or node pools from this `file`; repeatable")
	cmd.Flags().Var(repeatable(&f.assumed), "assume",
		"assume a pool that does not exist yet, with these `'LABELS;TAINTS'`; repeatable")
}

var errNoNodes = errors.New(
	`there are no Nodes in it, and no pool of a known kind; create it with "kubectl get nodes -o json"`)

// read returns a cluster that has its nodes and pools, and no workloads yet.
func (f *nodeFlags) read(a *app) (*fleet.Cluster, error) {
	if !f.isGiven() {
		return nil, errors.New(
			`give --nodes with a file from "kubectl get nodes -o json", or describe a pool with --assume`,
		)
	}

	cluster := &fleet.Cluster{Features: a.features}
	for _, path := range f.paths {
		if err := a.addNodes(cluster, path, slices.Contains(f.alsoRead, path)); err != nil {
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
func (a *app) addNodes(cluster *fleet.Cluster, path string, isAlsoInput bool) error {
	files, err := a.listFiles([]string{path}, folderFlags{})
	if err != nil {
		return err
	}

	// The target flags pick workloads, so they do not apply here.
	everything := &selection{}

	before, _ := cluster.Size()
	onlyNodes := reading{content: fleet.OnlyNodes, selected: everything, isRepeated: isAlsoInput}
	if err := a.readInto(cluster, files, onlyNodes); err != nil {
		return err
	}
	if after, _ := cluster.Size(); after == before {
		return blame(path, errNoNodes)
	}

	return nil
}

// assumePool adds the pool that a text such as "pool=gpu;gpu:NoSchedule" describes.
func assumePool(cluster *fleet.Cluster, name, text string) error {
	labelText, taintText, hasTaints := strings.Cut(text, ";")

	labels, err := nodeselector.Parse(labelText)
	if err != nil {
		// The parser would suggest a label in place of the taint, and the pool would then be untainted.
		if taint, found := firstTaint(labelText); found {
			return fmt.Errorf(`%s is a taint, so it goes after a ";", as in 'pool=gpu;gpu=a100:NoSchedule'`, taint)
		}
		if !hasTaints {
			return err
		}

		return fmt.Errorf(`the labels, before the ";": %w`, err)
	}

	taints, err := toleration.ParseTaints(taintText)
	if err != nil {
		return fmt.Errorf(`the taints, after the ";": %w`, err)
	}

	return cluster.Assume(name, labels, taints)
}

// firstTaint returns the first item of a list that is a taint.
func firstTaint(list string) (text string, found bool) {
	for item := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		if taint, err := toleration.ParseTaint(item); err == nil {
			return toleration.FormatTaint(taint), true
		}
	}

	return "", false
}

// poolFlag is --pool, which people often give a pool's name.
type poolFlag struct{ *nodeselector.Flag }

func (f poolFlag) Set(text string) error {
	err := f.Flag.Set(text)
	if errors.Is(err, toleration.ErrAmbiguous) {
		return errors.New("give the labels of the pool's nodes as key=value, such as pool=batch")
	}

	return err
}

// clusterFlags are the flags that say which nodes and which workloads a cluster has.
type clusterFlags struct {
	nodes     nodeFlags
	manifests manifestFlags

	extendedResourceToleration bool
}

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.nodes.register(cmd)
	f.manifests.register(cmd)
	cmd.Flags().BoolVar(&f.extendedResourceToleration, "extended-resource-toleration", false,
		"assume that the admission plugin ExtendedResourceToleration is on, as it is on EKS and AKS")
}

// read returns a cluster that has its nodes, and the workloads in paths. If no flag
// gives the nodes, they are among the workloads.
func (f *clusterFlags) read(a *app, paths []string) (*fleet.Cluster, error) {
	a.judgesWorkloads = true

	selected, err := f.manifests.target.read(a)
	if err != nil {
		return nil, err
	}

	cluster := &fleet.Cluster{Features: a.features}
	content := fleet.Everything
	if f.nodes.isGiven() {
		content = fleet.OnlyWorkloads
		f.nodes.alsoRead = paths

		cluster, err = f.nodes.read(a)
		if err != nil {
			return nil, err
		}
	}
	cluster.ExtendedResourceToleration = f.extendedResourceToleration

	files, err := a.listFiles(paths, f.manifests.folders)
	if err != nil {
		return nil, err
	}
	a.learnAhead(selected, files)

	if err := a.readInto(cluster, files, reading{content: content, selected: selected}); err != nil {
		return nil, err
	}
	if nodes, _ := cluster.Size(); nodes == 0 {
		return nil, errors.New(`the input has no Node; add "nodes" to "kubectl get", or give --nodes or --assume`)
	}
	if err := selected.checkMatches(a); err != nil {
		return nil, err
	}
	if a.tally.workloads == 0 {
		return nil, errors.New("the input has no Pod, and no workload of a known kind")
	}

	return cluster, nil
}

// reading says what to take from some files.
type reading struct {
	content  fleet.Content
	selected *selection
	// isRepeated is set if the files are read again for the rest of their objects.
	isRepeated bool
}

// readInto adds objects to a cluster. It streams the files, since a dump of a cluster may not fit in memory.
func (a *app) readInto(cluster *fleet.Cluster, files []walk.File, how reading) error {
	for _, f := range files {
		cluster.Scope = how.selected.scopeFor(f)

		var report patch.Report
		err := a.stream(f.Path, func(r io.Reader) (err error) {
			report, err = cluster.Read(f.Path, r, how.content)
			return err
		})

		if how.isRepeated {
			report.PassedOver = nil
		}

		err = a.countFile(f, report, err)
		switch {
		case err == nil:
			how.selected.record(report)
			a.warn(f.Path, report.Findings)
		case !errors.Is(err, errSkipped):
			return err
		}
	}

	return nil
}
