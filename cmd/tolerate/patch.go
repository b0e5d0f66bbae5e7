package main

import (
	"errors"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/patch"
)

// patchJob is one run of the patch command.
type patchJob struct {
	*app
	format        patch.Format
	current, into string
	release       string
	placement     patch.Placement
	picking       *picking
}

func (a *app) patchCommand() *cobra.Command {
	j := &patchJob{app: a}
	var placement placementFlags
	var target targetFlags
	cmd := &cobra.Command{
		Use:   "patch --format FORMAT PLACEMENT TARGET [-f CURRENT] [--into FILE]",
		Short: "Print a placement for kubectl, kustomize, Helm or Terraform",
		Long: `Print a placement for kubectl, kustomize, Helm or Terraform.

No patch format merges tolerations. With -f the output is merged with the objects
in that file, so that nothing is lost. Without it, most formats replace the list.`,
		Example: `  # Flux's controllers
  tolerate patch --format kustomize -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux
  tolerate patch --into kustomization.yaml -f gotk-components.yaml -t dedicated=Group:NoSchedule

  # A HelmRelease's post-renderer
  helm template podinfo ./podinfo | tolerate patch --into release.yaml -f - -t pool=batch:NoSchedule

  # A live Deployment, keeping its tolerations
  kubectl -n kube-system get deployment coredns -o yaml > live.yaml
  body=$(tolerate patch --format merge -t example.com/worker=true:NoSchedule -f live.yaml)
  [ -z "$body" ] || kubectl -n kube-system patch deployment coredns --type merge -p "$body"

  # Akuity's agents, and a chart's values
  tolerate patch --format terraform-kustomize -t workload=akpsystem:NoSchedule --kind Deployment
  tolerate patch --format helm --node-selector pool=infra --path controller`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) (err error) {
			if j.into != "" && j.format == "" {
				j.format = patch.Kustomize
			}
			switch {
			case j.format == "":
				return errors.New("give --format: " + spell.Or(patch.Formats()))
			case j.into != "" && j.format != patch.Kustomize:
				return errors.New("--into takes only --format kustomize")
			case j.into == "" && j.release != "":
				return errors.New("--release needs --into")
			case j.into != "":
				j.into, err = j.hostPath(&target)
			}
			if err != nil {
				return err
			}
			j.picking, err = target.read(a)
			if err != nil {
				return err
			}
			j.picking.scope.Origin = patch.NamedFile
			j.placement, err = placement.readToAdd(a, target.onlyDaemonSets())
			if err != nil {
				return err
			}
			if j.current == "" {
				return j.blind()
			}
			return j.merged()
		},
	}
	choose(cmd, &j.format, "format", "", "what to print", patch.Formats()...)
	placement.register(cmd)
	target.register(cmd)
	cmd.Flags().VarP(once{&j.current}, "file", "f", "merge with the current objects in this `file`")
	cmd.Flags().Var(once{&j.into}, "into", "add or update the patch in this `file`: a kustomization.yaml, a Flux Kustomization, a HelmRelease or an Application")
	cmd.Flags().Var(once{&j.release}, "release", releaseUsage)
	return cmd
}

func (j *patchJob) blind() error {
	var err error
	if j.into != "" {
		err = j.editHost(func(h patch.Host) ([]byte, patch.Report, error) {
			return j.picking.scope.EditKustomization(h, j.placement)
		})
	} else {
		err = j.output(j.picking.scope.Render(j.format, j.placement))
	}
	if err != nil {
		return err
	}
	replaces := func(what string) {
		j.note("note: this replaces any %s already there; to keep what exists, give the current objects with -f", what)
	}
	if len(j.placement.Tolerations) > 0 && j.format.Replaces() {
		replaces("tolerations")
	}
	if len(j.placement.NodeSelector) > 0 && (j.format == patch.JSONPatch || j.format == patch.ServerSideApply) {
		replaces("node selector")
	}
	if j.placement.NodeAffinity != nil {
		replaces("node affinity")
	}
	return nil
}

func (j *patchJob) output(text []byte, err error) error {
	if err != nil {
		return err
	}
	if j.format == patch.NamespaceDefaults {
		j.note("note: the annotations need the admission plugins PodTolerationRestriction and PodNodeSelector, and apply to new pods; to merge with annotations that the Namespace has, give it with -f")
	}
	if j.format == patch.NamespaceDefaults && len(j.placement.NodeSelector) > 0 {
		j.note("warning: the node selector holds for the pods of DaemonSets in the namespace too")
	}
	return j.print(text)
}

func (j *patchJob) merged() error {
	current, err := j.read(j.current, mostManifest)
	if err != nil {
		return blame(j.current, err)
	}
	j.picking.learnFrom(current)
	scope := j.picking.scope
	add := patch.Add(j.placement)
	if j.into != "" {
		return j.editHost(func(h patch.Host) ([]byte, patch.Report, error) { return scope.EditKustomizationFrom(h, current, add) })
	}
	text, report, err := scope.RenderFrom(j.format, current, add)
	j.passOver(j.current, report.PassedOver)
	if err != nil && !errors.Is(err, patch.ErrNoMatch) {
		return blame(j.current, err)
	}
	if err := j.concludeMerge(report); err != nil {
		return err
	}
	j.warn(j.current, report.Findings)
	if text == nil {
		j.note("note: the placement is already there, so there is nothing to patch")
		return nil
	}
	return j.output(text, nil)
}

// concludeMerge refuses current objects among which nothing was picked.
func (j *patchJob) concludeMerge(report patch.Report) error {
	if j.current == "" || j.format == patch.NamespaceDefaults {
		return nil
	}
	j.picking.record(report)
	err := j.picking.conclude(j.app)
	if err == nil && report.Picked == 0 {
		err = errNoWorkload
	}
	if err != nil {
		return blame(j.current, err)
	}
	return nil
}
