package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// renderAsGiven returns the objects that the chart makes of the user's values in an
// install, and then the workloads that only an upgrade makes.
func (s *search) renderAsGiven() ([]manifest.Object, error) {
	install, err := s.renderOnce(s.Values, false)
	if err != nil {
		return nil, err
	}

	// Some charts refuse an upgrade without the passwords of the live release, so that is only a warning.
	extra, err := s.renderUpgrade(s.Values, install)
	s.upgradeRefusal = err
	s.upgradeDiffers = len(extra) > 0

	return append(install, extra...), nil
}

// render is renderAsGiven for other values. Most charts make the same workloads in an
// upgrade as in an install. If renderAsGiven has shown that, the install stands for both.
func (s *search) render(values *tree.Node) ([]manifest.Object, error) {
	install, err := s.renderOnce(values, false)
	if err != nil {
		return nil, err
	}
	if !s.upgradeDiffers {
		return install, nil
	}

	extra, err := s.renderUpgrade(values, install)
	if err != nil {
		// The upgrade's own workloads look gone, so these values are never written.
		s.noteObstacle(anyField, fmt.Sprintf("the chart refused some keys in an upgrade (%s)", brief(err)))
	}

	return append(install, extra...), nil
}

// renderUpgrade returns the workloads that an upgrade makes beyond those of an install.
func (s *search) renderUpgrade(values *tree.Node, install []manifest.Object) ([]manifest.Object, error) {
	upgrade, err := s.renderOnce(values, true)
	if err != nil {
		return nil, err
	}

	return onlyIn(filter(upgrade, s.isWorkload), install), nil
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
func (s *search) renderOnce(values *tree.Node, upgrade bool) ([]manifest.Object, error) {
	valuesText := cmp.Or(values, tree.NewMap()).Sorted().JSON()
	text, err := s.Render([]byte(valuesText), upgrade)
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
