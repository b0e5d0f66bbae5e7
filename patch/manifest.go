package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/toleration"
)

// Workload is one place in a manifest that holds a placement.
type Workload struct {
	Target    Target    `json:"target"` // the object, with the path of the place
	Placement Placement `json:"placement"`
	Line      int       `json:"line"` // of the key that leads to the place, from 1
}

// manifest is one object in a stream.
type manifest struct {
	root *tree.Node
	id   Target
}

func manifestOf(m tree.Manifest) manifest {
	// The clones let go of the stream's text, and of its size, in what is returned.
	return manifest{m.Root, Target{
		APIVersion: strings.Clone(m.APIVersion), Kind: strings.Clone(m.Kind),
		Namespace: strings.Clone(m.Root.TextAt("metadata", "namespace")), Name: strings.Clone(m.Root.TextAt("metadata", "name")),
	}}
}

// stream is decoded manifests.
type stream struct{ source.File }

func openStream(src []byte) (stream, error) {
	f, refusal := source.DecodeManifest(src)
	if refusal != nil {
		return stream{}, (*toleration.ParseError)(refusal)
	}
	return stream{f}, nil
}

func (s stream) each(visit func(d *tree.Document) *source.Error) error {
	for d, fault := range tree.Documents(s.Text) {
		if fault == nil {
			fault = visit(d)
		}
		if fault != nil {
			return located(s.File, fault)
		}
	}
	return nil
}

func (m manifest) blame(e *source.Error) *source.Error {
	if m.id.Kind != "" {
		e.Err = fmt.Errorf("%s: %w", m.id, e.Err)
	}
	return e
}

// eachPicked visits each object in src, with the placements that the targets pick.
func eachPicked(src []byte, ts []Target, visit func(doc manifest, readings []reading)) (stream, error) {
	ms, err := newMatchers(ts)
	if err != nil {
		return stream{}, err
	}
	s, err := openStream(src)
	if err != nil {
		return s, err
	}
	err = s.each(func(d *tree.Document) *source.Error {
		for m := range d.Manifests() {
			doc := manifestOf(m)
			readings, fault := ms.read(doc)
			if fault != nil {
				return doc.blame(fault)
			}
			visit(doc, readings)
		}
		return nil
	})
	return s, cmp.Or(err, ms.unmatched())
}

// Find returns the placements in YAML or JSON manifests, empty ones included,
// in order. With no targets it takes every workload of a known kind. A target
// that matches none is an [ErrNoMatch].
func Find(src []byte, ts ...Target) ([]Workload, error) {
	var found []Workload
	var offsets []int
	s, err := eachPicked(src, ts, func(doc manifest, readings []reading) {
		for _, r := range readings {
			doc.id.Path = slices.Clone(r.Path)
			found = append(found, Workload{Target: doc.id, Placement: r.Placement})
			offsets = append(offsets, r.near.Start)
		}
	})
	if err != nil {
		return nil, err
	}
	for i, at := range s.Positions(offsets) {
		found[i].Line = at.Line
	}
	return found, nil
}

// EditYAML applies a change to the workloads in YAML or JSON manifests, and
// returns the objects that changed. Targets work as for [Find]. With none,
// objects of unknown kinds pass through; [Check] names those that seem to hold a
// pod spec.
//
// It keeps every other byte: comments, quoting, indentation, line ends and the
// encoding. It parses its own result, and refuses unless that is exactly the
// intended object, as when an anchor would carry the edit elsewhere.
func EditYAML(src []byte, c Change, ts ...Target) (out []byte, changed []Target, err error) {
	ms, err := newMatchers(ts)
	if err != nil {
		return nil, nil, err
	}
	s, err := openStream(src)
	if err != nil {
		return nil, nil, err
	}
	var b bytes.Buffer
	b.Grow(len(s.Text) + len(s.Text)/2)
	copied := 0
	err = s.each(func(d *tree.Document) *source.Error {
		next := d.Root
		for m := range d.Manifests() {
			doc := manifestOf(m)
			readings, fault := ms.read(doc)
			if fault != nil {
				return doc.blame(fault)
			}
			revised, _, fault := revise(m.Root, readings, c)
			if fault != nil {
				return doc.blame(fault)
			}
			if revised != m.Root {
				next = next.With(m.Path, revised)
				changed = append(changed, doc.id)
			}
		}
		if next == d.Root {
			return nil
		}
		text, fault := d.Rewrite(next)
		b.WriteString(s.Text[copied:d.Start])
		b.WriteString(text)
		copied = d.End
		return fault
	})
	err = cmp.Or(err, ms.unmatched())
	if err != nil {
		return nil, nil, err
	}
	b.WriteString(s.Text[copied:])
	return s.Encode(b.Bytes()), changed, nil
}
