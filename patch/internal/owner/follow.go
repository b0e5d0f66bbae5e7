package owner

import (
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// trail is one site inside a list, as the records know it.
type trail struct {
	holdings []holding
	path     []string // starts as the records' path, and is brought up to date step by step
	isGone   bool
}

// follower finds the items that the records' paths were made for, in lists that the user may have edited since.
type follower struct {
	kind  site.Kind
	lists listings

	// hasStaleMarks is set if an item was found although its marks no longer single it out.
	hasStaleMarks bool
}

// followItems brings the paths in all records up to date, and drops the claims on unnamed items that have gone.
// If items cannot be told apart, it returns an error and leaves the records as they are.
func (f *follower) followItems(root *tree.Node, records []*record) error {
	holdings := holdingsByPath(records)

	var trails []*trail
	for _, key := range slices.Sorted(maps.Keys(holdings)) {
		if path := holdings[key][0].Path; slices.ContainsFunc(path, isItemStep) {
			trails = append(trails, &trail{holdings: holdings[key], path: slices.Clone(path)})
		}
	}
	if err := f.follow(root, nil, trails); err != nil {
		return err
	}

	isGone := map[*siteRecord]bool{}
	for _, t := range trails {
		for _, h := range t.holdings {
			h.Path = t.path
			isGone[h.siteRecord] = t.isGone
		}
	}

	for _, r := range records {
		r.Sites = slices.DeleteFunc(r.Sites, func(s *siteRecord) bool { return isGone[s] })
		r.dropRepeatedSites()
	}
	return nil
}

// follow takes trails onwards from n, to which steps lead.
func (f *follower) follow(n *tree.Node, steps []string, trails []*trail) error {
	depth := len(steps)
	trails = slices.DeleteFunc(slices.Clone(trails), func(t *trail) bool { return len(t.path) == depth })
	if n == nil || len(trails) == 0 {
		return nil
	}
	if n.Is(tree.List) {
		return f.followList(f.lists.of(n), steps, trails)
	}

	for _, group := range groupByStep(trails, depth) {
		key := group[0].path[depth]
		if err := f.follow(n.At(key), append(slices.Clip(steps), key), group); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) followList(list *listing, steps []string, trails []*trail) error {
	p := pairing{follower: f, list: list, steps: steps, found: map[int][]*trail{}}
	if err := p.pair(trails); err != nil {
		return err
	}

	for _, index := range slices.Sorted(maps.Keys(p.found)) {
		for _, t := range p.found[index] {
			t.path[len(steps)] = list.stepTo(index)
		}

		if err := f.follow(list.items[index], p.stepsTo(index), p.found[index]); err != nil {
			return err
		}
	}
	return nil
}

// groupByStep groups the trails that have the same step at a depth, in the order of the items that they had.
func groupByStep(trails []*trail, depth int) [][]*trail {
	groups := map[string][]*trail{}
	for _, t := range trails {
		groups[t.path[depth]] = append(groups[t.path[depth]], t)
	}

	return slices.SortedFunc(maps.Values(groups), func(a, b []*trail) int {
		first, second := a[0].path[depth], b[0].path[depth]
		if len(first) != len(second) {
			return len(first) - len(second) // so that "[9]" comes before "[10]"
		}
		return strings.Compare(first, second)
	})
}
