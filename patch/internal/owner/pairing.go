package owner

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/toleration"
)

// pairing works out which item of one list is which. It goes by names, then by marks, and then by what is left.
type pairing struct {
	*follower
	list  *listing
	steps []string         // to the list
	found map[int][]*trail // by the index that the item has now
}

// former is an item as the records know it.
type former struct {
	trails []*trail
	step   string
	marks  marks
}

func (p *pairing) pair(trails []*trail) error {
	byInnerName, trails := p.pairGroups(trails)

	var unnamed, namesakes []former
	for _, group := range groupByStep(trails, len(p.steps)) {
		item := p.formerOf(group)
		named := p.list.named[item.step]

		// If no item has the name, the trail ends here, and the owner forgets the site when it finds it missing.
		switch {
		case isIndexStep(item.step):
			unnamed = append(unnamed, item)
		case len(named) == 1:
			p.take(item, named[0])
		case len(named) > 1:
			namesakes = append(namesakes, item)
		}
	}

	if err := p.pairUnmatched(p.pairByMarks(unnamed)); err != nil {
		return err
	}
	for _, item := range namesakes {
		if err := p.pairInOrder([]former{item}, p.holders([]former{item}, p.list.named[item.step])); err != nil {
			return err
		}
	}

	for index, more := range byInnerName {
		p.found[index] = append(p.found[index], more...)
	}
	return nil
}

// pairGroups is for a list of lists. The inner lists have no names, but a trail that goes on to a named item needs
// none, and follows that item from one inner list to another.
func (p *pairing) pairGroups(trails []*trail) (found map[int][]*trail, rest []*trail) {
	found = map[int][]*trail{}
	for _, t := range trails {
		onwards := p.onwards(t)
		groups := p.list.groupsWith(onwards)
		isNamed := len(onwards) > 0 && isItemStep(onwards[0]) && !isIndexStep(onwards[0])

		switch {
		case len(groups) == 1:
			found[groups[0]] = append(found[groups[0]], t)
		case len(groups) == 0 && isNamed:
			t.isGone = true
		default:
			rest = append(rest, t)
		}
	}
	return found, rest
}

// formerOf prefers the marks of the acting owner, which come first.
func (p *pairing) formerOf(trails []*trail) former {
	depth := len(p.steps)

	item := former{trails: trails, step: trails[0].path[depth]}
	for _, t := range trails {
		for _, h := range t.holdings {
			if len(item.marks) == 0 {
				item.marks = h.marks[depth]
			}
		}
	}
	return item
}

func (p *pairing) take(item former, index int) {
	p.found[index] = item.trails
}

func (p *pairing) isTaken(index int) bool {
	return p.found[index] != nil
}

func (item former) isMarked() bool {
	return len(item.marks) > 0
}

// pairByMarks returns the former items that their marks do not find.
func (p *pairing) pairByMarks(formers []former) []former {
	if !slices.ContainsFunc(formers, former.isMarked) {
		return formers
	}

	bearers := map[string][]int{}
	for index, item := range p.list.items {
		for _, v := range valuesOf(item) {
			bearers[v.digest] = append(bearers[v.digest], index)
		}
	}

	formers = p.pairBearers(formers, bearers, func(m marks) int { return len(m) })
	if slices.ContainsFunc(formers, former.isMarked) {
		p.hasStaleMarks = true
	}

	// An item that has been edited has only some of its marks.
	return p.pairBearers(formers, bearers, func(marks) int { return 1 })
}

// pairBearers pairs a former item with an item that has enough of its marks, if neither has another such match.
// It returns the rest.
func (p *pairing) pairBearers(formers []former, bearers map[string][]int, enough func(marks) int) []former {
	matches := make([][]int, len(formers))
	suitors := map[int]int{}
	for i, item := range formers {
		counts := map[int]int{}
		for _, mark := range item.marks {
			for _, index := range bearers[mark] {
				counts[index]++
			}
		}

		for index, count := range counts {
			if count >= enough(item.marks) && !p.isTaken(index) {
				matches[i] = append(matches[i], index)
				suitors[index]++
			}
		}
	}

	var rest []former
	for i, item := range formers {
		if len(matches[i]) == 1 && suitors[matches[i][0]] == 1 {
			p.take(item, matches[i][0])
		} else {
			rest = append(rest, item)
		}
	}
	return rest
}

// pairUnmatched is for the former items that have no marks, or have lost them.
func (p *pairing) pairUnmatched(formers []former) error {
	every := make([]int, len(p.list.items))
	for i := range every {
		every[i] = i
	}
	holders := p.holders(formers, every)

	if !p.haveStayed(formers, holders) {
		return p.pairInOrder(formers, holders)
	}

	for _, item := range formers {
		index, _ := indexOf(item.step)
		p.take(item, index)
	}
	return nil
}

// haveStayed reports whether the former items have only their indexes to go by, and nothing speaks against those.
// That is so for items that are just alike, and in the records of earlier releases.
func (p *pairing) haveStayed(formers []former, holders []int) bool {
	stillHeld := 0
	for _, item := range formers {
		index, isThere := p.list.find(item.step)
		if item.isMarked() || !isThere || p.isTaken(index) {
			return false
		}

		if _, holds := slices.BinarySearch(holders, index); holds {
			stillHeld++
		}
	}

	// Otherwise a claim is missing where it was, and shows up somewhere else.
	return stillHeld == len(formers) || stillHeld == len(holders)
}

// pairInOrder pairs the former items with the items that are left and hold their claims, unless that would be a guess.
// A former item for which there is none has gone.
func (p *pairing) pairInOrder(formers []former, holders []int) error {
	if len(holders) > 0 && p.isGuess(formers, holders) {
		return p.ambiguous(formers, holders)
	}

	for i, item := range formers {
		if i < len(holders) {
			p.take(item, holders[i])
			continue
		}

		for _, t := range item.trails {
			t.isGone = true
		}
	}
	return nil
}

func (p *pairing) isGuess(formers []former, holders []int) bool {
	// An item with another identifier may be the old one renamed, or a new one that is all the user's.
	wasIdentified := slices.ContainsFunc(formers, func(item former) bool { return item.marks.isIdentifier() })
	if wasIdentified || len(holders) > len(formers) {
		return true
	}

	// With the same claims, it makes no difference which is which.
	differs := func(item former) bool { return !p.haveSameClaims(formers[0], item) }
	if !slices.ContainsFunc(formers, differs) {
		return false
	}

	// Items without marks have only been shifted, if they are all there.
	return len(holders) < len(formers) || slices.ContainsFunc(formers, former.isMarked)
}

func (p *pairing) haveSameClaims(a, b former) bool {
	return slices.EqualFunc(a.trails, b.trails, func(s, t *trail) bool {
		return slices.Equal(p.onwards(s), p.onwards(t)) && slices.EqualFunc(s.holdings, t.holdings, isSameHolding)
	})
}

// isSameHolding compares all but where the sites are.
func isSameHolding(a, b holding) bool {
	first, second := *a.siteRecord, *b.siteRecord
	first.Path = second.Path
	first.marks = second.marks

	return a.owner == b.owner && reflect.DeepEqual(first, second)
}

// onwards returns the steps of a trail from an item to the site.
func (p *pairing) onwards(t *trail) []string {
	return t.path[len(p.steps)+1:]
}

// holders returns those of some items that are not taken, and may hold what is claimed in a former item.
// Any other item can be treated as new, since there is nothing in it to give back.
func (p *pairing) holders(formers []former, indexes []int) []int {
	// Owners mostly want the same of every item. Looking for each want once keeps the cost from growing with the square.
	claims := map[string]holding{}
	for _, item := range formers {
		for _, t := range item.trails {
			for _, h := range t.holdings {
				claims[keyOf(p.onwards(t))+h.wantKey()] = h
			}
		}
	}

	var holders []int
	for _, index := range indexes {
		for _, h := range claims {
			if !p.isTaken(index) && p.mayHold(index, h) {
				holders = append(holders, index)
				break
			}
		}
	}
	return holders
}

// mayHold reports whether an item has any entry that a holding claims, at the holding's place within an item.
func (p *pairing) mayHold(index int, h holding) bool {
	onwards := h.Path[len(p.steps)+1:]
	if slices.ContainsFunc(onwards, isItemStep) {
		return true // which inner item to look at is not known yet
	}

	steps := append(p.stepsTo(index), onwards...)
	place := site.Place{
		Site:  p.kind.SiteAt(site.ParsePath(steps)),
		Steps: steps,
		Node:  p.list.items[index].At(onwards...),
	}

	// What cannot be read holds no claim. If the place is picked, its faults have been reported already.
	own := new(codec.Decoder).Placement(&place)

	return tolerationRules.holdsAny(own.Tolerations, h.Tolerations) ||
		labelRules.holdsAny(labelsOf(own.NodeSelector), h.NodeSelector) ||
		preferredRules.holdsAny(term.Preferred(own.NodeAffinity), h.Preferred) ||
		h.Required != nil && satisfies(term.Required(own.NodeAffinity), h.Required.Want)
}

func (p *pairing) stepsTo(index int) []string {
	return append(slices.Clip(p.steps), strconv.Itoa(index))
}

// ambiguous returns the error for former items that may be any of the items at some indexes.
func (p *pairing) ambiguous(formers []former, indexes []int) error {
	annotation := formers[0].trails[0].holdings[0].owner + placementSuffix

	return fmt.Errorf("%w: %s has changed, and the annotation %s cannot tell which of its claims belong to item %d; "+
		"undo that change, or write into the item what it should have without any owner, or delete the annotation, "+
		"after which what that owner added counts as the user's; a name on each item prevents this",
		toleration.ErrAmbiguous, site.Describe(p.steps), annotation, indexes[0])
}
