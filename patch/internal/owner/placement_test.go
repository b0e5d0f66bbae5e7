package owner_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch/internal/owner"
)

// step is an owner's call with a want, or the user's edit, and the spec that results.
type step struct {
	who, want, spec string
}

func user(spec string) step { return step{who: "user", spec: spec} }

func (s *subject) play(t *testing.T, steps []step) {
	t.Helper()

	for _, next := range steps {
		if next.who == "user" {
			s.setSpec(t, next.spec)
			continue
		}
		require.NoError(t, s.own(t, next.who, next.want))
		s.requireSpec(t, next.spec)
	}
}

const (
	hdd  = "nodeSelector: {disk: hdd}"
	ssd  = "nodeSelector: {disk: ssd}"
	nvme = "nodeSelector: {disk: nvme}"
)

// Each history starts from an empty spec, and ends with no record.
func TestHistories(t *testing.T) {
	tol, req := tolerating, required
	const emptyFields = "tolerations: [], nodeSelector: null, affinity: {nodeAffinity: {}}"

	for name, steps := range map[string][]step{
		"entries that stay keep their place": {
			user(tol("u")), {"a", tol("k", "m"), tol("u", "k", "m")}, {"a", tol("z", "m"), tol("u", "m", "z")}, {"a", "", tol("u")},
		},
		"a repeated want counts once": {{"a", tol("k:1", "k:2"), tol("k:1")}, {"a", "", ""}},
		"the user's entry stays":      {user(tol("k")), {"a", tol("k"), tol("k")}, {"a", "", tol("k")}},
		"the user's seconds return":   {user(tol("k:1")), {"a", tol("k:2"), tol("k:2")}, {"a", "", tol("k:1")}},
		"the user's weight returns":   {user(preferred(1)), {"a", preferred(2), preferred(2)}, {"a", "", preferred(1)}},
		"the last owner restores":     {user(hdd), {"a", ssd, ssd}, {"b", ssd, ssd}, {"a", "", ssd}, {"b", "", hdd}},
		"a new base reaches every owner": {
			user(hdd), {"a", ssd, ssd}, {"b", ssd, ssd}, user(nvme), {"a", ssd, ssd}, {"a", "", ssd}, {"b", "", nvme},
		},
		"an overwritten claim is not undone": {user(hdd), {"a", ssd, ssd}, user(nvme), {"a", "", nvme}},
		"a deleted entry is not restored":    {user(hdd), {"a", ssd, ssd}, user(""), {"a", "", ""}},
		"a displaced entry goes on release":  {{"a", tol("k:2"), tol("k:2")}, user(tol("k:1", "k:2")), {"a", "", tol("k:1")}},
		"a displaced entry moves up": {
			{"a", tol("k:2"), tol("k:2")}, user(tol("k:1", "k:2")), {"a", tol("k:2"), tol("k:2")}, {"a", "", tol("k:1")},
		},
		"the user's displaced entry stays": {
			user(tol("k:2")), {"a", tol("k:2"), tol("k:2")}, user(tol("k:1", "k:2")), {"a", "", tol("k:1", "k:2")},
		},
		"order follows the want where it decides an eviction": {
			{"a", tol("*:1", "k:2"), tol("*:1", "k:2")},
			user(tol("*:1", "u", "k:2", "k:3")),
			{"a", tol("k:2", "*:1"), tol("k:2", "u", "*:1", "k:3")},
			{"a", "", tol("u", "k:3")},
		},
		"the user's entry is not moved": {user(tol("*:1")), {"a", tol("k:2", "*:1"), tol("*:1", "k:2")}, {"a", "", tol("*:1")}},
		"a shared entry is not moved": {
			{"b", tol("*:1"), tol("*:1")}, {"a", tol("k:2", "*:1"), tol("*:1", "k:2")}, {"a", "", tol("*:1")}, {"b", "", ""},
		},
		"the user's order stays while the want does": {
			{"a", tol("k:2", "*:1"), tol("k:2", "*:1")}, user(tol("*:1", "k:2")), {"a", tol("k:2", "*:1"), tol("*:1", "k:2")}, {"a", "", ""},
		},
		"empty fields return": {
			user(emptyFields),
			{"a", ssd, "tolerations: [], affinity: {nodeAffinity: {}}, " + ssd},
			{"b", tol("k") + ", " + req("g"), tol("k") + ", " + ssd + ", " + req("g")},
			{"a", "", tol("k") + ", " + req("g")},
			{"b", "", emptyFields},
		},
		"an empty field that the user has filled": {
			user("nodeSelector: {}"), {"a", tol("k"), "nodeSelector: {}, " + tol("k")}, user(hdd), {"a", "", hdd},
		},
		"an affinity is narrowed": {
			user(req("u", "v")), {"a", req("g"), req("u g", "v g")}, {"a", req("h"), req("u h", "v h")}, {"a", "", req("u", "v")},
		},
		"owners narrow in the order of their names": {
			{"b", req("h"), req("h")}, {"a", req("g"), req("g h")}, {"c", ssd, ssd + ", " + req("g h")},
			{"b", "", ssd + ", " + req("g")}, {"a", "", ssd}, {"c", "", ""},
		},
		"an affinity is not respelt": {
			{"a", req("g h"), req("g h")}, user(req("h g")), {"b", req("g"), req("h g")}, {"a", "", req("g")}, {"b", "", ""},
		},
		"the user's spelling returns": {user(req("g h")), {"a", req("g"), req("g h")}, user(req("h g")), {"a", "", req("g h")}},
		"a deleted affinity returns":  {user(req("u")), {"a", req("g"), req("u g")}, user(""), {"a", req("g"), req("g")}, {"a", "", ""}},
		"a replaced affinity is the new base": {
			{"a", req("g"), req("g")}, {"b", req("h"), req("g h")}, user(req("u")), {"a", req("g"), req("u g")}, {"a", "", req("u")},
		},
		"an edited affinity reaches every owner": {
			user(req("u")), {"a", req("g"), req("u g")}, {"b", req("h"), req("u g h")}, user(req("v g h")),
			{"a", "", req("v h")}, {"b", "", req("v")},
		},
		"where the user selects no node, a want that does not either is nobody's conflict": {
			user(req("u !u")),
			{"a", req("g"), req("u !u g")},
			{"b", ssd + ", " + req("!disk"), ssd + ", " + req("u !u g !disk")},
			{"a", req("h"), ssd + ", " + req("u !u h !disk")},
			{"b", "", req("u !u h")}, {"a", "", req("u !u")},
		},
		"an entry stays ahead of the user's with its identity": {
			{"a", tol("*:1"), tol("*:1")},
			user(tol("*:1", "*:3")),
			{"a", tol("k:2", "*:1"), tol("k:2", "*:1", "*:3")},
			{"a", "", tol("*:3")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := pod(t, "")
			s.play(t, steps)
			require.JSONEq(t, `{"name":"p"}`, s.root.At("metadata").JSON())
		})
	}
}

func TestReleaseTracesAnEditedAffinity(t *testing.T) {
	for _, c := range []struct {
		name                    string
		had, want, edited, left []string
	}{
		{"a requirement added", nil, []string{"g"}, []string{"g u"}, []string{"u"}},
		{"a term added", nil, []string{"g"}, []string{"g", "u"}, []string{"u"}},
		{"an empty term added", nil, []string{"g"}, []string{"g", ""}, []string{""}},
		{"one of the owner's terms deleted", nil, []string{"g", "h"}, []string{"g"}, nil},
		{"the user's part edited", []string{"u"}, []string{"g", "h"}, []string{"v g", "v h"}, []string{"v"}},
		{"the first partial match counts", []string{"u"}, []string{"g", "h"}, []string{"v g h"}, []string{"v h"}},
		{"all of it replaced", []string{"u"}, []string{"g"}, []string{"v g", "w"}, []string{"v g", "w"}},
		{"the largest match counts", []string{"u g", "u"}, []string{"g h"}, []string{"u g h k"}, []string{"u g k", "u k"}},
		{"a smaller match does not", []string{"u v g", "u"}, []string{"g h"}, []string{"u v g h k"}, []string{"u v g k"}},
		{"a later match is larger", []string{"u", "u v g"}, []string{"g h"}, []string{"u v g h k"}, []string{"u v g k"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			spec := func(terms []string) string {
				if terms == nil {
					return ""
				}
				return required(terms...)
			}

			s := pod(t, spec(c.had))
			require.NoError(t, s.own(t, "a", spec(c.want)))
			s.play(t, []step{user(spec(c.edited)), {"a", "", spec(c.left)}})
		})
	}
}

func TestConflicts(t *testing.T) {
	for _, c := range []struct{ name, first, second, want string }{
		{"seconds", tolerating("k:1"), tolerating("k:2"), "but a owns the toleration"},
		{"a label", hdd, ssd, "the node selector disk=ssd is wanted, but a owns the node selector disk=hdd"},
		{"a weight", preferred(1), preferred(2), "the weight 2 for p is wanted, but a owns the weight 1 for p"},
		{"an affinity against a label", ssd, required("!disk"), "that a owns"},
		{"a label against an affinity", required("!disk"), ssd, "that a owns"},
		{"two affinities", required("g"), required("!g"), "that a owns"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := pod(t, "")
			require.NoError(t, s.own(t, "a", c.first))

			err := s.own(t, "b", c.second)
			require.ErrorIs(t, err, nodeselector.ErrConflict)
			require.ErrorContains(t, err, c.want)
		})
	}
}

func TestAnUnchangedWantIsNoConflict(t *testing.T) {
	s := pod(t, "")
	require.NoError(t, s.own(t, "a", ssd))
	s.annotate(
		"b/owned-placement",
		`{"version":1,"sites":[{"path":["spec"],"required":{"want":`+selector("!disk")+`}}]}`,
	)
	require.NoError(t, s.own(t, "a", ssd))
	require.Contains(t, s.record(), "ssd")
}

func TestAProductPastTheLimitIsAnError(t *testing.T) {
	many := func(prefix string) []string {
		var terms []string
		for i := range 101 {
			terms = append(terms, prefix+strconv.Itoa(i))
		}
		return terms
	}
	users, wanted := many("u"), many("g")

	require.Error(t, pod(t, required(users...)).own(t, "a", required(wanted...)))

	s := pod(t, required("u"))
	s.annotate("a/owned-placement", `{"version":1,"sites":[{"path":["spec"],"required":{"want":`+
		selector(wanted...)+`,"had":`+selector(users...)+`}}]}`)
	require.Error(t, s.own(t, "a", ""))
}

func TestOnlyWhatOwnersCreatedGoes(t *testing.T) {
	s := pod(t, "outer: {}")
	s.sites = []site.Site{siteAt("spec", "outer", "inner")}
	s.play(t, []step{{"a", ssd, "outer: {inner: {" + ssd + "}}"}, {"a", "", "outer: {}"}})
}

func TestInheritedFields(t *testing.T) {
	inner := siteAt("spec", "inner")
	inner.Outer = []site.Path{site.ParsePath([]string{"spec"})}
	within := func(outer, fields string) string { return outer + ", inner: {" + fields + "}" }
	const both = "nodeSelector: {disk: hdd, zone: a}"
	const zone = "nodeSelector: {zone: a}"

	for _, c := range []struct {
		name  string
		sites []site.Site
		steps []step
	}{
		{"the copy goes", []site.Site{inner}, []step{user(hdd), {"a", zone, within(hdd, both)}, {"a", "", hdd}}},
		{"an empty field returns in its place", []site.Site{inner}, []step{
			user(within(hdd, "nodeSelector: null")), {"a", zone, within(hdd, both)}, {"a", "", within(hdd, "nodeSelector: null")},
		}},
		{"a copy that differs by now stays", []site.Site{inner}, []step{
			user(hdd), {"a", zone, within(hdd, both)}, user(within(ssd, both)), {"a", "", within(ssd, hdd)},
		}},
		{"a copy of what has gone stays", []site.Site{inner}, []step{
			user(hdd), {"a", zone, within(hdd, both)}, user(within("n: 1", both)), {"a", "", within("n: 1", hdd)},
		}},
		{"the user's own equal value stays", []site.Site{inner}, []step{
			user(within(hdd, hdd)), {"a", zone, within(hdd, both)}, {"a", "", within(hdd, hdd)},
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := pod(t, "")
			s.sites = c.sites
			s.play(t, c.steps)
		})
	}

	t.Run("an outer place that changes too has the claim", func(t *testing.T) {
		s := pod(t, within(hdd, "a: 1"))
		s.sites = []site.Site{siteAt("spec"), inner}

		want := zone + ", " + tolerating("k")
		s.play(t, []step{{"a", want, within(both+", "+tolerating("k"), "a: 1, "+tolerating("k"))}})
		require.Nil(t, parse(t, s.record()).At("sites", "1", "was"))
	})
}

func TestClaimsFollowNamedItems(t *testing.T) {
	s := pod(t, "jobs: [{name: a, "+hdd+"}, {groupName: b}]")
	s.sites = []site.Site{siteAt("spec", "jobs", "*")}
	s.play(t, []step{
		{"a", ssd, "jobs: [{name: a, " + ssd + "}, {groupName: b, " + ssd + "}]"},
		user("jobs: [{groupName: b, " + ssd + "}, {name: a, " + ssd + "}]"),
		{"a", "", "jobs: [{groupName: b}, {name: a, " + hdd + "}]"},
	})
}

func TestPathsInARecord(t *testing.T) {
	s := pod(t, "jobs: [{name: a}, {name: b}, {name: b}, {}], other: {}")
	requirePaths := func(want ...string) {
		t.Helper()

		var got []string
		for _, claims := range parse(t, s.record()).At("sites").Items() {
			got = append(got, claims.At("path").JSON())
		}
		require.Equal(t, want, got)
	}

	s.sites = []site.Site{siteAt("spec", "other"), siteAt("spec", "jobs", "*")}
	require.NoError(t, s.own(t, "a", ssd))
	requirePaths(
		`["spec","other"]`,
		`["spec","jobs","[name=a]"]`,
		`["spec","jobs","[1]"]`,
		`["spec","jobs","[2]"]`,
		`["spec","jobs","[3]"]`,
	)

	// The items that are gone are forgotten. The site that is not looked for is not.
	s.sites = s.sites[1:]
	s.setSpec(t, "jobs: [{name: a}]")
	require.NoError(t, s.own(t, "a", ssd))
	requirePaths(`["spec","other"]`, `["spec","jobs","[name=a]"]`)
}

func TestKeepAnnotations(t *testing.T) {
	s := pod(t, "")
	require.NoError(t, s.own(t, "a", ssd))

	revision, err := s.revise(t, s.root, owner.Request{Owner: "a", KeepAnnotations: true})
	require.NoError(t, err)
	require.JSONEq(t, `{"name":"p","annotations":{}}`, revision.Next.At("metadata").JSON())
}

func TestExcerpt(t *testing.T) {
	sites := []site.Site{siteAt("spec")}

	s := pod(t, "containers: [{name: c}], "+ssd)
	s.annotate("a/owned-placement", "record")
	s.annotate("other", "text")
	got, err := owner.Excerpt(s.object(t), site.Kind{}, sites)
	require.NoError(t, err)
	require.JSONEq(
		t,
		`{"metadata":{"annotations":{"a/owned-placement":"record"}},"spec":{"nodeSelector":{"disk":"ssd"}}}`,
		got.JSON(),
	)

	// An object without the usual metadata is read whole.
	got, err = owner.Excerpt(&corev1.PodList{ListMeta: metav1.ListMeta{Continue: "c"}}, site.Kind{}, sites)
	require.NoError(t, err)
	require.Equal(t, "c", got.TextAt("metadata", "continue"))

	broken := s.object(t)
	broken.Object["spec"] = func() {}
	_, err = owner.Excerpt(broken, site.Kind{}, sites)
	require.Error(t, err)
}
