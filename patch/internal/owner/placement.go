package owner

import (
	"maps"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
)

// Request is what an owner wants of an object's placements.
type Request struct {
	Owner string
	Want  codec.Placement
	// Sites are where the workload's places were looked for.
	Sites []site.Site
	// KeepAnnotations leaves the map in place when its last key goes, so that a
	// patch names that key alone.
	KeepAnnotations bool
}

// Revise returns the revision in which the owner has its want at each of the
// workload's places, and the records say so.
func (q Request) Revise(w workload.Workload) (workload.Revision, error) {
	annotations := map[string]string{}
	for key, value := range w.Root.At("metadata", "annotations").Pairs() {
		annotations[key.Name()] = value.TextAt()
	}
	records, err := readRecords(annotations, q.Owner, placementSuffix)
	if err != nil {
		return workload.Revision{}, err
	}
	t := turn{Request: q, root: w.Root, records: records, names: itemNames{}, outlines: map[string]outline{}, visited: map[string]bool{}}
	t.index()
	rev, fault := w.ReviseEach(t.changeAt)
	if fault != nil {
		return rev, fault.Err
	}
	t.forgetVanished()
	changes, err := changedRecords(annotations, records, placementSuffix)
	if err != nil {
		return rev, err
	}
	t.keepOutlines(&rev)
	rev.Edits = append(rev.Edits, q.annotationEdits(changes)...)
	rev.Next = site.Revise(w.Root, rev.Edits)
	return rev, nil
}

// turn is one owner's turn at one object.
type turn struct {
	Request
	root     *tree.Node
	records  []*record            // the owner's own first
	holdings map[string][]holding // by the key of their path
	names    itemNames
	outlines map[string]outline // by the key of their place
	vacated  []*site.Place
	visited  map[string]bool
}

func (t *turn) index() {
	t.holdings = map[string][]holding{}
	for _, r := range t.records {
		for _, s := range r.Sites {
			t.holdings[keyOf(s.Path)] = append(t.holdings[keyOf(s.Path)], holding{r.owner, s})
		}
	}
}

func (t *turn) changeAt(r *workload.Reading, inherited []site.Field) workload.Change {
	path := t.names.pathOf(t.root, r.Steps)
	t.visited[keyOf(path)] = true
	all := t.holdings[keyOf(path)]
	wasHeld := len(all) > 0
	was := outlineOf(t.root, &r.Place, inherited)
	if wasHeld {
		was = all[0].Was
	}
	t.outlines[keyOf(r.Steps)] = was
	if !wasHeld || all[0].owner != t.Owner {
		mine := &siteRecord{Path: path, Was: was}
		t.records[0].Sites = append(t.records[0].Sites, mine)
		all = slices.Insert(all, 0, holding{t.Owner, mine})
	}
	want := t.Want
	for _, f := range inherited {
		want.Take(f, codec.Placement{}) // the outer place has the claim
	}
	return func(p *codec.Placement) error {
		err := settleSite(p, want, all)
		if wasHeld && !slices.ContainsFunc(all, func(h holding) bool { return !h.isEmpty() }) {
			t.vacated = append(t.vacated, &r.Place)
		}
		return err
	}
}

// forgetVanished drops the owner's claims at places that were looked for and are gone.
func (t *turn) forgetVanished() {
	mine := t.records[0]
	mine.Sites = slices.DeleteFunc(mine.Sites, func(s *siteRecord) bool {
		return !t.visited[keyOf(s.Path)] && slices.ContainsFunc(t.Sites, func(sought site.Site) bool {
			return slices.EqualFunc(sought.Path.Names(), s.Path, func(a, b string) bool { return a == b || a == site.Wildcard })
		})
	})
}

// keepOutlines makes deletions stop at what was there before the owners, and
// restores the places that the last owner has left.
func (t *turn) keepOutlines(rev *workload.Revision) {
	for i, e := range rev.Edits {
		rev.Edits[i].Keep = e.Site - t.outlines[keyOf(e.Path[:e.Site])].Created
	}
	if len(t.vacated) == 0 {
		return
	}
	next := site.Revise(t.root, rev.Edits)
	for _, at := range t.vacated {
		rev.Edits = append(rev.Edits, t.outlines[keyOf(at.Steps)].restore(next, at)...)
	}
}

func (q Request) annotationEdits(changes map[string]string) (edits []site.Edit) {
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		e := site.Edit{Path: []string{"metadata", "annotations", key}, Value: shape.Optional(changes[key], tree.String), Site: 1, Keep: 1}
		if q.KeepAnnotations {
			e.Keep = 2
		}
		edits = append(edits, e)
	}
	return edits
}
