package deploy

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// The limits on releases that make releases, which could otherwise go on for ever.
const (
	maxReleaseDepth = 20
	maxReleases     = 20000
)

var (
	errTooDeep = errors.New("releases make further releases more than 20 deep, which is the limit")
	errTooMany = errors.New("there are more than 20,000 releases, which is the limit; verify a part at a time")
)

// Request says what to build.
type Request struct {
	// Paths are as the user gave them, and Listing is what they stand for.
	Paths   []string
	Listing walk.Listing
	// Stdin is the text of the file that is called [walk.Stdin].
	Stdin  []byte
	Charts *chart.Catalog
	// ExcludeKinds are kinds of release that are not followed.
	ExcludeKinds []string
	Programs     Programs
	// Progress is called on the caller's goroutine after each build. It may be nil.
	Progress func(done, total int)
}

// Programs runs the real programs. Tests put functions of their own here; nil means the one on PATH.
type Programs struct {
	// Kustomize builds a folder. With anywhere, a kustomization may read files outside of its own.
	Kustomize func(folder string, anywhere bool) ([]byte, error)
	Helm      func(chart.Request) ([]byte, error)
}

// Origin says where something comes from.
type Origin struct {
	Source  string // a path, as the user would write it
	Release string // such as "HelmRelease shop/db", if it is deployed by one
}

// Output is the objects of one build.
type Output struct {
	Origin
	// Condition says when these objects are deployed, if that is not always.
	Condition string
	Objects   []Object
}

// Gap is something that could not be built, or not as it would be deployed.
type Gap struct {
	Origin
	Err error // says what to give, where something is lacking
}

// Note is an assumption that a build rests on.
type Note struct {
	Subject string
	Text    string // continues a sentence that starts with the subject
}

// Result is what a repository would deploy, as far as that could be built.
type Result struct {
	Outputs []Output
	Gaps    []Gap
	Notes   []Note
}

// Build builds the roots of a walk and their releases, side by side.
// It fails only if a program that is needed is missing.
func Build(request Request) (Result, error) {
	if _, err := program.TimeLimit(); err != nil {
		return Result{}, err
	}

	b := newBuilder(request)
	defer b.charts.removeScratch()

	b.candidates = b.survey()
	if err := b.buildAll(); err != nil {
		return Result{}, err
	}

	return b.result(), nil
}

// builder is the state of one Build. Its fields change only between rounds, so the builds of a round share them.
type builder struct {
	Request
	layout *layout
	charts *chartRunner

	candidates []*candidate
	trees      []*tree
	pending    []*node
	index      index
	reach      reach

	nodes, done int
}

func newBuilder(request Request) *builder {
	if request.Charts == nil {
		request.Charts = &chart.Catalog{}
	}
	if request.Programs.Kustomize == nil {
		request.Programs.Kustomize = runKustomize
	}
	if request.Progress == nil {
		request.Progress = func(int, int) {}
	}

	return &builder{
		Request: request,
		layout:  newLayout(request.Paths, request.Listing),
		charts:  newChartRunner(request.Charts, request.Programs.Helm),
		index:   index{},
	}
}

// buildAll works in rounds. A release may refer to an object that a later round builds, so it
// looks further afield, and at last does without, only when there is nothing else to do.
func (b *builder) buildAll() error {
	for {
		finished, err := b.runRound()
		switch {
		case err != nil:
			return err
		case finished > 0:
			b.reach = ownTree
		case b.startCandidates():
			b.reach = ownTree
		case len(b.pending) == 0:
			return nil
		default:
			b.markRoots()
			b.markClaims()
			b.reach++
		}
	}
}

// runRound builds the pending nodes, but for those that must wait, and returns how many it has finished.
func (b *builder) runRound() (int, error) {
	round := b.pending
	b.pending = nil

	program.Each(round, (*node).run, func(n *node) {
		if !n.isWaiting {
			b.done++
			b.Progress(b.done, b.nodes)
		}
	})

	finished := 0
	for _, n := range round {
		if err := n.missingProgram(); err != nil {
			return 0, err
		}
		if n.isWaiting {
			b.pending = append(b.pending, n)
			continue
		}

		finished++
		b.index.add(n)
		b.followReleases(n)
	}

	return finished, nil
}

// followReleases gives a node a child for each release that it has built.
func (b *builder) followReleases(parent *node) {
	digest := sync.OnceValue(parent.digest)

	for _, output := range parent.outputs {
		for i := range output.Objects {
			o := &output.Objects[i]

			build := b.builderOf(*o)
			if build == nil {
				continue
			}
			o.IsRelease = true
			if containsFold(b.ExcludeKinds, o.Kind) {
				continue
			}

			// A release that builds itself again, as Flux's first one does, ends here.
			key := fmt.Sprintf("%x %s", digest(), o.JSON)
			if parent.tree.byKey[key] == nil {
				origin := Origin{Source: b.layout.sourceOf(*o, output.Source), Release: o.String()}
				parent.tree.byKey[key] = b.addRelease(parent, origin, *o, build)
			}
			parent.children = append(parent.children, parent.tree.byKey[key])
		}
	}
}

func (b *builder) addRelease(parent *node, origin Origin, release Object, build buildRelease) *node {
	n := &node{origin: origin, tree: parent.tree, parent: parent, depth: parent.depth + 1}

	var refusal error
	switch {
	case n.depth > maxReleaseDepth:
		refusal = errTooDeep
	case b.nodes-len(b.trees) >= maxReleases:
		refusal = errTooMany
	case release.IsEncrypted:
		refusal = errEncrypted
	}

	n.build = func() error {
		if refusal != nil {
			return refusal
		}

		n.report(release.unknownVariablesError())

		return build(n, release)
	}
	b.schedule(n)

	return n
}

func (b *builder) schedule(n *node) {
	b.nodes++
	b.pending = append(b.pending, n)
	n.tree.nodes = append(n.tree.nodes, n)
}

// buildRelease fills a node with what a release deploys.
type buildRelease func(n *node, release Object) error

// builderOf returns nil for an object that is no release, or none that can be built here.
func (b *builder) builderOf(o Object) buildRelease {
	switch o.Group() + "/" + o.Kind {
	case "kustomize.toolkit.fluxcd.io/Kustomization":
		return b.buildFluxKustomization
	case "helm.toolkit.fluxcd.io/HelmRelease":
		return b.buildHelmRelease
	case "argoproj.io/Application":
		return b.buildApplication
	case "argoproj.io/ApplicationSet":
		return b.buildApplicationSet
	default:
		return nil
	}
}

// result collects what the roots and their releases have built.
func (b *builder) result() Result {
	b.markRoots()

	var result Result
	var assumed []assumption
	for _, t := range b.trees {
		if !t.isRoot {
			continue
		}

		for _, n := range t.liveNodes() {
			result.Outputs = append(result.Outputs, n.outputs...)
			result.Notes = append(result.Notes, n.notes...)
			assumed = append(assumed, n.assumed...)

			for _, err := range n.problems {
				result.Gaps = append(result.Gaps, Gap{Origin: n.origin, Err: err})
			}
		}
	}

	result.Gaps = slices.Concat(result.Gaps, conflictsAmong(assumed))

	return result
}
