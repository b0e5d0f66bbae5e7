package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// pinJob is one run of pin.
type pinJob struct {
	*app
	nodes nodeFlags
	pool  nodeselector.Labels
}

func (a *app) pinCommand() *cobra.Command {
	j := &pinJob{app: a}
	cmd := &cobra.Command{
		Use:   "pin NODES --pool LABELS",
		Short: "Print the placement that keeps pods on a pool of nodes",
		Long: `Print the placement that keeps pods on a pool of nodes.

The placement selects the pool's labels, and has the narrowest tolerations for the pool's
taints. Taints that come and go with a node's state, such as not-ready, are left out.
Save the output in a file, and give that file to add or patch with --placement.`,
		Example: `  kubectl get nodes -o json | tolerate pin --nodes - --pool pool=batch > batch.yaml
  tolerate add --placement batch.yaml -i manifests/`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return j.run() },
	}

	j.nodes.register(cmd)
	pool := poolFlag{nodeselector.NewFlag(&j.pool)}
	cmd.Flags().Var(pool, "pool", "the labels of the pool's nodes, such as pool=batch")

	return cmd
}

func (j *pinJob) run() error {
	if len(j.pool) == 0 {
		return errors.New("give --pool with the labels of the pool's nodes, as in --pool pool=batch")
	}

	cluster, err := j.nodes.read(j.app)
	if err != nil {
		return err
	}

	tolerations, err := cluster.Pin(j.pool)
	if err != nil {
		return err
	}

	// A chart's values at the top level have the shape of a placement file.
	// The tolerations are written apart, so that they come after the selector.
	text, err := patch.Render(patch.HelmValues, patch.Placement{NodeSelector: j.pool})
	if err != nil {
		return err
	}

	if len(tolerations) > 0 {
		list, err := toleration.YAML.Format(tolerations)
		if err != nil {
			return err
		}
		text = append(text, "tolerations:\n"+list...)
	}

	return j.print(text)
}
