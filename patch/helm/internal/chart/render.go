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

// render returns the objects that the chart makes of some values, less its tests.
// Most charts have the same workloads in an upgrade, which the first call finds out.
func (l *Lab) render(values *tree.Node, isFirst bool) ([]manifest.Object, error) {
	objects, err := l.renderAs(values, false)
	if err != nil || !isFirst && !l.upgradeDiffers {
		return objects, err
	}
	// Some charts refuse an upgrade without the passwords of the live release.
	upgraded, _ := l.renderAs(values, true)
	more := l.onlyIn(upgraded, objects)
	l.upgradeDiffers = l.upgradeDiffers || len(more) > 0
	return append(objects, more...), nil
}

// onlyIn returns the workloads of one render that another lacks. A name that is
// random differs too, but keeps its length.
func (l *Lab) onlyIn(these, others []manifest.Object) (only []manifest.Object) {
	these = slices.DeleteFunc(these, func(o manifest.Object) bool {
		_, isWorkload := l.Pass.Catalog.Lookup(o.APIVersion, o.Kind)
		return !isWorkload
	})
	type shape struct {
		kind   string
		length int
	}
	ids := map[manifest.ID]int{}
	for _, o := range others {
		ids[o.ID]++
	}
	for _, o := range these {
		if ids[o.ID]--; ids[o.ID] < 0 {
			only = append(only, o)
		}
	}
	unmatched := map[shape]int{}
	for id, count := range ids {
		unmatched[shape{id.Kind, len(id.Name)}] += max(count, 0)
	}
	return slices.DeleteFunc(only, func(o manifest.Object) bool {
		unmatched[shape{o.Kind, len(o.Name)}]--
		return unmatched[shape{o.Kind, len(o.Name)}] >= 0
	})
}

func (l *Lab) renderAs(values *tree.Node, upgrade bool) (objects []manifest.Object, _ error) {
	text, err := l.Render([]byte(cmp.Or(values, tree.NewMap()).Sorted().JSON()), upgrade)
	if err != nil {
		return nil, err
	}
	file, refusal := source.DecodeManifest(text)
	if refusal != nil {
		return nil, unreadable(refusal)
	}
	for d, refusal := range manifest.Read(file.Stream()) {
		if refusal != nil {
			return nil, unreadable(refusal)
		}
		objects = slices.AppendSeq(objects, d.Objects())
	}
	return slices.DeleteFunc(objects, isTest), nil
}

func unreadable(e *source.Located) error {
	return fmt.Errorf("line %d of the rendered chart: %s", e.Line, e.Message())
}

func isTest(o manifest.Object) bool {
	hooks := strings.Split(o.Root.TextAt("metadata", "annotations", "helm.sh/hook"), ",")
	return !slices.ContainsFunc(hooks, func(hook string) bool { return !strings.HasPrefix(strings.TrimSpace(hook), "test") })
}
