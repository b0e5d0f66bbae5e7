// Package check is the linter: a strict API server's verdict on the placements
// and taints in manifests, and warnings about what is probably not meant.
package check

import (
	"cmp"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/pool"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// File notes the faults of every object in a file that the pass takes in.
func File(pass *workload.Pass, file source.File, f toleration.Features) {
	for d := range pass.Documents(file.Stream()) {
		for o := range d.Objects() {
			if d.IsEncrypted() {
				passOverEncrypted(pass, o)
				continue
			}
			c := checker{Object: o, features: f, catalog: pass.Catalog, text: paste.Text{Source: d.Text}}
			c.check(pass)
			if action := c.templateAction(); action != nil && pass.Origin >= workload.FoundFile {
				pass.Fail(d, o.ID, &source.Error{At: action.Start, Err: source.Tagged(tree.ErrTemplate, "this is a template; render it first")})
				return
			}
			slices.SortStableFunc(c.Faults, func(a, b manifest.Fault) int { return cmp.Compare(a.Node.Start, b.Node.Start) })
			// Sites that share the start of a path each meet the faults on it.
			pass.Note(o.ID, slices.CompactFunc(c.Faults, func(a, b manifest.Fault) bool {
				return a.Node.Start == b.Node.Start && a.Field == b.Field && a.Message == b.Message
			})...)
		}
	}
}

// passOverEncrypted says nothing of a Secret, which is most of what SOPS is used for.
func passOverEncrypted(pass *workload.Pass, o manifest.Object) {
	var why manifest.Faults
	if _, places := pass.Places(o, new(manifest.Faults)); len(places) > 0 {
		why.Warn(o.Root, nil, finding.Encrypted, "SOPS has encrypted it, so it is not checked; check the decrypted text")
	}
	pass.PassOver(o.ID, why...)
}

// checker checks one object.
type checker struct {
	codec.Decoder
	manifest.Object
	features toleration.Features
	catalog  *site.Catalog
	text     paste.Text // that the object was read from
}

func (c *checker) check(pass *workload.Pass) {
	kind, places := pass.Places(c.Object, &c.Faults)
	if !pass.TakesIn(c.Object) {
		return
	}
	switch {
	case len(places) > 0 || !pass.LeavesToCatalog(c.Object):
	case c.Is("", "Node"):
		c.checkTaints()
	case c.Is("", "Namespace"):
		c.NamespaceDefaults(c.Root, c.features)
	case c.Kind == "RuntimeClass" && (c.APIVersion == "" || c.Is("node.k8s.io", c.Kind)):
		// Admission adds what it holds to each new pod.
		kind = site.Kind{Builtin: true, Sites: []site.Site{site.RuntimeClassScheduling()}}
		places = site.Locate(c.Root, kind, kind.Sites, &c.Faults)
	case pool.KindOf(c.ID) != nil:
		pool.KindOf(c.ID).Read(&c.Decoder, c.Object)
		return
	case len(kind.Sites) == 0:
		c.Faults = append(c.Faults, workload.UnknownKind(c.Object, pass.Catalog)...)
	}
	for i := range places {
		c.checkPlace(&places[i])
	}
	if pass.LeavesToCatalog(c.Object) {
		c.checkMisplaced(kind, places)
		c.checkLoose(kind, places)
	}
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
	misread := slices.ContainsFunc(c.Faults[before:], func(f manifest.Fault) bool { return !f.Warning || f.Code == finding.Variable })
	c.Validate(at, p, c.features)
	// What a misread placement seems to mean is not worth a warning.
	if !misread {
		c.warn(at, p)
	}
}

// templateAction returns a faulty value that is a template's action in quotes, or nil.
func (c *checker) templateAction() *tree.Node {
	for _, f := range c.Faults {
		if strings.Contains(f.Node.Text, "{{") && strings.Contains(f.Node.Text, "}}") {
			return f.Node
		}
	}
	return nil
}
