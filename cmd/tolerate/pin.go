package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

func (a *app) pinCommand() *cobra.Command {
	var flags clusterFlags
	var pool nodeselector.Labels
	cmd := &cobra.Command{
		Use:   "pin --nodes FILE --pool LABELS",
		Short: "Print the placement that keeps pods on a pool of nodes",
		Long: `Print the placement that keeps pods on a pool of nodes: the pool's labels, and the
narrowest tolerations for its taints. Taints that come and go are left out.`,
		Example: `  kubectl get nodes -o json | tolerate pin --nodes - --pool pool=batch > batch.yaml
  tolerate add --placement batch.yaml -i manifests/`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if len(pool) == 0 {
				return errors.New("give --pool, the labels of the pool's nodes, such as pool=batch")
			}
			cluster, err := flags.readNodes(a)
			if err != nil {
				return err
			}
			l, err := cluster.Pin(pool)
			if err != nil {
				return err
			}
			// A chart's values at the top level have the shape of a placement file.
			text, err := patch.Render(patch.HelmValues, patch.Placement{NodeSelector: pool})
			if err != nil || len(l) == 0 {
				return cmp.Or(err, a.print(text))
			}
			tolerations, err := toleration.YAML.Format(l)
			if err != nil {
				return err
			}
			return a.print(append(text, "tolerations:\n"+tolerations...))
		},
	}
	flags.registerNodes(cmd)
	cmd.Flags().Var(nodeselector.NewFlag(&pool), "pool", "the labels of the pool's nodes, such as pool=batch")
	return cmd
}
