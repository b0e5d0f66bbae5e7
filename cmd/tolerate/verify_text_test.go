package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

func TestVerdictText(t *testing.T) {
	const head = "SOURCE  PLACED\n"

	in := func(sources string) (all []unverified) {
		for _, source := range strings.Fields(sources) {
			all = append(all, unverified{Source: source, Reason: "why"})
		}
		return all
	}
	pod := &patch.Target{Kind: "Pod", Name: "p"}

	for _, c := range []struct {
		name    string
		verdict verdict
		want    string
	}{
		{"nothing", verdict{}, "0 of 0 workloads placed\n"},
		{
			"a release",
			verdict{Unverified: []unverified{{Source: "a", Release: "HelmRelease r", Reason: "why"}}},
			head + "a       -\n  unverified: HelmRelease r: why\n\n0 of 0 workloads placed; 1 unverified\n",
		},
		{
			"an object is named once",
			verdict{Unverified: []unverified{{Source: "a", Object: pod, Reason: "Pod p: why"}}},
			head + "a       -\n  unverified: Pod p: why\n\n0 of 0 workloads placed; 1 unverified\n",
		},
		{
			"one source many times",
			verdict{Unverified: in("a a a a a")},
			head + "a       -\n  unverified: why\n\n0 of 0 workloads placed; 5 unverified\n",
		},
		{
			"a common cause alone",
			verdict{Unverified: in("a b c d e")},
			head + "a and 4 more  -\n  unverified: why\n\n0 of 0 workloads placed; 5 unverified\n",
		},
		{
			"labels and reasons keep their own lines",
			verdict{
				Workloads: []judgedWorkload{
					{Workload: *pod, Source: "a", Reason: "why"},
					{Workload: *pod, Source: "a", Reason: "else"},
				},
				Unverified: in("a"),
			},
			head + "a       0 of 2\n  not placed: Pod p: why\n  not placed: Pod p: else\n  unverified: why\n\n" +
				"0 of 2 workloads placed; 1 unverified\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, string(c.verdict.text())) })
	}
}

func TestALongMessageIsCut(t *testing.T) {
	for _, c := range []struct {
		name  string
		lines int
		last  string
	}{
		{"at the limit", 8, "    a  b"},
		{"over it", 9, "    (-o json has the rest)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := (&cause{label: "l", reason: strings.Repeat("a\tb\n", c.lines)}).lines()

			require.Len(t, got, c.lines)
			require.Equal(t, c.last, got[len(got)-1])
		})
	}
}

func TestBriefWarnings(t *testing.T) {
	long := strings.Repeat("n", 130)

	for _, c := range []struct{ name, others, want string }{
		{"no others", "", "w"},
		{"a few", "a b", "w; likewise a, b"},
		{"one long name", long, "w; likewise " + long},
		{"a long name after another", "a " + long, "w; likewise a and 1 more, which -o json lists"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, (&warningGroup{line: "w", others: strings.Fields(c.others)}).brief())
		})
	}
}

func TestOnlyAWalkWithJSONIsBrief(t *testing.T) {
	for _, c := range []struct {
		name                      string
		keepsAll, walked, isBrief bool
	}{
		{"both", true, true, true},
		{"no walk", true, false, false},
		{"no JSON", false, true, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := summaryAfter(func(a *app) {
				a.warnings.keepsAll = c.keepsAll
				a.tally.walked = c.walked
				for _, name := range []string{"a", "b", "c"} {
					a.warnOfPath(strings.Repeat(name, 100), unreadable, "is odd")
				}
				require.Equal(t, c.keepsAll, len(a.warnings.others) == 3)
			})

			require.Equal(t, c.isBrief, strings.Contains(got, "which -o json lists"), got)
		})
	}
}

func TestARemarkHasAnObjectOnlyIfOneIsKnown(t *testing.T) {
	for name, c := range map[string]struct{ given, want *patch.Target }{
		"neither": {&patch.Target{}, nil},
		"a kind":  {&patch.Target{Kind: "Pod"}, &patch.Target{Kind: "Pod"}},
		"a name":  {&patch.Target{Name: "p"}, &patch.Target{Name: "p"}},
	} {
		t.Run(name, func(t *testing.T) {
			a := &app{}
			a.warnings.keepsAll = true

			a.warn("a.yaml", []patch.Finding{{Target: *c.given, Code: "a b", Message: "m"}})

			require.Equal(t, []remark{{File: "a.yaml", Object: c.want, Code: "a-b", Message: "m"}}, a.warnings.others)
		})
	}
}
