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

// claim is an entry that an owner wants, and what was in its place before any owner came. It is stored in records.
type claim[E entry] struct {
	Want E  `json:"want"`
	Had  *E `json:"had,omitempty"`
}

// wanted returns the entries that some claims want.
func wanted[E entry](claims []claim[E]) []E {
	var entries []E
	for _, c := range claims {
		entries = append(entries, c.Want)
	}
	return entries
}

// holder is one owner's claims on a list. It points into the owner's record, so that they can be brought up to date.
type holder[E entry] struct {
	owner  string
	claims *[]claim[E]
}

// othersClaim is a claim of an owner other than the one that is acting.
type othersClaim[E entry] struct {
	owner string
	*claim[E]
}

// settle returns a list in which the first holder has want, and has given up the rest of its claims.
// It brings every holder's claims up to date, and leaves the given list as it is.
func (r rules[E]) settle(list, want []E, holders []holder[E]) ([]E, error) {
	s := r.newSettlement(list, holders)

	var claims []claim[E]
	isWanted := map[string]bool{}
	for _, e := range want {
		// Of the entries with one identity, only the first counts for Kubernetes.
		id := r.identity(e)
		if isWanted[id] {
			continue
		}
		isWanted[id] = true

		c, err := s.take(id, e)
		if err != nil {
			return nil, err
		}
		claims = append(claims, c)
	}

	for id, c := range s.mine {
		if !isWanted[id] {
			s.release(id, c)
		}
	}

	*holders[0].claims = claims
	return s.result(), nil
}

// settlement is one list while an owner changes it. The maps with string keys go by the entries' identities.
type settlement[E entry] struct {
	rules[E]
	list    []E
	indexes map[string][]int // into the list as it was found
	dropped map[int]bool     // entries are only marked, so that the indexes stay true
	mine    map[string]*claim[E]
	others  map[string][]othersClaim[E]
}

func (r rules[E]) newSettlement(list []E, holders []holder[E]) *settlement[E] {
	s := &settlement[E]{
		rules:   r,
		list:    slices.Clone(list),
		indexes: map[string][]int{},
		dropped: map[int]bool{},
		mine:    map[string]*claim[E]{},
		others:  map[string][]othersClaim[E]{},
	}

	for i, e := range list {
		id := r.identity(e)
		s.indexes[id] = append(s.indexes[id], i)
	}

	mine := *holders[0].claims
	for i := range mine {
		s.mine[r.identity(mine[i].Want)] = &mine[i]
	}

	for _, other := range holders[1:] {
		theirs := *other.claims
		for i := range theirs {
			id := r.identity(theirs[i].Want)
			s.others[id] = append(s.others[id], othersClaim[E]{owner: other.owner, claim: &theirs[i]})
		}
	}
	return s
}

// take puts a wanted entry into the list, and returns the claim to it.
func (s *settlement[E]) take(id string, want E) (claim[E], error) {
	for _, other := range s.others[id] {
		if !s.sameValue(other.Want, want) {
			return claim[E]{}, fmt.Errorf("%w: %s is wanted, but %s owns %s",
				nodeselector.ErrConflict, s.describe(want), other.owner, s.describe(other.Want))
		}
	}

	indexes := s.indexes[id]
	var had *E
	if len(indexes) == 0 {
		s.list = append(s.list, want)
	} else {
		had = s.takeOver(id)
		s.set(indexes[0], want)
	}

	for _, other := range s.others[id] {
		other.Had = had
	}
	return claim[E]{Want: want, Had: had}, nil
}

// takeOver returns the user's entry for an identity that the list has, or nil if only owners have put it there.
func (s *settlement[E]) takeOver(id string) *E {
	earlier := s.mine[id]
	if earlier == nil && len(s.others[id]) > 0 {
		earlier = s.others[id][0].claim
	}

	if earlier != nil {
		if s.isInForce(id, earlier) {
			return earlier.Had
		}
		s.dropDisplaced(id, earlier)
	}

	users := s.list[s.indexes[id][0]]
	return &users
}

// release gives up a claim. The last owner to do so puts back what the user had.
func (s *settlement[E]) release(id string, c *claim[E]) {
	if len(s.others[id]) > 0 {
		return
	}
	if !s.isInForce(id, c) {
		s.dropDisplaced(id, c)
		return
	}

	first := s.indexes[id][0]
	if c.Had == nil {
		s.dropped[first] = true
		return
	}
	s.set(first, *c.Had)
}

// isInForce reports whether the first entry with an identity is still the one that a claim wants.
func (s *settlement[E]) isInForce(id string, c *claim[E]) bool {
	indexes := s.indexes[id]
	return len(indexes) > 0 && s.sameValue(s.list[indexes[0]], c.Want)
}

// dropDisplaced drops the entry that an owner added, if it is still there behind one that the user has put before it.
func (s *settlement[E]) dropDisplaced(id string, c *claim[E]) {
	if c.Had != nil {
		return // the entry was the user's to begin with
	}

	for _, i := range s.indexes[id] {
		if s.sameValue(s.list[i], c.Want) {
			s.dropped[i] = true
			return
		}
	}
}

// set gives an entry the value of another. If it has that value already it keeps all else, such as a taint's time.
func (s *settlement[E]) set(i int, to E) {
	if !s.sameValue(s.list[i], to) {
		s.list[i] = s.overwrite(s.list[i], to)
	}
}

// result returns the list without the dropped entries.
func (s *settlement[E]) result() []E {
	var kept []E
	for i, e := range s.list {
		if !s.dropped[i] {
			kept = append(kept, e)
		}
	}
	return kept
}
