package chart

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// variant is a way to render a chart in which it may make more workloads than in a plain install.
type variant struct {
	name    string // follows "render", as in "as an upgrade"
	release Release
}

// possibleVariants lists those that are worth a try.
func (s *search) possibleVariants() []variant {
	upgrade := variant{name: "as an upgrade", release: s.Release}
	upgrade.release.Upgrade = true
	if len(s.APIVersions) == 0 {
		return []variant{upgrade}
	}

	withAPIs := variant{name: "with the APIs that it asks about", release: s.Release}
	withAPIs.release.APIVersions = strings.Join(s.APIVersions, ",")

	return []variant{upgrade, withAPIs}
}

// renderAsGiven returns the objects that the chart makes of the user's values in an
// install, and then the workloads that only some variant makes.
func (s *search) renderAsGiven() ([]manifest.Object, error) {
	// The CRDs do not depend on the values, and may be large, so only this render has them.
	install := s.Release
	install.IncludeCRDs = true

	objects, err := s.renderOnce(s.Values, install)
	if err != nil {
		return nil, err
	}

	// A CRD may come after the objects of its kind.
	for _, o := range objects {
		s.Pass.Catalog.Learn(o)
	}

	for _, v := range s.possibleVariants() {
		extra, err := s.renderBeyond(objects, s.Values, v.release)
		switch {
		case err != nil:
			// Some charts refuse an upgrade without the passwords of the live release, so that is only a warning.
			s.unseen = append(s.unseen, fmt.Sprintf("the chart was checked only as an install, since it does not "+
				"render %s (%s); check any workload that it makes only in that case", v.name, brief(err)))
		case len(extra) > 0:
			s.variants = append(s.variants, v)
			objects = append(objects, extra...)
		}
	}

	return objects, nil
}

// render is renderAsGiven for other values. Most charts make the same workloads in each
// variant. Where renderAsGiven has shown that, the install stands for it.
func (s *search) render(values *tree.Node, skipSchema bool) ([]manifest.Object, error) {
	loosen := func(r Release) Release {
		r.SkipSchemaValidation = r.SkipSchemaValidation || skipSchema
		return r
	}

	objects, err := s.renderOnce(values, loosen(s.Release))
	if err != nil {
		return nil, err
	}

	for _, v := range s.variants {
		extra, err := s.renderBeyond(objects, values, loosen(v.release))
		if err != nil {
			// The variant's own workloads look gone, so these values are never written.
			s.noteObstacle(anyField, fmt.Sprintf("the chart refused to render some keys %s (%s)", v.name, brief(err)))
		}
		objects = append(objects, extra...)
	}

	return objects, nil
}

// renderBeyond returns the workloads that a render has beyond some that are known.
func (s *search) renderBeyond(known []manifest.Object, values *tree.Node, r Release) ([]manifest.Object, error) {
	objects, err := s.renderOnce(values, r)
	if err != nil {
		return nil, err
	}

	return onlyIn(filter(objects, s.isWorkload), known), nil
}

func (s *search) isWorkload(o manifest.Object) bool {
	_, known := s.Pass.Catalog.Lookup(o.APIVersion, o.Kind)
	return known
}

// onlyIn returns the objects of one render that another lacks.
//
// A hook often has a random name, which differs in each render but keeps its
// length. So objects that are left over pair up by their kind and that length.
func onlyIn(these, others []manifest.Object) []manifest.Object {
	unpaired := map[manifest.ID]int{}
	for _, o := range others {
		unpaired[o.ID]++
	}

	var leftOver []manifest.Object
	for _, o := range these {
		if unpaired[o.ID] > 0 {
			unpaired[o.ID]--
		} else {
			leftOver = append(leftOver, o)
		}
	}

	type likeness struct {
		kind       string
		nameLength int
	}
	alike := map[likeness]int{}
	for id, count := range unpaired {
		alike[likeness{kind: id.Kind, nameLength: len(id.Name)}] += count
	}

	var only []manifest.Object
	for _, o := range leftOver {
		like := likeness{kind: o.Kind, nameLength: len(o.Name)}
		if alike[like] > 0 {
			alike[like]--
		} else {
			only = append(only, o)
		}
	}

	return only
}

// renderOnce returns the objects of one render, less the chart's tests.
func (s *search) renderOnce(values *tree.Node, r Release) ([]manifest.Object, error) {
	if s.interruption != nil {
		return nil, s.interruption
	}

	text, err := s.Render(values, r)
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		s.interruption = err
	}
	if err != nil {
		return nil, err
	}

	file, refusal := source.DecodeManifest(text)
	if refusal != nil {
		return nil, errorInRender(refusal)
	}

	var objects []manifest.Object
	for d, refusal := range manifest.Read(file.Stream()) {
		if refusal != nil {
			return nil, errorInRender(refusal)
		}
		objects = slices.AppendSeq(objects, d.Objects())
	}

	return slices.DeleteFunc(objects, isTest), nil
}

// errorInRender does not wrap e, since callers take a position in an error to be in their own file.
func errorInRender(e *source.Located) error {
	return fmt.Errorf("line %d of the rendered chart: %s", e.Line, e.Message())
}

// isTest reports whether only "helm test" creates an object. Such a hook is
// called test, or in older charts test-success or test-failure.
func isTest(o manifest.Object) bool {
	hooks := o.Root.TextAt("metadata", "annotations", "helm.sh/hook")
	for hook := range strings.SplitSeq(hooks, ",") {
		if !strings.HasPrefix(strings.TrimSpace(hook), "test") {
			return false
		}
	}

	return true
}
