package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
)

// reason says why something was not handled. It is a noun whose plural takes an "s".
// Package walk has more of them, and reasonFor those of the library.
type reason string

const (
	template   reason = "template"
	unreadable reason = "unreadable file"
)

// reasonFor names what the library passed over, by the code of its finding.
func reasonFor(code string) reason {
	switch code {
	case finding.Release, noChart:
		return "release"
	case finding.UnknownKind:
		return "unknown kind"
	case finding.NoKind:
		return "values file"
	case finding.NoKey:
		return "unreached workload"
	case finding.NoSite:
		return "missing pod template"
	case finding.Fragment:
		return "patch file"
	case finding.OtherPatch:
		return "patch setting"
	case finding.Embedded:
		return "embedded workload"
	case finding.Encrypted:
		return "encrypted workload"
	case finding.Finished:
		return "finished workload"
	case finding.NotForPods:
		return "device or cluster object"
	case finding.NotTaken:
		return "other object"
	default:
		return reason(code + " case")
	}
}

// tally counts what a run has handled, and what it has not.
type tally struct {
	walked           bool // whether any path was a folder; only then is the tally printed
	files, workloads int
	releases         int // whose charts were rendered
	skipped          map[reason]int
}

func (t *tally) skip(why reason) {
	if t.skipped == nil {
		t.skipped = map[reason]int{}
	}

	t.skipped[why]++
}

// String returns a line such as "handled 3 files and 2 workloads; not handled: 1 template".
func (t *tally) String() string {
	line := fmt.Sprintf("handled %s and %s", count(t.files, "file"), count(t.workloads, "workload"))
	if t.releases > 0 {
		line += ", with those of " + count(t.releases, "release")
	}
	if len(t.skipped) == 0 {
		return line
	}

	var counts []string
	for _, why := range slices.Sorted(maps.Keys(t.skipped)) {
		counts = append(counts, count(t.skipped[why], string(why)))
	}

	return line + "; not handled: " + strings.Join(counts, ", ")
}

// count returns "1 file" or "2 files".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}

	return fmt.Sprintf("%d %s", n, noun)
}
