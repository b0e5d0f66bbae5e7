package owner_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/toleration"
)

// pools writes a list with an item for each argument. In "id: a | ssd", what follows the bar is the item's disk.
func pools(items ...string) string {
	var written []string
	for _, item := range items {
		fields, disk, hasDisk := strings.Cut(item, "|")
		if hasDisk {
			fields = strings.TrimPrefix(fields+", nodeSelector: {disk: "+disk+"}", ", ")
		}
		written = append(written, "{"+fields+"}")
	}
	return "pools: [" + strings.Join(written, ", ") + "]"
}

// numbered returns eleven items, so that some indexes have two digits.
func numbered(prefix string) []string {
	var items []string
	for i := range 11 {
		items = append(items, fmt.Sprint(prefix, i))
	}
	return items
}

func withPools(t *testing.T, items ...string) *subject {
	s := pod(t, pools(items...))
	s.sites = []site.Site{siteAt("spec", "pools", "*")}
	return s
}

// forgetMarks makes the record of "a" one that an earlier release has written.
func (s *subject) forgetMarks() {
	s.annotate(
		"a/owned-placement",
		regexp.MustCompile(`,"was":\{"empty":\{"item [^}]*\}\}`).ReplaceAllString(s.record(), ""),
	)
}

// In each case the owner wants disk=ssd, the user edits the list, and the owner releases.
func TestUnnamedItems(t *testing.T) {
	type list = []string
	identified := list{"id: a | hdd", "id: b | nvme"}
	plain := list{"zone: a, size: 1 | hdd", "zone: b, size: 2 | nvme"}
	twins := list{"| hdd", "| nvme"}

	for name, c := range map[string]struct {
		users, edited list
		isOld         bool // the record has no marks
		left          list // nil if the items cannot be told apart
	}{
		"reordered": {users: identified, edited: list{"id: b | ssd", "id: a | ssd"}, left: list{"id: b | nvme", "id: a | hdd"}},
		"deleted":   {users: identified, edited: list{"id: b | ssd"}, left: list{"id: b | nvme"}},
		"inserted": {
			users: identified, edited: list{"id: c | ssd", "id: a | ssd", "id: b | ssd"},
			left: list{"id: c | ssd", "id: a | hdd", "id: b | nvme"},
		},
		"replaced":              {users: identified, edited: list{"id: c | tape", "id: b | ssd"}, left: list{"id: c | tape", "id: b | nvme"}},
		"another identifier":    {users: identified, edited: list{"id: c | ssd", "id: b | ssd"}},
		"a repeated identifier": {users: identified, edited: list{"id: a | ssd", "id: a | ssd", "id: b | ssd"}},
		"an identifier outweighs the rest": {
			users:  list{"id: a, x: 1, z: 1 | hdd", "id: b, x: 2, z: 2 | nvme"},
			edited: list{"id: a, x: 2, z: 2 | ssd", "id: b, x: 1, z: 1 | ssd"},
			left:   list{"id: a, x: 2, z: 2 | hdd", "id: b, x: 1, z: 1 | nvme"},
		},
		"given a name": {users: identified, edited: list{"name: q, id: b | ssd"}, left: list{"name: q, id: b | nvme"}},

		"edited and reordered": {
			users: plain, edited: list{"zone: b, size: 3 | ssd", "zone: a, size: 4 | ssd"},
			left: list{"zone: b, size: 3 | nvme", "zone: a, size: 4 | hdd"},
		},
		"one takes a value of the other": {
			users: plain, edited: list{"zone: b, size: 2 | ssd", "zone: a, size: 2 | ssd"},
			left: list{"zone: b, size: 2 | nvme", "zone: a, size: 2 | hdd"},
		},
		"one is edited throughout": {
			users: plain, edited: list{"zone: c | ssd", "zone: b, size: 2 | ssd"},
			left: list{"zone: c | hdd", "zone: b, size: 2 | nvme"},
		},
		"both are edited throughout": {users: plain, edited: list{"zone: c | ssd", "zone: d | ssd"}},
		"values are swapped":         {users: plain, edited: list{"zone: a, size: 2 | ssd", "zone: b, size: 1 | ssd"}},
		"it makes no difference": {
			users: list{"zone: a | hdd", "zone: b | hdd", "zone: c | hdd"}, edited: list{"zone: d | ssd", "zone: e | ssd"},
			left: list{"zone: d | hdd", "zone: e | hdd"},
		},
		"only the whole is unique": {
			users:  list{"x: 1, z: 1 | p", "x: 1, z: 2 | q", "x: 2, z: 1 | r", "x: 2, z: 2 | s"},
			edited: list{"x: 2, z: 1 | ssd", "x: 1, z: 2 | ssd"}, left: list{"x: 2, z: 1 | r", "x: 1, z: 2 | q"},
		},
		"values in a list": {
			users: list{"in: [a] | hdd", "in: [b] | nvme"}, edited: list{"in: [c, b] | ssd"}, left: list{"in: [c, b] | nvme"},
		},

		"eleven with an old record": {
			isOld: true, users: numbered("| d"), edited: append(list{"x: 1"}, slices.Repeat(list{"| ssd"}, 11)...),
			left: append(list{"x: 1"}, numbered("| d")...),
		},
		"zero values are no marks": {
			users:  list{"a: 0, b: '', c: false, z: 1 | hdd", "z: 2 | nvme"},
			edited: list{"a: 0, b: '', c: false, z: 2 | ssd", "z: 1 | ssd"},
			left:   list{"a: 0, b: '', c: false, z: 2 | nvme", "z: 1 | hdd"},
		},
		"two are merged": {users: plain, edited: list{"zone: a, size: 2 | ssd"}},

		"a marked item takes a twin's index": {
			users: list{"| hdd", "| hdd", "id: c | nvme"}, edited: list{"id: c | ssd", "| ssd", "| ssd"},
			left: list{"id: c | nvme", "| hdd", "| hdd"},
		},
		"an item gains a mark of one that has gone": {
			users: list{"zone: a | hdd", "size: 2, in: 2 | nvme"}, edited: list{"zone: a, size: 2 | ssd"},
			left: list{"zone: a, size: 2 | hdd"},
		},

		"twins":            {users: twins, edited: list{"| ssd", "| ssd"}, left: twins},
		"a twin is gone":   {users: twins, edited: list{"| ssd"}},
		"a twin is edited": {users: twins, edited: list{"| tape", "| ssd"}, left: list{"| tape", "| nvme"}},

		"a name is repeated": {users: list{"name: a | hdd"}, edited: list{"name: a | ssd", "name: a | ssd"}},
		"a name is repeated without the claim": {
			users: list{"name: a | hdd"}, edited: list{"name: a", "name: a | ssd"}, left: list{"name: a", "name: a | hdd"},
		},
		"a name is no longer repeated": {
			users: list{"name: a, x: 1 | hdd", "name: a, x: 2 | nvme"}, edited: list{"name: a, x: 2 | ssd"},
			left: list{"name: a, x: 2 | nvme"},
		},

		"an old record": {isOld: true, users: identified, edited: list{"id: a | ssd", "id: b | ssd"}, left: identified},
		"an old record, appended": {
			isOld: true, users: identified, edited: list{"id: a | ssd", "id: b | ssd", "id: c | ssd"},
			left: list{"id: a | hdd", "id: b | nvme", "id: c | ssd"},
		},
		"an old record, inserted": {
			isOld: true, users: identified, edited: list{"id: c", "id: a | ssd", "id: b | ssd"},
			left: list{"id: c", "id: a | hdd", "id: b | nvme"},
		},
		"an old record, deleted": {isOld: true, users: identified, edited: list{"id: b | ssd"}},
	} {
		t.Run(name, func(t *testing.T) {
			for _, isReconciled := range []bool{false, true} {
				s := withPools(t, c.users...)
				require.NoError(t, s.own(t, "a", ssd))
				if c.isOld {
					s.forgetMarks()
				}

				s.setSpec(t, pools(c.edited...))
				if isReconciled {
					require.NoError(t, s.own(t, "a", ssd), "an unchanged want")
				}

				if c.left == nil {
					require.ErrorIs(t, s.own(t, "a", ""), toleration.ErrAmbiguous)
					require.ErrorContains(
						t,
						s.own(t, "a", hdd),
						"spec.pools has changed, and the annotation a/owned-placement",
					)
					continue
				}
				s.play(t, []step{{"a", "", pools(c.left...)}})
				require.Empty(t, s.record())
			}
		})
	}
}

func TestEverySortOfClaimShowsAnItem(t *testing.T) {
	for _, want := range []string{tolerating("k"), preferred(1), required("g")} {
		s := withPools(t, "id: a")
		require.NoError(t, s.own(t, "a", want))

		s.setSpec(t, pools("id: b, "+want))
		require.ErrorIs(t, s.own(t, "a", ""), toleration.ErrAmbiguous)

		// This is the way out that the error gives.
		s.play(t, []step{user(pools("id: b")), {"a", "", pools("id: b")}})
	}
}

func TestMarksAreWrittenOnlyWhenNeeded(t *testing.T) {
	s := withPools(t, "zone: a | hdd", "zone: b | nvme")
	require.NoError(t, s.own(t, "a", ssd))

	// Records hold these digests, so they must not change.
	require.Contains(t, s.record(), `"was":{"empty":{"item 2: dbb2849ac502":"null"}}`)

	marked := s.record()
	s.setSpec(t, pools("zone: a, more: 1 | ssd", "zone: b, off: false | ssd"))
	require.NoError(t, s.own(t, "a", ssd))
	require.Equal(t, marked, s.record(), "the marks still hold")

	s.forgetMarks()
	old := s.record()
	require.NoError(t, s.own(t, "a", ssd))
	require.Equal(t, old, s.record(), "an idle reconcile after an upgrade")
}

func TestMarksKeepUpWithEdits(t *testing.T) {
	withPools(t, "zone: a | hdd", "zone: b | nvme").play(t, []step{
		{"a", ssd, pools("zone: a | ssd", "zone: b | ssd")},
		user(pools("zone: c | ssd", "zone: b | ssd")),
		{"a", ssd, pools("zone: c | ssd", "zone: b | ssd")},
		user(pools("zone: d | ssd", "zone: c | ssd")),
		{"a", "", pools("zone: d | nvme", "zone: c | hdd")},
	})
}

func TestDamagedMarks(t *testing.T) {
	for _, damage := range []string{`"item x: `, `"item 2: a":"null","item 2: `} {
		s := withPools(t, "id: a")
		require.NoError(t, s.own(t, "a", ssd))

		s.annotate("a/owned-placement", strings.Replace(s.record(), `"item 2: `, damage, 1))
		require.ErrorContains(t, s.own(t, "a", ""), "malformed")
	}
}

func TestAnItemThatWasPickedByIndex(t *testing.T) {
	s := withPools(t, "id: a | hdd", "id: b | ssd")
	s.sites = []site.Site{siteAt("spec", "pools", "0")}
	s.play(t, []step{
		{"a", ssd, pools("id: a | ssd", "id: b | ssd")},
		user(pools("id: b | ssd", "id: a | ssd")),
		{"a", "", pools("id: b | ssd", "id: a | ssd")},
	})

	s.sites = []site.Site{siteAt("spec", "pools", "1")}
	s.play(t, []step{{"a", "", pools("id: b | ssd", "id: a | hdd")}})
}

func TestStepsAreFollowedFromGroupToGroup(t *testing.T) {
	one := func(disk string) string { return "{name: one, " + disk + "}" }
	two := func(disk string) string { return "{name: two, " + disk + "}" }

	s := pod(t, "steps: [["+one(hdd)+", "+two(nvme)+", {name: gone}]]")
	s.sites = []site.Site{siteAt("spec", "steps", "*", "*")}
	require.NoError(t, s.own(t, "a", ssd))
	require.NotContains(t, s.record(), "was", "the names are enough")

	s.play(t, []step{
		user("steps: [[{name: new, " + ssd + "}], [" + two(ssd) + "], [" + one(ssd) + "]]"),
		{"a", "", "steps: [[{name: new, " + ssd + "}], [" + two(nvme) + "], [" + one(hdd) + "]]"},
	})
	require.Empty(t, s.record())
}

func TestUnnamedStepsInGroups(t *testing.T) {
	s := pod(t, "steps: [[{id: a, "+hdd+"}], [{id: b, "+nvme+"}]]")
	s.sites = []site.Site{siteAt("spec", "steps", "*", "*")}
	require.NoError(t, s.own(t, "a", ssd))

	s.play(t, []step{
		user("steps: [[{id: b, " + ssd + "}], [{id: a, " + ssd + "}]]"),
		{"a", "", "steps: [[{id: b, " + nvme + "}], [{id: a, " + hdd + "}]]"},
	})
}

func TestUnnamedItemsInNamedOnes(t *testing.T) {
	zone := func(items ...string) string { return "zones: [{name: z, " + pools(items...) + "}]" }

	s := pod(t, zone("id: a | hdd", "id: b | nvme"))
	s.sites = []site.Site{siteAt("spec", "zones", "*", "pools", "*")}
	require.NoError(t, s.own(t, "a", ssd))
	s.play(t, []step{user(zone("id: b | ssd")), {"a", "", zone("id: b | nvme")}})
}

func TestAnotherOwnersItemHasGone(t *testing.T) {
	withPools(t, "name: p").play(t, []step{
		{"b", ssd, pools("name: p | ssd")}, user(pools()), {"a", ssd, pools()},
		user(pools("name: q")), {"a", ssd, pools("name: q | ssd")},
	})

	s := withPools(t, "name: p")
	s.play(t, []step{{"b", ssd, pools("name: p | ssd")}, user(pools("name: q")), {"a", hdd, pools("name: q | hdd")}})
	require.Contains(t, s.root.TextAt("metadata", "annotations", "b/owned-placement"), "[name=p]")
}

func TestAMapWithANumberForAKey(t *testing.T) {
	s := pod(t, "pools: {'7': {x: 1}}")
	s.sites = []site.Site{siteAt("spec", "pools", "*")}
	require.NoError(t, s.own(t, "a", ssd))
	require.Contains(t, s.record(), `"path":["spec","pools","7"]`)
}

func TestItemsWithDifferentClaims(t *testing.T) {
	s := withPools(t, "id: a", "id: b")
	for index, want := range []string{ssd, tolerating("k")} {
		s.sites = []site.Site{siteAt("spec", "pools", fmt.Sprint(index))}
		require.NoError(t, s.own(t, "a", want))
	}

	s.sites = []site.Site{siteAt("spec", "pools", "*")}
	for _, item := range []string{"id: c | ssd", "id: c, " + tolerating("k")} {
		s.setSpec(t, pools(item))
		require.ErrorIs(t, s.own(t, "a", ""), toleration.ErrAmbiguous)
	}
}

func TestUnnamedListsInUnnamedItems(t *testing.T) {
	zones := func(first, second string) string { return "zones: [{" + first + "}, {" + second + "}]" }
	a := func(items ...string) string { return "id: a, " + pools(items...) }
	b := func(items ...string) string { return "id: b, " + pools(items...) }

	s := pod(t, zones(a("id: p | hdd", "id: q | nvme"), b("id: p | tape")))
	s.sites = []site.Site{siteAt("spec", "zones", "*", "pools", "*")}
	require.NoError(t, s.own(t, "a", ssd))

	s.setSpec(t, zones(b("id: p | ssd"), "id: c, "+pools("id: p | ssd")))
	require.ErrorIs(t, s.own(t, "a", ""), toleration.ErrAmbiguous)

	s.setSpec(t, zones(b("id: p | ssd"), a("id: r | ssd")))
	require.ErrorContains(t, s.own(t, "a", ""), "spec.zones[1].pools")

	s.play(t, []step{
		user(zones(b("id: p | ssd"), a("id: q | ssd", "id: p | ssd"))),
		{"a", "", zones(b("id: p | tape"), a("id: q | nvme", "id: p | hdd"))},
	})
}

// Two owners come and go while the user shuffles, deletes and inserts items. Each item must get its own disk back.
func TestItemsGetTheirOwnBack(t *testing.T) {
	for seed := range uint64(30) {
		r := rand.New(rand.NewPCG(seed, 0))
		field := []string{"id", "zone"}[seed%2]
		usersItem := func(label string) string { return field + ": " + label + " | of-" + label }

		var labels []string
		for i := range 12 {
			labels = append(labels, fmt.Sprint("p", i))
		}
		s := withPools(t)
		rewrite := func(keeps bool) {
			disks := map[string]string{}
			for _, item := range s.root.At("spec", "pools").Items() {
				disks[item.TextAt(field)] = item.TextAt("nodeSelector", "disk")
			}

			var items []string
			for _, label := range labels {
				item := usersItem(label)
				if keeps && disks[label] != "" {
					item = field + ": " + label + " | " + disks[label]
				}
				items = append(items, item)
			}
			s.setSpec(t, pools(items...))
		}

		for turn := range 6 {
			labels = slices.Insert(labels[r.IntN(2):], 0, fmt.Sprint("new", turn))
			r.Shuffle(len(labels), func(i, j int) { labels[i], labels[j] = labels[j], labels[i] })
			rewrite(true)

			require.NoError(t, s.own(t, []string{"a", "b"}[r.IntN(2)], []string{ssd, ssd, ""}[r.IntN(3)]), seed)
		}

		require.NoError(t, s.own(t, "a", ""))
		require.NoError(t, s.own(t, "b", ""))
		got := s.root.Sorted().JSON()
		rewrite(false)
		require.Equal(t, s.root.Sorted().JSON(), got, seed)
		require.Nil(t, s.root.At("metadata", "annotations"))
	}
}
