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

// render returns the objects that the chart makes of some values in an install. If
// withUpgrade is set, the workloads that only an upgrade makes follow them.
func (s *search) render(values *tree.Node, withUpgrade bool) ([]manifest.Object, error) {
	install, err := s.renderOnce(values, false)
	if err != nil {
		return nil, err
	}
	if !withUpgrade {
		return install, nil
	}

	upgrade, err := s.renderOnce(values, true)
	if err != nil {
		// Some charts refuse an upgrade without the passwords of the live release.
		return install, nil
	}

	extra := onlyIn(filter(upgrade, s.isWorkload), install)
	if len(extra) > 0 {
		s.upgradeDiffers = true
	}

	return append(install, extra...), nil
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
