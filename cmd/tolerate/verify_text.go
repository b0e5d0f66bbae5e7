package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
)

// The limits of the text. JSON has everything.
const (
	maxNamesPerReason = 4
	maxMessageLines   = 8
	maxSourceWidth    = 70
	maxOtherKinds     = 8
)

// sourceRow is what came of one source.
type sourceRow struct {
	source            string
	placed, workloads int
	causes            []*cause
}

// cause is one line below a row, for all objects of which the same is said.
type cause struct {
	label, reason string
	subjects      []string
}

func (r *sourceRow) add(label, subject, why string) {
	i := slices.IndexFunc(r.causes, func(c *cause) bool { return c.label == label && c.reason == why })
	if i < 0 {
		i = len(r.causes)
		r.causes = append(r.causes, &cause{label: label, reason: why})
	}

	if subject != "" {
		r.causes[i].subjects = append(r.causes[i].subjects, subject)
	}
}

// The ranks of rows, in the order in which they are printed.
const (
	someNotPlaced = iota
	someUnverified
	allPlaced
)

func (r *sourceRow) rank() int {
	switch {
	case r.placed < r.workloads:
		return someNotPlaced
	case len(r.causes) > 0:
		return someUnverified
	default:
		return allPlaced
	}
}

// commonCauses returns the reasons that hold for many sources, with those sources. Each takes one line for all of them.
func (v verdict) commonCauses() []*cause {
	var all []*cause
	byReason := map[string]*cause{}

	// The entries are in the order of their sources.
	for _, u := range v.Unverified {
		_, why := u.split()
		if byReason[why] == nil {
			byReason[why] = &cause{label: "unverified", reason: why}
			all = append(all, byReason[why])
		}

		c := byReason[why]
		if len(c.subjects) == 0 || c.subjects[len(c.subjects)-1] != u.Source {
			c.subjects = append(c.subjects, u.Source)
		}
	}

	return slices.DeleteFunc(all, func(c *cause) bool { return len(c.subjects) <= maxNamesPerReason })
}

// split returns what is unverified within its source, and why.
func (u unverified) split() (subject, why string) {
	if u.Object == nil {
		return u.Release, u.Reason
	}

	subject = u.Object.String()

	return subject, strings.TrimPrefix(u.Reason, subject+": ")
}

// rows leaves out what the common causes say.
func (v verdict) rows(common []*cause) []*sourceRow {
	bySource := map[string]*sourceRow{}
	rowOf := func(source string) *sourceRow {
		if bySource[source] == nil {
			bySource[source] = &sourceRow{source: shell.Printable(source)}
		}
		return bySource[source]
	}

	for _, w := range v.Workloads {
		row := rowOf(w.Source)
		row.workloads++
		if w.Placed {
			row.placed++
		} else {
			row.add("not placed", w.Workload.String(), w.Reason)
		}
	}

	for _, u := range v.Unverified {
		subject, why := u.split()
		if !slices.ContainsFunc(common, func(c *cause) bool { return c.reason == why }) {
			rowOf(u.Source).add("unverified", subject, why)
		}
	}

	return slices.SortedFunc(maps.Values(bySource), func(a, b *sourceRow) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(a.source, b.source))
	})
}

// text returns a table by source, with the failures first, and then the totals.
func (v verdict) text() []byte {
	common := v.commonCauses()
	rows := v.rows(common)

	width := len("SOURCE")
	for _, row := range rows {
		width = max(width, min(len(row.source), maxSourceWidth))
	}

	var lines []string
	for _, row := range rows {
		if row.rank() == allPlaced {
			lines = append(lines, commonLines(common, width)...)
			common = nil
		}

		share := "-"
		if row.workloads > 0 {
			share = fmt.Sprintf("%d of %d", row.placed, row.workloads)
		}
		lines = append(lines, fmt.Sprintf("%-*s  %s", width, row.source, share))

		for _, c := range row.causes {
			lines = append(lines, c.lines()...)
		}
	}
	lines = append(lines, commonLines(common, width)...)

	if len(lines) > 0 {
		lines = slices.Concat([]string{fmt.Sprintf("%-*s  PLACED", width, "SOURCE")}, lines, []string{""})
	}

	if len(v.OtherKinds) > 0 {
		kinds := strings.Join(spell.Few(v.OtherKinds, maxOtherKinds), ", ")
		lines = append(lines, "not known, and taken to make no pods: "+shell.Printable(kinds))
	}

	total := fmt.Sprintf("%d of %s placed", v.placed(), count(len(v.Workloads), "workload"))
	if len(v.Unverified) > 0 {
		total += fmt.Sprintf("; %d unverified", len(v.Unverified))
	}

	return []byte(strings.Join(append(lines, total), "\n") + "\n")
}

func commonLines(common []*cause, width int) []string {
	var lines []string
	for _, c := range common {
		sources := fmt.Sprintf("%s and %d more", shell.Printable(c.subjects[0]), len(c.subjects)-1)
		lines = append(lines, fmt.Sprintf("%-*s  -", width, sources))
		lines = append(lines, (&cause{label: c.label, reason: c.reason}).lines()...)
	}

	return lines
}

// lines indents the further lines of a program's message.
func (c *cause) lines() []string {
	text := c.reason
	if len(c.subjects) > 0 {
		text = strings.Join(spell.Few(c.subjects, maxNamesPerReason), ", ") + ": " + text
	}

	all := slices.DeleteFunc(strings.Split(text, "\n"), isBlank)
	if len(all) > maxMessageLines {
		all = append(all[:maxMessageLines], "(-o json has the rest)")
	}

	prefix := "  " + c.label + ": "
	for i, line := range all {
		all[i] = prefix + shell.Printable(strings.ReplaceAll(line, "\t", "  "))
		prefix = "    "
	}

	return all
}
