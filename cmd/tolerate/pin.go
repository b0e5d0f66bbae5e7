package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/nodeselector"
)

func (a *app) pinCommand() *cobra.Command {
	var nodesPath string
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
			progress := newProgress(a.stderr)
			nodes, err := a.readNodes(nodesPath, progress)
			progress.clear()
			if err != nil {
				return err
			}
			l, err := match.Pin(nodes, pool)
			if err != nil {
				return err
			}
			return a.print([]byte(tree.NewMap().Add("nodeSelector", shape.Labels(pool)).Add("tolerations", shape.Tolerations(l)).YAML()))
		},
	}
	cmd.Flags().StringVar(&nodesPath, "nodes", "", "a `file` of Nodes, as kubectl prints them in JSON or YAML")
	cmd.Flags().Var(nodeselector.NewFlag(&pool), "pool", "the labels of the pool's nodes, such as pool=batch")
	return cmd
}
