package deploy

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
)

// candidate is something in a walk that is a root, unless another root uses it.
type candidate struct {
	id     string // a real path; see kustomizationID and chartID
	source string
	build  func(*node) error
	// claims are the paths that it seems to use. They only put the builds in an order that wastes few.
	claims    []string
	isStarted bool
}

func (c *candidate) isClaimed(claimants map[string][]*candidate) bool {
	for path := range upwards(c.id) {
		if slices.ContainsFunc(claimants[path], func(other *candidate) bool { return other != c }) {
			return true
		}
	}

	return false
}

// kustomizationID stands for the kustomization in a folder, whichever name its file has.
func kustomizationID(folder string) string {
	return filepath.Join(walk.RealPath(folder), "kustomization.yaml")
}

// survey makes a candidate of everything in the walk.
func (b *builder) survey() []*candidate {
	deployed := b.layout.readReleases(b.Listing.Files)

	var candidates []*candidate
	seen := map[string]bool{}
	for _, f := range b.Listing.Files {
		c := b.candidateFor(f)
		if seen[c.id] {
			continue
		}
		seen[c.id] = true

		for _, path := range append(slices.Clone(c.claims), c.id) {
			c.claims = append(c.claims, deployed[path]...)
		}
		candidates = append(candidates, c)
	}

	for _, skipped := range b.Listing.Skipped {
		if err := b.whyUnread(skipped); err != nil {
			report := func(*node) error { return err }
			candidates = append(
				candidates,
				&candidate{id: walk.RealPath(skipped.Path), source: skipped.Path, build: report},
			)
		}
	}

	return candidates
}

// whyUnread returns nil for a skipped path that nobody expects to be read, or that is read by another name.
func (b *builder) whyUnread(skipped walk.Skip) error {
	switch {
	case skipped.Reason == walk.Special:
		return errNotRegular
	case skipped.Reason == walk.Linked && !b.layout.given.has(walk.RealPath(skipped.Path)):
		return errors.New("it is a link to a folder, and is not followed; give it as a path of its own")
	default:
		return nil
	}
}

func (b *builder) candidateFor(f walk.File) *candidate {
	folder, name := filepath.Dir(f.Path), filepath.Base(f.Path)
	c := &candidate{id: walk.RealPath(f.Path), source: f.Path}

	switch {
	case walk.IsKustomization(f.Path):
		c.id, c.source = kustomizationID(folder), folder
		c.claims = b.inspectFolder(folder).uses
		c.build = func(n *node) error { return b.buildKustomization(n, folder) }
	case name == "Chart.yaml":
		c.id, c.source = chartID(folder), folder
		c.claims = b.charts.uses(folder)
		c.build = func(n *node) error { return b.buildChart(n, folder) }
	case strings.HasSuffix(name, ".tgz"):
		c.build = func(n *node) error { return b.buildChart(n, f.Path) }
	case isValuesName(name) && chart.IsChart(folder):
		c.build = func(n *node) error { return b.buildChartWith(n, folder, f.Path) }
	default:
		c.build = func(n *node) error { return b.buildFile(n, f) }
	}

	return c
}

// isValuesName reports whether a file beside a Chart.yaml has a name such as values-prod.yaml.
func isValuesName(name string) bool {
	return strings.Contains(name, "values") && !strings.HasSuffix(name, ".json")
}

// buildFile takes a file as "kubectl apply" does.
func (b *builder) buildFile(n *node, f walk.File) error {
	text := b.Stdin
	if f.Path != walk.Stdin {
		var err error
		if text, err = readFile(f.Path); err != nil {
			return withoutPath(err)
		}
	}

	docs, err := parse(text)
	if err != nil {
		return whyUnparsed(f, text, err)
	}

	if slices.ContainsFunc(docs, isHelmfile) {
		return errHelmfile
	}

	objects, err := docs.objects()
	n.emit(f.Path, objects)

	return err
}

var errHelmfile = errors.New(`it is a helmfile, which is not run; verify what "helmfile template" prints`)

func isHelmfile(doc *unstructured.Unstructured) bool {
	releases, _ := doc.Object["releases"].([]any)
	hasChart := slices.ContainsFunc(releases, func(item any) bool {
		release, _ := item.(map[string]any)
		return release["chart"] != nil || release["inherit"] != nil
	})

	return doc.GetKind() == "" && (hasChart || doc.Object["helmfiles"] != nil)
}

// whyUnparsed returns nil for a file that cannot be a manifest. Repositories are full of
// other tools' templates, and of JSON with comments.
func whyUnparsed(f walk.File, text []byte, err error) error {
	isTemplate := errors.Is(err, patch.ErrTemplate)
	isForOthers := isTemplate || strings.HasSuffix(f.Path, ".json")

	switch {
	case strings.Contains(filepath.Base(f.Path), "helmfile"):
		return errHelmfile
	case isForOthers && f.Origin != patch.NamedFile && !Mentions(text, "kind"):
		return nil
	case isTemplate:
		return errors.New("it is a template that belongs to no chart; render it, and verify the output")
	default:
		return err
	}
}

// HoldsManifests reports whether a path that a walk has left out is, or has, something that could be deployed.
func HoldsManifests(path string) bool {
	listing, err := walk.Expand([]string{path}, nil)
	if err != nil {
		return !errors.Is(err, walk.ErrNoManifests)
	}

	return slices.ContainsFunc(listing.Files, func(f walk.File) bool {
		text, err := readFile(f.Path)
		return err != nil || walk.IsKustomization(f.Path) || Mentions(text, "apiVersion")
	})
}
