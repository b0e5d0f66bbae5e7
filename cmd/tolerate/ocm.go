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

// ocmJob is one run of ocm.
type ocmJob struct {
	*app
	placement placementFlags
	options   ocm.Options
	output    string
}

func (a *app) ocmCommand() *cobra.Command {
	j := &ocmJob{app: a, output: "script"}
	cmd := &cobra.Command{
		Use:   "ocm PLACEMENT -n NAMESPACE [PATH...]",
		Short: "Print a script that places Open Cluster Management's klusterlet and add-ons",
		Long: `Print a script of kubectl commands that places Open Cluster Management's klusterlet and
its add-ons.

The PATHs hold the current objects. Give the add-ons that you want to place. If you also
give the Klusterlet, the AddOnDeploymentConfig or ACM's ManagedClusters, their current
settings are kept.

The script reads these environment variables:
  HUB_CONTEXT      The kubectl context of the hub.
  MANAGED_CONTEXT  The kubectl context of the managed cluster.
  ACM_CLUSTER      On ACM, the ManagedCluster to annotate.`,
		Example: `  kubectl --context hub get clustermanagementaddons -o yaml > addons.yaml
  tolerate ocm -t node-role.kubernetes.io/infra:NoSchedule --node-selector node-role.kubernetes.io/infra= \
    -n open-cluster-management-hub addons.yaml > place.sh
  HUB_CONTEXT=hub MANAGED_CONTEXT=cluster1 sh place.sh`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}

	j.placement.register(cmd)

	flags := cmd.Flags()
	flags.VarP(once(&j.options.Namespace), "namespace", "n", "the AddOnDeploymentConfig's namespace on the hub")
	flags.Var(once(&j.options.Name), "name", "the AddOnDeploymentConfig's name (default tolerate-placement)")
	flags.Var(once(&j.options.APIVersion), "api-version",
		"the AddOnDeploymentConfig's API version (default addon.open-cluster-management.io/v1alpha1)")
	flags.StringVar(&j.options.InstallNamespace, "install-namespace", "",
		"move the add-ons' agents to this namespace; by default they stay where they are")
	registerChoice(cmd, &j.output, "output", "o", "what to print", "script", "json")

	return cmd
}

func (j *ocmJob) run(paths []string) error {
	placement, err := j.placement.readToAdd(j.app, false)
	if err != nil {
		return err
	}

	current, err := j.readCurrent(paths)
	if err != nil {
		return err
	}

	plan, err := ocm.Place(placement, j.options, current...)
	if err != nil {
		return err
	}
	for _, w := range plan.Warnings {
		j.note("warning: %s%s", w.Message, j.adviceFor("", patch.Finding{Code: w.Code}))
	}

	if j.output == "json" {
		return j.printJSON(plan)
	}

	script, err := scriptFor(plan)
	if err != nil {
		return err
	}

	return j.print([]byte(script))
}

// readCurrent returns the objects in paths. They are optional, so no path does not mean standard input here.
func (j *ocmJob) readCurrent(paths []string) ([]runtime.Object, error) {
	if len(paths) == 0 {
		return nil, nil
	}

	files, err := j.listFiles(paths, folderFlags{})
	if err != nil {
		return nil, err
	}

	var all []runtime.Object
	for _, f := range files {
		objects, err := j.readObjects(f.Path)

		err = j.countFile(f, patch.Report{}, err)
		switch {
		case err == nil:
			all = append(all, objects...)
		case !errors.Is(err, errSkipped):
			return nil, err
		}
	}

	return all, nil
}

func (a *app) readObjects(path string) ([]runtime.Object, error) {
	var objects []runtime.Object
	err := a.stream(path, func(r io.Reader) error {
		for obj, err := range patch.Objects(r) {
			if err != nil {
				return err
			}
			objects = append(objects, obj)
		}
		return nil
	})

	return objects, err
}

// Each of these uses the current context if its variable is not set.
const (
	kubectlOnManaged = `kubectl ${MANAGED_CONTEXT:+--context "$MANAGED_CONTEXT"}`
	kubectlOnHub     = `kubectl ${HUB_CONTEXT:+--context "$HUB_CONTEXT"}`
)

// scriptFor returns a shell script that carries out a plan.
func scriptFor(plan *ocm.Plan) (string, error) {
	lines := []string{"#!/bin/sh", "set -e"}

	lines = append(lines, "", "# On the managed cluster")
	for _, p := range plan.Klusterlet {
		lines = append(lines, kubectlPatch(kubectlOnManaged, p))
	}

	lines = append(lines, "", "# On the hub")
	if plan.Config != nil {
		config, err := json.Marshal(plan.Config)
		if err != nil {
			return "", err
		}
		lines = append(lines, "printf '%s' "+shell.Quote(string(config))+" | "+kubectlOnHub+" apply -f -")
	}
	for _, p := range plan.Hub {
		lines = append(lines, kubectlPatch(kubectlOnHub, p))
	}

	annotate := `[ -z "$ACM_CLUSTER" ] || ` + kubectlOnHub + ` annotate --overwrite managedcluster "$ACM_CLUSTER"`
	for _, key := range slices.Sorted(maps.Keys(plan.Annotations)) {
		annotate += " " + shell.Quote(key+"="+plan.Annotations[key])
	}
	lines = append(lines, "", "# On ACM, which rewrites the Klusterlet from these annotations", annotate)

	return strings.Join(lines, "\n") + "\n", nil
}

// kubectlPatch returns the command that applies one patch.
func kubectlPatch(kubectl string, p ocm.Patch) string {
	command := kubectl + " patch --type merge -p " + shell.Quote(string(p.Body))
	if p.Target.Namespace != "" {
		command += " -n " + shell.Quote(p.Target.Namespace)
	}

	// The body fits one version of the kind, so the command names that version.
	group, version, _ := strings.Cut(p.Target.APIVersion, "/")
	resource := p.Target.Kind + "." + version + "." + group

	return command + " -- " + shell.Quote(resource) + " " + shell.Quote(p.Target.Name)
}
