package main

import (
	"errors"
	"fmt"
	"io"

	"tolerate.example/tolerate/match/fleet"
)

func (a *app) readNodes(cluster *fleet.Cluster, path string) error {
	if path == "" {
		return errors.New(`give --nodes, a file from "kubectl get nodes -o json" or "-o yaml"`)
	}
	if err := a.readInto(cluster, []string{path}, fleet.Nodes); err != nil {
		return err
	}
	if nodes, _ := cluster.Size(); nodes == 0 {
		return fmt.Errorf(`%s: there are no Nodes in it; make it with "kubectl get nodes -o json"`, displayName(path))
	}
	return nil
}

func (a *app) readWorkloads(cluster *fleet.Cluster, paths []string) error {
	if err := a.readInto(cluster, paths, fleet.Workloads); err != nil {
		return err
	}
	if _, workloads := cluster.Size(); workloads == 0 {
		return errors.New("there is no Pod, and no workload of a known kind, to explain")
	}
	return nil
}

func (a *app) readInto(cluster *fleet.Cluster, paths []string, what fleet.Content) error {
	return a.eachStream(paths, func(path string, r io.Reader) error {
		report, err := cluster.Read(path, r, what)
		a.warn(path, report.PassedOver)
		return err
	})
}
