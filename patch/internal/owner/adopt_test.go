package owner_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAdoption(t *testing.T) {
	tol, req := tolerating, required

	// The tool has written old, and found is the result. It adopts, wants the same, and then releases.
	for name, c := range map[string]struct{ found, old, left string }{
		"tolerations":                      {tol("k", "u", "m:1"), tol("m:1", "k", "k"), tol("u")},
		"a label":                          {"nodeSelector: {disk: ssd, zone: a}", ssd, "nodeSelector: {zone: a}"},
		"a preferred term":                 {preferred(2), preferred(2), ""},
		"all of an affinity":               {req("g", "h"), req("g", "h"), ""},
		"a narrowed affinity":              {req("g u", "v g"), req("g"), req("u", "v")},
		"a multiplied affinity":            {req("u g", "u h", "v g", "v h"), req("g", "h"), req("u", "v")},
		"a term that the user had as well": {req("u g", "g"), req("g"), req("u", "g")},
	} {
		t.Run(name, func(t *testing.T) {
			s := pod(t, c.found)
			s.adopt = c.old
			s.play(t, []step{{"a", c.old, c.found}})

			s.adopt = ""
			s.play(t, []step{{"a", "", c.left}})
			require.Empty(t, s.record())
		})
	}
}

func TestAdoptionWithAnotherWant(t *testing.T) {
	tol, req := tolerating, required

	for name, c := range map[string]struct {
		before []step
		old    string
		after  []step
	}{
		"what is not wanted goes at once": {
			[]step{user(tol("u", "k") + ", " + req("u g"))}, tol("k") + ", " + req("g"),
			[]step{{"a", tol("m"), tol("u", "m") + ", " + req("u")}},
		},
		"a release needs no record": {[]step{user(ssd)}, ssd, []step{{"a", "", ""}}},
		"another value is the user's": {
			[]step{user(hdd)}, ssd, []step{{"a", ssd, ssd}, {"a", "", hdd}},
		},
		"an affinity that is not narrowed is the user's": {
			[]step{user(req("u g", "v"))}, req("g"), []step{{"a", "", req("u g", "v")}},
		},
		"what is not there is not claimed": {
			[]step{user(tol("k:1", "k:2")), {"b", tol("k:1"), tol("k:1", "k:2")}}, tol("k:3") + ", " + req("g"),
			[]step{{"a", "", tol("k:1", "k:2")}, {"b", "", tol("k:1", "k:2")}},
		},
		"a shared claim keeps the user's value": {
			[]step{user(hdd), {"b", ssd, ssd}, user(nvme)}, ssd, []step{{"a", "", nvme}},
		},
		"another owner's affinity is not disturbed": {
			[]step{user(req("u")), {"b", req("h"), req("u h")}, user(req("v h"))}, req("g"),
			[]step{{"a", "", req("v h")}, {"b", "", req("v")}},
		},
		"a record wins": {
			[]step{user(ssd), {"a", tol("k"), ssd + ", " + tol("k")}}, ssd, []step{{"a", tol("m"), ssd + ", " + tol("m")}},
		},
		"another owner has taken it for the user's": {
			[]step{user(ssd), {"b", ssd, ssd}}, ssd, []step{{"a", "", ssd}, {"b", "", ""}},
		},
		"another owner has overridden it": {
			[]step{user(ssd), {"b", nvme, nvme}}, ssd, []step{{"a", "", nvme}, {"b", "", ""}},
		},
		"another owner knows the user's value": {
			[]step{user(hdd), {"b", ssd, ssd}}, ssd, []step{{"a", ssd, ssd}, {"b", "", ssd}, {"a", "", hdd}},
		},
		"another owner has narrowed it": {
			[]step{user(req("u g")), {"b", req("h"), req("u g h")}}, req("g"),
			[]step{{"a", req("g"), req("u g h")}, {"b", "", req("u g")}, {"a", "", req("u")}},
		},
		"another owner wants the same affinity": {
			[]step{user(req("u g", "v")), {"b", req("g"), req("u g", "v g")}}, req("g"),
			[]step{{"a", req("g"), req("u g", "v g")}, {"b", "", req("u g", "v g")}, {"a", "", req("u g", "v")}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := pod(t, "")
			s.play(t, c.before)

			s.adopt = c.old
			s.play(t, c.after[:1])

			s.adopt = ""
			s.play(t, c.after[1:])
		})
	}
}
