package main

import (
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/patch/ocm"
)

func (a *app) ocmCommand() *cobra.Command {
	var placement placementFlags
	var options ocm.Options
	output := "script"
	cmd := &cobra.Command{
		Use:   "ocm PLACEMENT -n NAMESPACE [PATH...]",
		Short: "Place Open Cluster Management's klusterlet and its add-ons",
		Long: `Print the kubectl commands that place Open Cluster Management's klusterlet and its add-ons.

The PATHs hold the current objects: the add-ons to place, and optionally the
Klusterlet, the AddOnDeploymentConfig and ACM's ManagedClusters, whose settings
are then kept. The script reads MANAGED_CONTEXT and HUB_CONTEXT, which name
kubectl contexts, and on ACM annotates the ManagedCluster named by ACM_CLUSTER.`,
		Example: `  kubectl --context hub get clustermanagementaddons -o yaml > addons.yaml
  tolerate ocm -t node-role.kubernetes.io/infra:NoSchedule --node-selector node-role.kubernetes.io/infra= \
    -n open-cluster-management-hub addons.yaml > place.sh
  HUB_CONTEXT=hub MANAGED_CONTEXT=cluster1 sh place.sh`,
		RunE: func(_ *cobra.Command, paths []string) error {
			p, err := placement.readToAdd(a, false)
			if err != nil {
				return err
			}
			var current []runtime.Object
			if len(paths) > 0 {
				current, err = a.readObjects(paths)
			}
			if err != nil {
				return err
			}
			plan, err := ocm.Place(p, options, current...)
			if err != nil {
				return err
			}
			for _, w := range plan.Warnings {
				a.note("warning: %s", w.Message)
			}
			if output == "json" {
				return jsonEncoder(a.stdout).Encode(plan)
			}
			text, err := script(plan)
			if err != nil {
				return err
			}
			return a.print([]byte(text))
		},
	}
	placement.register(cmd)
	cmd.Flags().VarP(once{&options.Namespace}, "namespace", "n", "the AddOnDeploymentConfig's namespace on the hub")
	cmd.Flags().Var(once{&options.Name}, "name", "the AddOnDeploymentConfig's name (default tolerate-placement)")
	cmd.Flags().Var(once{&options.APIVersion}, "api-version", "the AddOnDeploymentConfig's API version (default addon.open-cluster-management.io/v1alpha1)")
	cmd.Flags().StringVar(&options.InstallNamespace, "install-namespace", "", "move the add-ons' agents to this namespace; by default they stay")
	choose(cmd, &output, "output", "o", "what to print", "script", "json")
	return cmd
}

func (a *app) readObjects(paths []string) (objects []runtime.Object, err error) {
	files, err := a.expand(paths, walkFlags{})
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		var found []runtime.Object
		err := a.stream(f.Path, func(r io.Reader) error {
			for obj, err := range patch.Objects(r) {
				if err != nil {
					return err
				}
				found = append(found, obj)
			}
			return nil
		})
		if err := a.handle(f, patch.Report{}, err); err == nil {
			objects = append(objects, found...)
		} else if !errors.Is(err, errSkipped) {
			return nil, err
		}
	}
	return objects, nil
}

func script(plan *ocm.Plan) (string, error) {
	const (
		managed = `kubectl ${MANAGED_CONTEXT:+--context "$MANAGED_CONTEXT"}`
		hub     = `kubectl ${HUB_CONTEXT:+--context "$HUB_CONTEXT"}`
	)
	lines := []string{"#!/bin/sh", "set -e", "", "# On the managed cluster"}
	patches := func(kubectl string, patches []ocm.Patch) {
		for _, p := range patches {
			command := kubectl + " patch --type merge -p " + shell.Quote(string(p.Body))
			if p.Target.Namespace != "" {
				command += " -n " + shell.Quote(p.Target.Namespace)
			}
			group, version, _ := strings.Cut(p.Target.APIVersion, "/")
			lines = append(lines, command+" -- "+shell.Quote(p.Target.Kind+"."+version+"."+group)+" "+shell.Quote(p.Target.Name))
		}
	}
	patches(managed, plan.Klusterlet)
	lines = append(lines, "", "# On the hub")
	if plan.Config != nil {
		config, err := json.Marshal(plan.Config)
		if err != nil {
			return "", err
		}
		lines = append(lines, "printf '%s' "+shell.Quote(string(config))+" | "+hub+" apply -f -")
	}
	patches(hub, plan.Hub)

	annotate := `[ -z "$ACM_CLUSTER" ] || ` + hub + ` annotate --overwrite managedcluster "$ACM_CLUSTER"`
	for _, key := range slices.Sorted(maps.Keys(plan.Annotations)) {
		annotate += " " + shell.Quote(key+"="+plan.Annotations[key])
	}
	return strings.Join(append(lines, "", "# On ACM, which rewrites the Klusterlet from these annotations", annotate, ""), "\n"), nil
}
