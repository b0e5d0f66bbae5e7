package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
)

// reason is why something was not handled, as a noun that takes an "s".
type reason string

const (
	ignored    reason = "folder of git's own" // is not worth a word
	template   reason = "template"
	unreadable reason = "unreadable file"
	excluded   reason = "excluded path"
	hidden     reason = "hidden path"
	linked     reason = "linked folder"
	special    reason = "special file"
)

// reasonFor names what the library passed over, by its code.
func reasonFor(code string) reason {
	return cmp.Or(map[string]reason{
		finding.Release:     "release",
		finding.UnknownKind: "unknown kind",
		finding.NoKind:      "values file",
		finding.NoKey:       "unreached workload",
		finding.NoSite:      "missing pod template",
		finding.Fragment:    "patch file",
		finding.Encrypted:   "encrypted workload",
		finding.Finished:    "finished workload",
	}[code], reason(code+" case"))
}

// tally is what a run has handled, and what not.
type tally struct {
	walked           bool
	files, workloads int
	skipped          map[reason]int
}

func (t *tally) skip(r reason) {
	if t.skipped == nil {
		t.skipped = map[reason]int{}
	}
	if r != ignored {
		t.skipped[r]++
	}
}

func (t *tally) String() string {
	line := fmt.Sprintf("handled %s and %s", count(t.files, "file"), count(t.workloads, "workload"))
	var rest []string
	for _, r := range slices.Sorted(maps.Keys(t.skipped)) {
		rest = append(rest, count(t.skipped[r], string(r)))
	}
	if len(rest) > 0 {
		line += "; not handled: " + strings.Join(rest, ", ")
	}
	return line
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
