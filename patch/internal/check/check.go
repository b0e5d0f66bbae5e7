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
	// A template that the user named is checked as it stands, but one in a folder is skipped.
	skipsTemplates := pass.Origin == workload.FoundFile || pass.Origin == workload.PatchFile

	for d := range pass.Documents(file.Stream()) {
		for o := range d.Objects() {
			if d.IsEncrypted() {
				passOverEncrypted(pass, o)

				continue
			}

			c := checker{Object: o, features: f, catalog: pass.Catalog, text: paste.Text{Source: d.Text}}
			c.checkObject(&pass.Picker)

			if action := c.templateAction(); action != nil && skipsTemplates {
				err := source.Tagged(tree.ErrTemplate, "this is a template; render it first")
				pass.Fail(d, o.ID, &source.Error{At: action.Start, Err: err})

				return
			}

			pass.Note(o.ID, inOrderOfText(c.Faults)...)
			pass.PassOver(o.ID, c.unjudged...)
		}
	}
}

// inOrderOfText sorts faults in place, and drops repeats. Those come of sites that share the start
// of a path, since each meets the faults on it.
func inOrderOfText(faults manifest.Faults) manifest.Faults {
	slices.SortStableFunc(faults, func(a, b manifest.Fault) int { return cmp.Compare(a.Node.Start, b.Node.Start) })

	return slices.CompactFunc(faults, func(a, b manifest.Fault) bool {
		return a.Node.Start == b.Node.Start && a.Field == b.Field && a.Message == b.Message
	})
}

// passOverEncrypted names an encrypted workload. It says nothing of a Secret, which is most of
// what SOPS is used for.
func passOverEncrypted(pass *workload.Pass, o manifest.Object) {
	// These faults are not read, since SOPS turns every value into a string.
	var faults manifest.Faults

	if _, places := pass.Places(o, &faults); len(places) > 0 {
		var why manifest.Faults
		why.Warn(o.Root, nil, finding.Encrypted,
			"SOPS has encrypted it, so it is not checked; check the decrypted text")
		pass.PassOver(o.ID, why...)
	}
}

// checker checks one object, or one string in it. Its decoder collects the faults.
type checker struct {
	codec.Decoder
	manifest.Object

	features toleration.Features
	catalog  *site.Catalog
	text     paste.Text // that the nodes were read from

	unjudged manifest.Faults // says what was passed over
}

func (c *checker) checkObject(picker *workload.Picker) {
	kind, places := picker.Places(c.Object, &c.Faults)
	if !picker.TakesIn(c.Object) {
		return
	}

	c.checkPlaces(places)

	// A target with a path asks about that path alone.
	if !picker.LeavesToCatalog(c.Object) {
		return
	}

	// These kinds are checked as what they are, even if a CRD or a path has given them a site too.
	switch {
	case c.Is("", "Node"):
		c.checkNodeTaints()
	case c.Is("", "Namespace"):
		c.NamespaceDefaults(c.Root, c.features)
		c.checkLoose(kind, places)
	case c.Is("node.k8s.io", "RuntimeClass"), c.Kind == "RuntimeClass" && c.APIVersion == "":
		c.checkRuntimeClass()
	case pool.KindOf(c.ID) != nil:
		pool.KindOf(c.ID).Read(&c.Decoder, c.Object)
	case len(kind.Sites) == 0 && len(places) == 0:
		c.Faults = append(c.Faults, workload.UnknownKind(c.Object, c.catalog)...)
		c.checkLoose(kind, nil)
	default:
		c.checkAround(kind, places)
	}
}

// checkAround judges the placement fields of an object that are not at one of its places.
func (c *checker) checkAround(kind site.Kind, places []site.Place) {
	shared := site.Locate(c.Root, kind, kind.Shared, &c.Faults)
	c.checkPlaces(shared)
	c.warnOfSecondSelector(places, shared)

	c.checkMisplaced(kind, places, shared)
	c.Faults = append(c.Faults, workload.StrayPodSpec(c.Object, kind, places, c.Faults)...)
	c.checkLoose(kind, slices.Concat(places, shared))
}

func (c *checker) checkNodeTaints() {
	steps := []string{"spec", "taints"}
	path := manifest.FieldPath(steps)
	n := c.Follow(c.Root, nil, steps)

	c.Invalid(n, path, toleration.ValidateTaints(c.Taints(n, path), path))
}

// checkRuntimeClass judges a RuntimeClass as a workload, since admission adds what it holds to pods.
func (c *checker) checkRuntimeClass() {
	kind := site.Kind{Builtin: true, Sites: []site.Site{site.RuntimeClassScheduling()}}
	places := site.Locate(c.Root, kind, kind.Sites, &c.Faults)

	c.checkPlaces(places)
	c.checkMisplaced(kind, places, nil)
}

func (c *checker) checkPlaces(places []site.Place) {
	for i := range places {
		at := &places[i]

		earlier := len(c.Faults)
		placement := c.Placement(at)
		isMisread := slices.ContainsFunc(c.Faults[earlier:], hidesMeaning)

		c.Validate(at, placement, c.features)

		// What a misread placement seems to mean is not worth a warning.
		if !isMisread {
			c.warnOfPlacement(at, placement)
		}
	}
}

// hidesMeaning reports whether a fault in decoding leaves open what the field means.
func hidesMeaning(f manifest.Fault) bool {
	return !f.Warning || f.Code == finding.Variable
}

// templateAction returns a faulty value that is a template's action in quotes, or nil.
func (c *checker) templateAction() *tree.Node {
	for _, f := range c.Faults {
		if opensAction(f.Node) && strings.Contains(f.Node.Text, "}}") {
			return f.Node
		}
	}

	return nil
}

// opensAction reports whether a scalar has the start of a Go or Jinja template's action.
func opensAction(n *tree.Node) bool {
	return strings.Contains(n.Text, "{{")
}
