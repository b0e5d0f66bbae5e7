// Package check is the linter: a strict API server's verdict on the placements
// and taints in manifests, and warnings about what is probably not meant.
package check

import (
	"cmp"
	"slices"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/site"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/workload"
	"tolerate.example/tolerate/toleration"
)

// File notes the faults of every object in a file that the pass takes in.
func File(pass *workload.Pass, file source.File, f toleration.Features) {
	for d := range pass.Documents(file.Stream()) {
		for o := range d.Objects() {
			c := checker{Object: o, features: f}
			c.check(pass)
			slices.SortStableFunc(c.Faults, func(a, b manifest.Fault) int { return cmp.Compare(a.Node.Start, b.Node.Start) })
			// Sites that share the start of a path each meet the faults on it.
			pass.Note(o.ID, slices.CompactFunc(c.Faults, func(a, b manifest.Fault) bool {
				return a.Node.Start == b.Node.Start && a.Field == b.Field && a.Message == b.Message
			})...)
		}
	}
}

// checker checks one object.
type checker struct {
	codec.Decoder
	manifest.Object
	features toleration.Features
}

func (c *checker) check(pass *workload.Pass) {
	if c.Is("", "Node") {
		c.checkTaints()
		return
	}
	kind, places := pass.Places(c.Object, &c.Faults)
	c.Faults = append(c.Faults, workload.Unplaced(c.Object, kind)...)
	for i := range places {
		c.checkPlace(&places[i])
	}
	c.checkMisplaced(kind, places)
}

func (c *checker) checkTaints() {
	steps := []string{"spec", "taints"}
	n := c.Follow(c.Root, nil, steps)
	path := manifest.FieldPath(steps)
	c.Invalid(n, path, toleration.ValidateTaints(c.Taints(n, path), path))
}

func (c *checker) checkPlace(at *site.Place) {
	before := len(c.Faults)
	p := c.Placement(at)
	misread := slices.ContainsFunc(c.Faults[before:], func(f manifest.Fault) bool { return !f.Warning })
	c.Validate(at, p, c.features)
	// What a misread placement seems to mean is not worth a warning.
	if !misread {
		c.warn(at, p)
	}
}
