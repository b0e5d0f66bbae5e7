package deploy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// What "helm template" uses if it is not told.
const (
	defaultReleaseName = "release-name"
	defaultNamespace   = "default"
)

// chartID stands for the chart in a folder.
func chartID(folder string) string {
	return filepath.Join(walk.RealPath(folder), "Chart.yaml")
}

// filesOfChart returns what a render accounts for. Other manifests in the chart's folder are candidates of their own.
func filesOfChart(path string) []string {
	path = walk.RealPath(path)
	if walk.IsRegular(path) {
		return []string{path}
	}

	paths := []string{chartID(path)}
	for _, name := range []string{"values.yaml", "values.schema.json", "templates", "crds", "charts", "files", "ci"} {
		paths = append(paths, walk.RealPath(filepath.Join(path, name)))
	}

	return paths
}

// chartRunner renders charts with their dependencies. It is safe for concurrent use.
type chartRunner struct {
	catalog  *chart.Catalog
	renderer chart.Renderer
	helm     func(chart.Request) ([]byte, error)

	mu       sync.Mutex
	opened   map[string]func() (openChart, error)
	removals []func()
}

// openChart is a chart that is ready to render.
type openChart struct {
	chart.Chart
	path string // where it is with its dependencies
	uses []string
}

func newChartRunner(catalog *chart.Catalog, helm func(chart.Request) ([]byte, error)) *chartRunner {
	r := &chartRunner{catalog: catalog, helm: helm, opened: map[string]func() (openChart, error){}}
	if helm == nil {
		r.helm = r.renderer.Render
	}

	return r
}

func (r *chartRunner) removeScratch() {
	for _, remove := range r.removals {
		remove()
	}
}

// uses returns what a render of a chart accounts for, in it and in its dependencies.
func (r *chartRunner) uses(path string) []string {
	uses := filesOfChart(path)
	for _, part := range r.catalog.Parts(path) {
		uses = append(uses, filesOfChart(part)...)
	}

	return uses
}

// open returns a chart that a node uses.
func (r *chartRunner) open(n *node, path string) (openChart, error) {
	c, err := r.openOnce(path)
	n.uses = append(n.uses, c.uses...)

	if c.Conditions.Lookup {
		n.note("the chart "+c.Name, "reads objects from the cluster, and was rendered as if there were none")
	}

	return c, err
}

// openOnce puts each chart together once, so that equal renders of it have the same path.
func (r *chartRunner) openOnce(path string) (openChart, error) {
	path = walk.RealPath(path)

	r.mu.Lock()
	if r.opened[path] == nil {
		r.opened[path] = sync.OnceValues(func() (openChart, error) { return r.complete(path) })
	}
	open := r.opened[path]
	r.mu.Unlock()

	return open()
}

func (r *chartRunner) complete(path string) (openChart, error) {
	c := openChart{uses: r.uses(path)}

	complete, remove, err := r.catalog.Complete(path)
	if err != nil {
		return c, err
	}

	r.mu.Lock()
	r.removals = append(r.removals, remove)
	r.mu.Unlock()

	c.path = complete
	c.Chart, err = r.renderer.Open(complete)

	return c, err
}

// rendering is what a chart renders, by how Helm treats it.
type rendering struct {
	crds, plain, hooks, tests documents
}

func (r *chartRunner) render(c openChart, request chart.Request) (rendering, error) {
	request.Path = c.path
	request.Namespace = cmp.Or(request.Namespace, defaultNamespace)

	out, err := r.helm(request)
	if errors.Is(err, program.ErrMissing) {
		return rendering{}, fmt.Errorf("verify needs helm: %w", program.ErrMissing)
	}
	if err != nil {
		return rendering{}, err
	}

	return sortRendered(out)
}

func sortRendered(out []byte) (rendering, error) {
	var r rendering
	var err error

	end := endOfCRDs(out)
	if r.crds, err = parseOutput("helm", out[:end]); err != nil {
		return rendering{}, err
	}

	docs, err := parseOutput("helm", out[end:])
	for _, doc := range docs {
		events := strings.Split(strings.ToLower(doc.GetAnnotations()["helm.sh/hook"]), ",")
		isOther := func(event string) bool { return !strings.HasPrefix(strings.TrimSpace(event), "test") }

		switch {
		case doc.GetAnnotations()["helm.sh/hook"] == "":
			r.plain = append(r.plain, doc)
		case slices.ContainsFunc(events, isOther):
			r.hooks = append(r.hooks, doc)
		default:
			r.tests = append(r.tests, doc)
		}
	}

	return r, err
}

// endOfCRDs returns where the files of crds folders end in Helm's output, which starts with them.
func endOfCRDs(out []byte) int {
	offset := 0
	for line := range bytes.Lines(out) {
		source, namesSource := bytes.CutPrefix(line, []byte("# Source: "))
		if namesSource && bytes.Contains(source, []byte("/templates/")) {
			return offset
		}
		offset += len(line)
	}

	// Without a template, either all is from there or Helm does not say.
	if bytes.Contains(out, []byte("/crds/")) {
		return len(out)
	}

	return 0
}

// installation is a chart that some tool installs in a cluster.
type installation struct {
	source  string
	chart   openChart
	request chart.Request
	// isUpgraded is whether the tool ever runs an upgrade. Argo CD does not.
	isUpgraded bool
	// finish returns what the tool deploys of a rendering.
	finish func(rendering) (documents, error)
}

// withoutTests is the usual end of an installation.
func withoutTests(r rendering) (documents, error) {
	return slices.Concat(r.crds, r.plain, r.hooks), nil
}

// variant is one of the ways in which a cluster may have a chart rendered.
type variant struct {
	condition string
	request   chart.Request
}

// install renders a chart, and again for each thing that its templates ask about.
func (b *builder) install(n *node, i installation) error {
	base := variant{request: i.request}
	baseErr := b.installVariant(n, i, base)
	if errors.Is(baseErr, program.ErrTimeLimit) {
		return baseErr
	}

	if apis := i.chart.Conditions.APIVersions; len(apis) > 0 && len(i.request.APIVersions) == 0 {
		withAPIs := variant{condition: "if the cluster has the APIs that the chart asks about", request: i.request}
		withAPIs.request.APIVersions = apis

		err := b.installVariant(n, i, withAPIs)
		switch {
		case baseErr == nil && err != nil:
			n.report(fmt.Errorf("%s: %w", withAPIs.condition, err))
		case baseErr != nil && err == nil:
			// The chart insists on an API, so a cluster that runs it has that.
			base, baseErr = withAPIs, nil
		}
	}
	if baseErr != nil || !i.isUpgraded || !i.chart.Conditions.Upgrade {
		return baseErr
	}

	upgrade := variant{condition: "on an upgrade", request: base.request}
	upgrade.request.Upgrade = true
	if err := b.installVariant(n, i, upgrade); err != nil {
		return fmt.Errorf("%s: %w", upgrade.condition, err)
	}

	return nil
}

func (b *builder) installVariant(n *node, i installation, v variant) error {
	r, err := b.charts.render(i.chart, v.request)
	if err != nil {
		return err
	}

	docs, err := i.finish(r)
	if err != nil {
		return err
	}
	docs.defaultNamespace(v.request.Namespace)

	objects, err := docs.objects()
	if err != nil {
		return err
	}

	// Most objects are the same in every variant.
	known := map[string]bool{}
	for _, output := range n.outputs {
		for _, o := range output.Objects {
			known[string(o.JSON)] = true
		}
	}

	n.emit(i.source, slices.DeleteFunc(objects, func(o Object) bool { return known[string(o.JSON)] }))
	n.outputs[len(n.outputs)-1].Condition = v.condition

	return nil
}

// buildChart builds a chart of the repository as "helm install" does.
func (b *builder) buildChart(n *node, path string) error {
	c, err := b.charts.open(n, path)
	if err != nil {
		return err
	}

	return b.installByHand(n, c, nil)
}

// buildChartWith builds a chart with a file of values that no release names, since somebody may pass it to Helm.
// That does not account for the chart, which is built without the file too.
func (b *builder) buildChartWith(n *node, folder, valuesFile string) error {
	if _, err := b.readValues(valuesFile); err != nil {
		return err
	}

	c, err := b.charts.openOnce(folder)
	if err != nil {
		return err
	}

	return b.installByHand(n, c, []string{valuesFile})
}

func (b *builder) installByHand(n *node, c openChart, valueFiles []string) error {
	if c.IsLibrary {
		return nil
	}

	return b.install(n, installation{
		source:     n.origin.Source,
		chart:      c,
		request:    chart.Request{Name: defaultReleaseName, ValueFiles: valueFiles, IncludeCRDs: true},
		isUpgraded: true,
		finish:     withoutTests,
	})
}
