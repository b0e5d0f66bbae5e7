package helm

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/helm/internal/chart"
)

// Defaults are the default values of a chart and of its subcharts.
type Defaults struct {
	Values []byte // the text of values.yaml

	// Subcharts holds each subchart's defaults under its alias, or under its name if it has no alias.
	Subcharts map[string]Defaults
}

// merged returns the values of a chart on top of those of its subcharts. depth is how
// many charts it is inside of; the limit also ends a chart that contains itself.
func (d Defaults) merged(depth int) (*tree.Node, error) {
	if depth > tree.MaxDepth {
		return nil, tree.TooDeep(0).Err
	}

	own, err := chart.Parse(d.Values)
	if err != nil {
		// The position is not in the file that is being edited, so the ParseError is not wrapped.
		return nil, errors.New("the chart's values.yaml: " + err.Error())
	}

	subcharts := tree.NewMap()
	for _, name := range slices.Sorted(maps.Keys(d.Subcharts)) {
		values, err := d.Subcharts[name].merged(depth + 1)
		if err != nil {
			return nil, fmt.Errorf("subchart %s: %w", name, err)
		}

		subcharts.Add(name, values)
	}

	return chart.Merge(subcharts, own), nil
}

// subchartPaths returns the path to the values of each subchart. Those of d itself are at path.
func (d Defaults) subchartPaths(path []string) [][]string {
	var paths [][]string
	for _, name := range slices.Sorted(maps.Keys(d.Subcharts)) {
		inner := append(slices.Clip(path), name)
		paths = append(paths, inner)
		paths = append(paths, d.Subcharts[name].subchartPaths(inner)...)
	}

	return paths
}
