package owner

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
)

// entry is what can be claimed on its own.
type entry interface {
	corev1.Toleration | label | corev1.PreferredSchedulingTerm | corev1.Taint
}

// claim is an entry that an owner wants, and what was in its place before any owner came.
type claim[E entry] struct {
	Want E  `json:"want"`
	Had  *E `json:"had,omitempty"`
}

// rules say what the entries of one sort of list mean.
type rules[E entry] struct {
	identity func(E) string
	// sameValue is for two entries with one identity.
	sameValue func(a, b E) bool
	// overwrite returns an entry with the value of another.
	overwrite func(e, by E) E
	describe  func(E) string
}

// holder is one owner's claims on a list.
type holder[E entry] struct {
	owner  string
	claims *[]claim[E]
}

// sharer is another owner's claim.
type sharer[E entry] struct {
	owner string
	*claim[E]
}

// settlement is one owner's turn at one list.
type settlement[E entry] struct {
	rules[E]
	list    []E
	places  map[string][]int // by identity; only the first counts for Kubernetes
	dropped map[int]bool
	mine    map[string]*claim[E]
	others  map[string][]sharer[E]
}

// settle returns a list in which the first holder has want, and has given up the
// rest of its claims. It brings every holder's claims up to date.
func (r rules[E]) settle(list, want []E, holders []holder[E]) ([]E, error) {
	s := r.newSettlement(list, holders)
	var claims []claim[E]
	wanted := map[string]bool{}
	for _, e := range want {
		id := r.identity(e)
		if wanted[id] {
			continue
		}
		wanted[id] = true
		c, err := s.take(id, e)
		if err != nil {
			return nil, err
		}
		claims = append(claims, c)
	}
	for id, c := range s.mine {
		if !wanted[id] {
			s.release(id, c)
		}
	}
	*holders[0].claims = claims
	var out []E
	for i, e := range s.list {
		if !s.dropped[i] {
			out = append(out, e)
		}
	}
	return out, nil
}

func (r rules[E]) newSettlement(list []E, holders []holder[E]) *settlement[E] {
	s := &settlement[E]{
		rules: r, list: slices.Clone(list), places: map[string][]int{}, dropped: map[int]bool{},
		mine: map[string]*claim[E]{}, others: map[string][]sharer[E]{},
	}
	for i, e := range list {
		id := r.identity(e)
		s.places[id] = append(s.places[id], i)
	}
	for n, h := range holders {
		for i := range *h.claims {
			c := &(*h.claims)[i]
			if id := r.identity(c.Want); n == 0 {
				s.mine[id] = c
			} else {
				s.others[id] = append(s.others[id], sharer[E]{h.owner, c})
			}
		}
	}
	return s
}

func (s *settlement[E]) take(id string, want E) (claim[E], error) {
	for _, other := range s.others[id] {
		if !s.sameValue(other.Want, want) {
			return claim[E]{}, conflict(other.owner, s.describe(other.Want), s.describe(want))
		}
	}
	c := claim[E]{Want: want, Had: s.base(id)}
	for _, other := range s.others[id] {
		other.Had = c.Had
	}
	if places := s.places[id]; len(places) == 0 {
		s.list = append(s.list, want)
	} else {
		s.set(places[0], want)
	}
	return c, nil
}

// base returns what the user has under an identity, or nil.
func (s *settlement[E]) base(id string) *E {
	places := s.places[id]
	if len(places) == 0 {
		return nil
	}
	c := s.mine[id]
	if c == nil && len(s.others[id]) > 0 {
		c = s.others[id][0].claim
	}
	if c != nil && s.isInForce(id, c) {
		return c.Had
	}
	if c != nil {
		s.dropDisplaced(id, c)
	}
	current := s.list[places[0]]
	return &current
}

func (s *settlement[E]) release(id string, c *claim[E]) {
	switch {
	case len(s.others[id]) > 0:
	case !s.isInForce(id, c):
		s.dropDisplaced(id, c)
	case c.Had == nil:
		s.dropped[s.places[id][0]] = true
	default:
		s.set(s.places[id][0], *c.Had)
	}
}

func (s *settlement[E]) isInForce(id string, c *claim[E]) bool {
	places := s.places[id]
	return len(places) > 0 && s.sameValue(s.list[places[0]], c.Want)
}

// dropDisplaced drops an owner's entry that the user has put one of their own before.
func (s *settlement[E]) dropDisplaced(id string, c *claim[E]) {
	for _, i := range s.places[id] {
		if c.Had == nil && s.sameValue(s.list[i], c.Want) {
			s.dropped[i] = true
			return
		}
	}
}

func (s *settlement[E]) set(i int, to E) {
	if !s.sameValue(s.list[i], to) {
		s.list[i] = s.overwrite(s.list[i], to)
	}
}

func conflict(owner, theirs, ours string) error {
	return fmt.Errorf("%w: %s is wanted, but %s owns %s", nodeselector.ErrConflict, ours, owner, theirs)
}
