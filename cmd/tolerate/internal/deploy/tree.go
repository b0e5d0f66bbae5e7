package deploy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"iter"
	"path/filepath"
	"slices"

	"tolerate.example/tolerate/cmd/tolerate/internal/program"
)

// node is one build: of a candidate, or of a release that another node has built.
type node struct {
	origin Origin
	tree   *tree
	parent *node
	depth  int
	build  func() error

	findings
	isWaiting bool
	// claim is the folder that a waiting node is going to build.
	claim string
	// isGenerator is set for an ApplicationSet, whose Applications have no files.
	isGenerator bool
	// children may be shared with other nodes of the tree, and may lead back to this one.
	children []*node
}

// findings are what one attempt at a build has come to.
type findings struct {
	outputs  []Output
	uses     []string // real paths; a folder stands for all that is below it
	problems []error
	notes    []Note
	assumed  []assumption
}

func (n *node) run() {
	n.findings = findings{}

	err := n.build()
	n.isWaiting = errors.Is(err, errNotYet)
	if n.isWaiting {
		n.findings = findings{}
		return
	}

	n.report(err)
}

// report takes a problem, if err is one. The build may go on, so that all is judged that can be.
func (n *node) report(err error) {
	switch joined := err.(type) { //nolint:errorlint // only the outermost error is taken apart
	case nil:
	case interface{ Unwrap() []error }:
		for _, one := range joined.Unwrap() {
			n.report(one)
		}
	default:
		n.problems = append(n.problems, err)
	}
}

func (n *node) note(subject, text string) {
	n.notes = append(n.notes, Note{Subject: subject, Text: text})
}

// emit takes the objects of a build.
func (n *node) emit(source string, objects []Object) {
	n.outputs = append(n.outputs, Output{Origin: Origin{Source: source, Release: n.origin.Release}, Objects: objects})
}

func (n *node) missingProgram() error {
	for _, err := range n.problems {
		if errors.Is(err, program.ErrMissing) {
			return err
		}
	}

	return nil
}

// digest stands for all that a node has built.
func (n *node) digest() []byte {
	hash := sha256.New()
	for _, output := range n.outputs {
		for _, o := range output.Objects {
			hash.Write(o.JSON)
		}
	}

	return hash.Sum(nil)
}

// descendants returns the nodes that a node leads to. It is among them only if it builds itself again.
func (n *node) descendants() []*node {
	var found []*node
	seen := map[*node]bool{}

	for queue := slices.Clone(n.children); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !seen[next] {
			seen[next] = true
			found = append(found, next)
			queue = append(queue, next.children...)
		}
	}

	return found
}

// tree is a candidate's build, and the releases that come of it.
type tree struct {
	candidate *candidate
	nodes     []*node // the candidate's own comes first
	byKey     map[string]*node
	isRoot    bool
	// claimants are the trees with a waiting node that is going to use this one's candidate.
	claimants []*tree
}

// liveNodes returns the nodes whose objects end up deployed. A candidate that holds the
// release which deploys it only starts things off, and that release's build takes its place.
func (t *tree) liveNodes() []*node {
	for _, n := range t.nodes[1:] {
		if !newPathSet(n.uses).has(t.candidate.id) {
			continue
		}

		if descendants := n.descendants(); slices.Contains(descendants, n) {
			return descendants
		}
	}

	return t.nodes
}

// uses returns the paths that go into the tree.
func (t *tree) uses() []string {
	paths := []string{t.candidate.id}
	for _, n := range t.liveNodes() {
		paths = append(paths, n.uses...)
	}

	slices.Sort(paths)

	return slices.Compact(paths)
}

// markRoots picks the trees that no picked tree uses, and returns all that those use.
// A tree uses all that a tree within it does, and more, so the larger ones are asked first.
func (b *builder) markRoots() pathSet {
	uses := map[*tree][]string{}
	for _, t := range b.trees {
		uses[t] = t.uses()
	}

	bySize := slices.Clone(b.trees)
	slices.SortStableFunc(bySize, func(a, b *tree) int { return cmp.Compare(len(uses[b]), len(uses[a])) })

	used := pathSet{}
	for _, t := range bySize {
		t.isRoot = !used.has(t.candidate.id)
		if t.isRoot {
			used.add(uses[t])
		}
	}

	return used
}

// markClaims notes which roots are so only until a waiting node has been built.
func (b *builder) markClaims() {
	claimants := map[string][]*tree{}
	for _, n := range b.pending {
		claimants[n.claim] = append(claimants[n.claim], n.tree)
	}

	for _, t := range b.trees {
		t.claimants = nil
		for path := range upwards(t.candidate.id) {
			t.claimants = append(t.claimants, claimants[path]...)
		}
	}
}

// startCandidates starts the candidates that nothing uses, and reports whether there were any.
// One that another candidate seems to use is left until that one has been built.
func (b *builder) startCandidates() bool {
	used := b.markRoots()

	var unused []*candidate
	claimants := map[string][]*candidate{}
	for _, c := range b.candidates {
		if c.isStarted || used.has(c.id) {
			continue
		}

		unused = append(unused, c)
		for _, path := range c.claims {
			claimants[path] = append(claimants[path], c)
		}
	}
	if len(unused) == 0 {
		return false
	}

	free := slices.DeleteFunc(slices.Clone(unused), func(c *candidate) bool { return c.isClaimed(claimants) })
	if len(free) == 0 {
		// They claim each other, so the one that claims most goes first.
		free = append(free, slices.MaxFunc(unused, func(a, b *candidate) int { return len(a.claims) - len(b.claims) }))
	}

	for _, c := range free {
		b.start(c)
	}

	return true
}

func (b *builder) start(c *candidate) {
	c.isStarted = true

	t := &tree{candidate: c, byKey: map[string]*node{}}
	b.trees = append(b.trees, t)

	n := &node{origin: Origin{Source: c.source}, tree: t}
	n.build = func() error { return c.build(n) }
	b.schedule(n)
}

// pathSet is a set of real paths, in which a folder stands for all that is below it.
type pathSet map[string]bool

func newPathSet(paths []string) pathSet {
	set := pathSet{}
	set.add(paths)

	return set
}

func (s pathSet) add(paths []string) {
	for _, path := range paths {
		s[path] = true
	}
}

func (s pathSet) has(path string) bool {
	for around := range upwards(path) {
		if s[around] {
			return true
		}
	}

	return false
}

// upwards yields a path, and then each folder that it is in.
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(path) && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
	}
}
