package main

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/patch"
)

// patchJob is one run of patch.
type patchJob struct {
	*app
	format    patch.Format
	placement placementFlags
	target    targetFlags
	current   string // the file of -f
	into      string
	release   string
	selected  *selection
}

const patchExample = `  # Flux's controllers
  tolerate patch --format kustomize -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux
  tolerate patch --into kustomization.yaml -f gotk-components.yaml -t dedicated=Group:NoSchedule

  # A HelmRelease's post-renderer
  helm template podinfo ./podinfo | tolerate patch --into release.yaml -f - -t pool=batch:NoSchedule

  # A live Deployment, keeping its tolerations
  kubectl -n kube-system get deployment coredns -o yaml > live.yaml
  body=$(tolerate patch --format merge -t example.com/worker=true:NoSchedule -f live.yaml)
  [ -z "$body" ] || kubectl -n kube-system patch deployment coredns --type merge -p "$body"

  # Pods that no manifest shows, such as those that an operator makes
  tolerate patch --format admission-policy -t pool=storage:NoSchedule -n rook-ceph | kubectl apply -f -

  # Akuity's agents, and a chart's values
  tolerate patch --format terraform-kustomize -t workload=akpsystem:NoSchedule --kind Deployment
  tolerate patch --format helm --node-selector pool=infra --path controller`

func (a *app) patchCommand() *cobra.Command {
	j := &patchJob{app: a}
	cmd := &cobra.Command{
		Use:   "patch --format FORMAT PLACEMENT TARGET [-f CURRENT] [--into FILE]",
		Short: "Print a placement for kubectl, kustomize, Helm or Terraform",
		Long: `Print a placement in a format for another tool: kubectl, kustomize, Helm or Terraform.

Most formats replace a workload's whole list of tolerations. To keep the existing
tolerations, give the current objects with -f, and the output will include them.
With --into, the patch is written into a kustomization or a release instead.

The format admission-policy makes the API server add the placement to new pods. It picks
pods by their namespace and their own labels. It keeps what they have, so it takes no -f.`,
		Example: patchExample,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return j.run() },
	}

	registerChoice(cmd, &j.format, "format", "", "the format to print", patch.Formats()...)
	j.placement.register(cmd)
	j.target.register(cmd)

	flags := cmd.Flags()
	flags.VarP(once(&j.current), "file", "f", "keep the placement of the current objects in this `file`")
	flags.Var(once(&j.into), "into", "add or update the patch in this `file`: "+
		"a kustomization.yaml, a Flux Kustomization, a HelmRelease or an Application")
	flags.Var(once(&j.release), "release", releaseUsage)

	return cmd
}

func (j *patchJob) run() error {
	err := j.settleOutput()
	if err != nil {
		return err
	}

	j.selected, err = j.target.read(j.app)
	if err != nil {
		return err
	}
	j.selected.scope.Origin = patch.NamedFile

	placement, err := j.placement.readToAdd(j.app, j.target.onlyDaemonSets())
	if err != nil {
		return err
	}

	if j.current == "" {
		return j.patchUnseen(placement)
	}

	return j.patchCurrent(placement)
}

// settleOutput checks that the flags for the output agree, and works out the format and the file of --into.
func (j *patchJob) settleOutput() error {
	if j.into == "" {
		if j.format == "" {
			return errors.New("give --format: " + spell.Or(patch.Formats()))
		}
		if j.release != "" {
			return errors.New("--release needs --into")
		}
		return nil
	}

	j.format = cmp.Or(j.format, patch.Kustomize)
	if j.format != patch.Kustomize {
		return errors.New("--into takes only --format kustomize; leave --format out")
	}

	var err error
	j.into, err = j.hostPath()

	return err
}

// patchUnseen makes a patch without the current objects, and says what it would therefore replace.
func (j *patchJob) patchUnseen(placement patch.Placement) error {
	if err := j.writeUnseen(placement); err != nil {
		return err
	}

	for _, field := range replacedFields(j.format, placement) {
		j.note("note: this replaces any %s already there; to keep what exists, give the current objects with -f", field)
	}

	return nil
}

func (j *patchJob) writeUnseen(placement patch.Placement) error {
	scope := j.selected.scope
	if j.into != "" {
		return j.editHost(func(host patch.Host) ([]byte, patch.Report, error) {
			return scope.EditKustomization(host, placement)
		})
	}

	text, err := scope.Render(j.format, placement)
	if err != nil {
		return err
	}

	return j.printPatch(text, placement)
}

// replacedFields names the parts of a placement that a patch in some format does not merge.
func replacedFields(format patch.Format, placement patch.Placement) []string {
	replacesSelector := format == patch.JSONPatch || format == patch.ServerSideApply

	var fields []string
	if len(placement.Tolerations) > 0 && format.Replaces() {
		fields = append(fields, "tolerations")
	}
	if len(placement.NodeSelector) > 0 && replacesSelector {
		fields = append(fields, "node selector")
	}
	if placement.NodeAffinity != nil {
		fields = append(fields, "node affinity")
	}

	return fields
}

// patchCurrent makes a patch that keeps what the objects of -f have.
func (j *patchJob) patchCurrent(placement patch.Placement) error {
	current, err := j.readManifests(j.current)
	if err != nil {
		return blame(j.current, err)
	}
	j.selected.learn(current)

	scope := j.selected.scope
	if j.into != "" {
		return j.editHost(func(host patch.Host) ([]byte, patch.Report, error) {
			return scope.EditKustomizationFrom(host, current, patch.Add(placement))
		})
	}

	text, report, err := scope.RenderFrom(j.format, current, patch.Add(placement))
	j.passOver(j.current, report.PassedOver)

	// If nothing matches, checkPicked has the more helpful error.
	if err != nil && !errors.Is(err, patch.ErrNoMatch) {
		return blame(j.current, err)
	}
	if err := j.checkPicked(report); err != nil {
		return err
	}
	j.warn(j.current, report.Findings)

	if text == nil {
		j.note("note: the placement is already there, so there is nothing to patch")
		return nil
	}

	return j.printPatch(text, placement)
}

// checkPicked refuses current objects among which no workload was picked.
func (j *patchJob) checkPicked(report patch.Report) error {
	// A Namespace's annotations are not made from workloads.
	if j.current == "" || j.format == patch.NamespaceDefaults {
		return nil
	}

	j.selected.record(report)
	if err := j.selected.checkMatches(j.app); err != nil {
		return blame(j.current, err)
	}
	if report.Picked == 0 {
		return blame(j.current, errNoWorkload)
	}

	return nil
}

func (j *patchJob) printPatch(text []byte, placement patch.Placement) error {
	if j.format == patch.NamespaceDefaults {
		j.explainAnnotations(placement)
	}
	if j.format == patch.AdmissionPolicy {
		j.warnOfPolicy(placement)
	}

	return j.print(text)
}

// explainAnnotations says what a Namespace's annotations need, and how far they reach.
func (j *patchJob) explainAnnotations(placement patch.Placement) {
	note := "the annotations apply only to new pods, " +
		"and need the admission plugins PodTolerationRestriction and PodNodeSelector"
	if j.current == "" {
		note += "; to merge with annotations that the Namespace has, give it with -f"
	}
	j.note("note: %s", note)

	if len(placement.NodeSelector) > 0 {
		j.note("warning: the node selector also applies to the pods of DaemonSets in the namespace")
	}
}

// warnOfPolicy says where an admission policy does more, or less, than the flags may seem to ask.
func (j *patchJob) warnOfPolicy(placement patch.Placement) {
	if len(j.target.namespaces) == 0 && strings.TrimSpace(j.target.selector) == "" {
		j.note("warning: the policy covers the whole cluster, kube-system included; to narrow it, give -n or -l")
	}

	isPod := func(kind string) bool { return strings.EqualFold(kind, "Pod") }
	picksPods := len(j.target.kinds) == 0 || slices.ContainsFunc(j.target.kinds, isPod)
	excludesPods := j.target.apiVersion == "apps/v1" || slices.ContainsFunc(j.target.excludedKinds, isPod)
	if len(placement.NodeSelector) > 0 && (!picksPods || excludesPods) {
		j.note("warning: the policy gives DaemonSets only the tolerations; to give them the node selector, use add")
	}
}
