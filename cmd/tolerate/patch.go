package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/patch"
)

var patchTypes = map[patch.Format]types.PatchType{
	patch.StrategicMerge: types.StrategicMergePatchType,
	patch.MergePatch:     types.MergePatchType,
	patch.JSONPatch:      types.JSONPatchType,
}

// patchJob is one run of the patch command.
type patchJob struct {
	*app
	format        patch.Format
	current, into string
	placement     patch.Placement
	targets       []patch.Target
}

func (a *app) patchCommand() *cobra.Command {
	j := patchJob{app: a}
	var placement placementFlags
	var target targetFlags
	cmd := &cobra.Command{
		Use:   "patch --format FORMAT PLACEMENT TARGET [-f CURRENT] [--into KUSTOMIZATION]",
		Short: "Print a placement for kubectl, kustomize, Helm or Terraform",
		Long: `Print a placement for kubectl, kustomize, Helm or Terraform.

No patch format merges tolerations. With -f the output is merged with the objects
in that file, so that nothing is lost. Without it, most formats replace the list.`,
		Example: `  # Flux's controllers
  tolerate patch --format kustomize -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux
  tolerate patch --into kustomization.yaml -f gotk-components.yaml -t dedicated=Group:NoSchedule

  # A live Deployment, keeping its tolerations
  kubectl -n kube-system get deployment coredns -o yaml > live.yaml
  kubectl -n kube-system patch deployment coredns --type merge \
    -p "$(tolerate patch --format merge -t example.com/worker=true:NoSchedule -f live.yaml)"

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
			}
			j.targets, err = target.read()
			if err != nil {
				return err
			}
			j.placement, err = placement.readToAdd(a, target.target.Kind)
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
	cmd.Flags().StringVarP(&j.current, "file", "f", "", "merge with the current objects in this `file`")
	cmd.Flags().StringVar(&j.into, "into", "", "add or update the patch in this kustomization.yaml `file`, and print nothing")
	return cmd
}

// target returns what the flags pick, which may be anything.
func (j patchJob) target() patch.Target {
	if len(j.targets) == 0 {
		return patch.Target{}
	}
	return j.targets[0]
}

func (j patchJob) blind() error {
	var err error
	if j.into != "" {
		err = j.editKustomization(func(src []byte) ([]byte, error) { return patch.EditKustomization(src, j.placement, j.targets...) })
	} else {
		err = j.output(patch.Render(j.format, j.placement, j.targets...))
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

func (j patchJob) output(text []byte, err error) error {
	if err != nil {
		return err
	}
	if j.format == patch.NamespaceDefaults {
		j.note("note: the annotations need the admission plugins PodTolerationRestriction and PodNodeSelector, and apply to new pods; to merge with annotations that the Namespace has, give it with -f")
	}
	return j.print(text)
}

func (j patchJob) merged() error {
	in, err := j.readFile(j.current)
	if err != nil {
		return err
	}
	if j.format == patch.NamespaceDefaults {
		return j.namespaces(in)
	}
	ws, err := patch.Find(in.text, j.targets...)
	if err != nil {
		return in.blame(err)
	}
	j.nameUnknownKinds(in, j.targets)
	if len(ws) == 0 {
		return in.blame(errors.New("there is no workload of a known kind; for another kind, or for a values file, give --path"))
	}
	if t, ok := patchTypes[j.format]; ok {
		return j.diff(in, ws, t)
	}
	switch j.format {
	case patch.Kustomize:
		edit := func(src []byte) ([]byte, error) {
			return patch.EditKustomizationFrom(src, in.text, patch.Add(j.placement), j.targets...)
		}
		if j.into != "" {
			return j.editKustomization(edit)
		}
		return j.output(edit(nil))
	case patch.KustomizeAppend:
		return errors.New("kustomize-append keeps existing tolerations by itself, and takes no -f")
	}
	return j.output(j.renderEach(ws))
}

// addTo merges the placement into p, and keeps only the fields that it touches.
func (j patchJob) addTo(p *patch.Placement) error {
	if len(j.placement.Tolerations) == 0 {
		p.Tolerations = nil
	}
	if len(j.placement.NodeSelector) == 0 {
		p.NodeSelector = nil
	}
	if j.placement.NodeAffinity == nil {
		p.NodeAffinity = nil
	}
	return patch.Add(j.placement)(p)
}

func (j patchJob) renderEach(ws []patch.Workload) ([]byte, error) {
	if len(ws) > 1 && j.format != patch.ServerSideApply {
		return nil, tooMany(ws)
	}
	var docs [][]byte
	for _, w := range ws {
		if err := j.addTo(&w.Placement); err != nil {
			return nil, err
		}
		if j.format == patch.HelmValues || j.format == patch.HelmArgs {
			w.Target = j.target() // the prefix is the chart's, and not the kind's
		}
		doc, err := patch.Render(j.format, w.Placement, w.Target)
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return bytes.Join(docs, []byte("---\n")), nil
}

func tooMany(ws []patch.Workload) error {
	return fmt.Errorf("this format is for one workload, but the file has more, such as %s and %s; pick one with --kind, --name or -n", ws[0].Target, ws[len(ws)-1].Target)
}

func (j patchJob) diff(in input, ws []patch.Workload, t types.PatchType) error {
	id := ws[0].Target
	same := func(apiVersion, kind, namespace, name string) bool {
		return [...]string{apiVersion, kind, namespace, name} == [...]string{id.APIVersion, id.Kind, id.Namespace, id.Name}
	}
	if slices.ContainsFunc(ws, func(w patch.Workload) bool {
		return !same(w.Target.APIVersion, w.Target.Kind, w.Target.Namespace, w.Target.Name)
	}) {
		return in.blame(tooMany(ws))
	}
	var bodies [][]byte
	err := objectsIn(in.text, nil, func(m tree.Manifest) error {
		if !same(m.APIVersion, m.Kind, m.Root.TextAt("metadata", "namespace"), m.Root.TextAt("metadata", "name")) {
			return nil
		}
		body, err := patch.Diff(unstructuredOf(m), patch.Add(j.placement), t, &patch.Options{Path: j.target().Path})
		bodies = append(bodies, body)
		return err
	})
	switch {
	case err != nil:
		return in.blame(err)
	case len(bodies) > 1:
		return in.blame(tooMany(ws))
	case bodies[0] == nil:
		j.note("note: the placement is already there, so there is nothing to patch")
		return nil
	}
	return j.print(append(bodies[0], '\n'))
}
