package main

import (
	"cmp"
	"slices"

	"tolerate.example/tolerate/patch"
)

// verdict is what "verify -o json" prints.
type verdict struct {
	Workloads  []judgedWorkload `json:"workloads"`
	Unverified []unverified     `json:"unverified"`
	// OtherKinds are the custom kinds that were built, are not known, and show no sign of making pods.
	OtherKinds []string `json:"otherKinds,omitempty"`
}

type judgedWorkload struct {
	Workload patch.Target `json:"workload"`
	Source   string       `json:"source"`
	Release  string       `json:"release,omitempty"`
	Placed   bool         `json:"placed"`
	Reason   string       `json:"reason,omitempty"`
}

type unverified struct {
	Source  string `json:"source"`
	Release string `json:"release,omitempty"`
	// Object is set if it is one object that cannot be judged. The reason names it too.
	Object *patch.Target `json:"object,omitempty"`
	Reason string        `json:"reason"`
}

func (v verdict) placed() int {
	placed := 0
	for _, w := range v.Workloads {
		if w.Placed {
			placed++
		}
	}

	return placed
}

// tidy puts the failures first, and says each thing once, however many builds have come to it.
func (v *verdict) tidy() {
	type identity struct{ source, release, workload string }

	rank := func(w judgedWorkload) int {
		if w.Placed {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(v.Workloads, func(a, b judgedWorkload) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Source, b.Source), cmp.Compare(a.Release, b.Release))
	})

	seen := map[identity]bool{}
	v.Workloads = slices.DeleteFunc(v.Workloads, func(w judgedWorkload) bool {
		id := identity{source: w.Source, release: w.Release, workload: w.Workload.String()}
		isRepeat := seen[id] && w.Workload.Name != "" // several may have only a generateName
		seen[id] = true
		return isRepeat
	})

	compare := func(a, b unverified) int {
		return cmp.Or(
			cmp.Compare(a.Source, b.Source),
			cmp.Compare(a.Release, b.Release),
			cmp.Compare(a.Reason, b.Reason),
		)
	}
	slices.SortFunc(v.Unverified, compare)
	v.Unverified = slices.CompactFunc(v.Unverified, func(a, b unverified) bool { return compare(a, b) == 0 })

	slices.Sort(v.OtherKinds)
	v.OtherKinds = slices.Compact(v.OtherKinds)
}
