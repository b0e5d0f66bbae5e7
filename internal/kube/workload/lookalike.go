package workload

import (
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// warnOfLookalikeKey warns if a change creates a field beside a key such as "extraTolerations". No
// schema says which keys count in a chart's values or in an unknown kind, and the one that is there
// already is the better guess.
func (c placeChange) warnOfLookalikeKey() {
	if len(c.Known.Sites) > 0 || c.at.Node == nil {
		return
	}

	for _, f := range codec.Fields() {
		if !c.changed(f) || !c.after.Has(f) || c.at.Node.At(c.at.Fields[f][0]) != nil {
			continue
		}

		for key, value := range c.at.Node.Pairs() {
			// A boolean of such a name is a switch, as "addTolerations" is.
			if value.Type() == tree.Boolean || !looksLike(key.Text, f) {
				continue
			}

			path := manifest.FieldPath(c.at.Steps).Child(source.Clip(key.Text))
			c.warnings.Warn(key, path, finding.OtherKey,
				"a new key %q is added beside this one, and may never be read; "+
					"if the chart or the operator reads only this one, move the new entries here", c.at.Fields[f][0])
		}
	}
}

// looksLike reports whether a key is another name for a field, as "node_selector" and
// "extraNodeSelector" are for nodeSelector.
func looksLike(key string, f site.Field) bool {
	name := strings.ToLower(string(f))
	joined := strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(key))

	return strings.HasSuffix(joined, name)
}
