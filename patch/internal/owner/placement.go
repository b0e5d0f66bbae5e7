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

	// Adopt is what the owner wrote before it kept a record. It counts only if the object has none.
	Adopt codec.Placement

	// Sites are where the workload's places were looked for. The owner's claims elsewhere are left alone.
	Sites []site.Site

	// KeepAnnotations leaves the map of annotations in place when its last key goes, so that a patch names that key
	// alone, and cannot delete one that someone else has just added.
	KeepAnnotations bool
}

// Revise returns the revision in which the owner has its want at each of the workload's places, and the records say so.
func (q Request) Revise(w workload.Workload) (workload.Revision, error) {
	annotations := annotationsOf(w.Root)
	records, err := readRecords(annotations, q.Owner, placementSuffix)
	if err != nil {
		return workload.Revision{}, err
	}

	items := follower{kind: w.Known, lists: listings{}}
	ambiguity := items.followItems(w.Root, records)

	r := reviser{
		Request:  q,
		root:     w.Root,
		mine:     records[0],
		holdings: holdingsByPath(records),
		lists:    items.lists,
		visited:  map[string]bool{},
		outlines: map[string]outline{},
	}
	revision, fault := w.ReviseEach(r.changeAt)

	if ambiguity != nil {
		// While every item has the want, it does not matter which is which. The records stay as they are.
		if fault == nil && !revision.Changed() && !q.Want.IsEmpty() {
			return revision, nil
		}
		return revision, ambiguity
	}
	if fault != nil {
		// An object has no text, so the position of the fault means nothing.
		return revision, fault.Err
	}
	if err := q.checkNotStranded(w, revision); err != nil {
		return revision, err
	}
	r.forgetVanished()

	changes, err := changedRecords(annotations, records, placementSuffix)
	if err != nil {
		return revision, err
	}

	// Marks alone are no reason to write, or a record of an earlier release would be rewritten by an idle reconcile.
	switch {
	case revision.Changed() || len(changes) > 0:
		markItems(revision.Next, records)
	case items.hasStaleMarks:
		// Owners whose Go types show different fields would otherwise rewrite each other's marks for ever.
		markItems(revision.Next, records[:1])
	default:
		return revision, nil
	}

	changes, err = changedRecords(annotations, records, placementSuffix)
	if err != nil {
		return revision, err
	}

	r.keepOutlines(&revision)
	revision.Edits = append(revision.Edits, q.annotationEdits(changes)...)
	revision.Next = site.Revise(w.Root, revision.Edits)
	return revision, nil
}

// annotationsOf is manifest.Object.Strings without the copying, since an annotation can be long.
func annotationsOf(root *tree.Node) map[string]string {
	annotations := map[string]string{}
	for key, value := range root.At("metadata", "annotations").Pairs() {
		annotations[key.Name()] = value.TextAt()
	}
	return annotations
}

// annotationEdits returns the edits for the result of changedRecords.
func (q Request) annotationEdits(changes map[string]string) []site.Edit {
	keep := 1 // "metadata"
	if q.KeepAnnotations {
		keep = 2 // and "annotations"
	}

	var edits []site.Edit
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		edits = append(edits, site.Edit{
			Path:  []string{"metadata", "annotations", key},
			Value: shape.Optional(changes[key], tree.String),
			Site:  1,
			Keep:  keep,
		})
	}
	return edits
}

// holdingsByPath groups the records' claims by the key of their path, and keeps the order of the records.
func holdingsByPath(records []*record) map[string][]holding {
	holdings := map[string][]holding{}
	for _, r := range records {
		for _, s := range r.Sites {
			key := keyOf(s.Path)
			holdings[key] = append(holdings[key], holding{owner: r.owner, siteRecord: s})
		}
	}
	return holdings
}

// reviser carries one request through the places of one object.
type reviser struct {
	Request
	root     *tree.Node
	mine     *record
	holdings map[string][]holding // by the key of a record's path; the owner's own comes first, if it has one
	lists    listings

	visited  map[string]bool    // by the key of a record's path
	outlines map[string]outline // by the key of a place's steps
	vacated  []*site.Place      // the places that the last owner has left
}

// changeAt returns the change for one place. leftToOuter is the fields that it inherits from a place that changes too.
func (r *reviser) changeAt(reading *workload.Reading, leftToOuter []site.Field) workload.Change {
	path := r.lists.pathOf(r.root, reading.Steps)
	key := keyOf(path)
	r.visited[key] = true

	all := r.holdings[key]
	wasHeld := len(all) > 0

	// Only the first owner sees the site as the user made it, so the later ones take its outline over.
	var was outline
	if wasHeld {
		was = all[0].Was
	} else {
		was = outlineOf(r.root, &reading.Place, leftToOuter)
	}
	r.outlines[keyOf(reading.Steps)] = was

	if !wasHeld || all[0].owner != r.Owner {
		mine := &siteRecord{Path: path, Was: was}
		r.mine.Sites = append(r.mine.Sites, mine)
		all = slices.Insert(all, 0, holding{owner: r.Owner, siteRecord: mine})
	}

	want := r.Want
	for _, f := range leftToOuter {
		want.Take(f, codec.Placement{}) // the outer place has the claim
	}

	return func(p *codec.Placement) error {
		if r.mine.isNew() {
			// What a place inherits is not in reading.Own, and is not the owner's doing here.
			if err := adoptSite(reading.Own, r.Adopt, all); err != nil {
				return err
			}
		}

		if err := settleSite(p, want, all); err != nil {
			return err
		}
		if wasHeld && !slices.ContainsFunc(all, holding.hasClaims) {
			r.vacated = append(r.vacated, &reading.Place)
		}
		return nil
	}
}

// forgetVanished drops the owner's claims at places that were looked for and are gone.
func (r *reviser) forgetVanished() {
	r.mine.Sites = slices.DeleteFunc(r.mine.Sites, func(s *siteRecord) bool {
		return !r.visited[keyOf(s.Path)] && r.wasLookedFor(s.Path)
	})
}

// wasLookedFor reports whether one of the request's sites leads to a record's path.
func (r *reviser) wasLookedFor(path []string) bool {
	leadsTo := func(pattern, step string) bool { return pattern == step || pattern == site.Wildcard }

	return slices.ContainsFunc(r.Sites, func(s site.Site) bool {
		return slices.EqualFunc(s.Path.Names(), path, leadsTo)
	})
}

// keepOutlines makes deletions stop at what was there before the owners, and restores the vacated places.
func (r *reviser) keepOutlines(revision *workload.Revision) {
	for i, edit := range revision.Edits {
		was := r.outlines[keyOf(edit.Path[:edit.Site])]
		revision.Edits[i].Keep = edit.Site - was.Created
	}
	if len(r.vacated) == 0 {
		return
	}

	next := site.Revise(r.root, revision.Edits)
	for _, at := range r.vacated {
		was := r.outlines[keyOf(at.Steps)]
		revision.Edits = append(revision.Edits, was.restore(next, at)...)
	}
}
