package main

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/patch"
)

// summaryAfter returns what a run prints at its end, after it has been given some warnings.
func summaryAfter(warn func(a *app)) string {
	var stderr bytes.Buffer
	a := newApp(nil, io.Discard, &stderr)
	warn(a)
	a.printSummary()
	return stderr.String()
}

func TestWhatIsNotForPodsTakesOneLine(t *testing.T) {
	notJudged := func(kind string) []patch.Finding {
		return []patch.Finding{
			{Target: patch.Target{Kind: kind, Name: "x"}, Code: finding.NotForPods, Message: "is not judged"},
		}
	}

	got := summaryAfter(func(a *app) {
		a.tally.walked = true
		a.passOver("a.yaml", notJudged("DeviceTaintRule"))
		a.passOver("b.yaml", notJudged("ManagedCluster"))
	})

	require.Equal(t, "tolerate: a.yaml: DeviceTaintRule x: is not judged [not-for-pods]; likewise ManagedCluster x\n"+
		"tolerate: handled 0 files and 0 workloads; not handled: 2 device or cluster objects\n", got)
}

func TestWarningsAreFolded(t *testing.T) {
	// Each warning is spelled as its code, its text and its subject, one letter each.
	for _, c := range []struct {
		name, warnings string
		want           []string
	}{
		{"the same text", "a1x a1y a1z", []string{"a1x; likewise y, z"}},
		{"the very same line", "a1x a1x", []string{"a1x"}},
		{"other texts and codes", "a1x a2x b1x", []string{"a1x", "a2x", "b1x"}},
		{"too many texts", "a1x a2x a3x a4x a5x a6x a7y a1z b1x", []string{"a1x; likewise z", "a2x", "a3x", "a4x", "a5x", "a6x; likewise y", "b1x"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var all warnings
			for _, line := range strings.Fields(c.warnings) {
				all.add(warning{code: line[:1], text: line[1:2], subject: line[2:], line: line})
			}

			var got []string
			for _, group := range all.groups {
				got = append(got, group.String())
			}
			require.Equal(t, c.want, got)
		})
	}
}

func TestAnObjectWithoutANameGoesByItsFile(t *testing.T) {
	got := summaryAfter(func(a *app) {
		a.warn("a.yaml", []patch.Finding{{Code: "c", Message: "m"}})
		a.warn("b.yaml", []patch.Finding{{Code: "c", Message: "m"}})
	})

	require.Equal(t, "tolerate: a.yaml: m [c]; likewise b.yaml\n", got)
}

func TestListFew(t *testing.T) {
	twenty := strings.Repeat("a, ", 19) + "a"

	require.Equal(t, twenty, listFew(slices.Repeat([]string{"a"}, 20)))
	require.Equal(t, twenty+" and 1 more", listFew(slices.Repeat([]string{"a"}, 21)))
}

func TestFindingLines(t *testing.T) {
	for want, found := range map[string]patch.Finding{
		"a.yaml:3:9: error: Pod web: spec: m [c]":                   {Line: 3, Column: 9, Severity: patch.SeverityError, Target: patch.Target{Kind: "Pod", Name: "web"}, Field: "spec"},
		"a.yaml: Pod: m [c]":                                        {Target: patch.Target{Kind: "Pod"}},
		"a.yaml: " + patch.Target{Name: "web"}.String() + ": m [c]": {Target: patch.Target{Name: "web"}},
		"a.yaml: m [c]":                                             {},
	} {
		found.Message = "m"
		found.Code = "c"
		require.Equal(t, want, fileFinding{File: "a.yaml", Finding: found}.String())
	}
}

func TestTally(t *testing.T) {
	counts := tally{files: 1, workloads: 2}
	require.Equal(t, "handled 1 file and 2 workloads", counts.String())

	for _, code := range []string{finding.Release, finding.UnknownKind, finding.NoKind, finding.NoKey, finding.NoSite, finding.Encrypted, finding.Finished, "odd", "odd"} {
		counts.skip(reasonFor(code))
	}
	require.Equal(t, "handled 1 file and 2 workloads; not handled: 1 encrypted workload, 1 finished workload, "+
		"1 missing pod template, 2 odd cases, 1 release, 1 unknown kind, 1 unreached workload, 1 values file", counts.String())
}
