package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const contextLines = 3

// change replaces the old lines [from, to) by the new lines [newFrom, newTo).
type change struct{ from, to, newFrom, newTo int }

// unifiedDiff writes the differences between two texts, in the form that
// "patch -p0" applies.
func unifiedDiff(w *bytes.Buffer, name, before, after string) {
	if before == after {
		return
	}
	a := lines(before)
	b := lines(after)
	write := func(mark string, lines []string) {
		for _, line := range lines {
			w.WriteString(mark + line)
			if !strings.HasSuffix(line, "\n") {
				w.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
	if strings.Contains(name, " ") {
		name += "\t" // tells patch where the name ends
	}
	fmt.Fprintf(w, "--- %s\n+++ %s\n", name, name)
	for rest := changes(a, b); len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].from-rest[n-1].to <= 2*contextLines {
			n++
		}
		first := rest[0]
		last := rest[n-1]
		lead := min(contextLines, first.from)
		trail := min(contextLines, len(a)-last.to)
		fmt.Fprintf(w, "@@ -%d,%d +%d,%d @@\n", first.from-lead+1, last.to-first.from+lead+trail, first.newFrom-lead+1, last.newTo-first.newFrom+lead+trail)
		at := first.from - lead
		for _, c := range rest[:n] {
			write(" ", a[at:c.from])
			write("-", a[c.from:c.to])
			write("+", b[c.newFrom:c.newTo])
			at = c.to
		}
		write(" ", a[at:at+trail])
		rest = rest[n:]
	}
}

// changes suits many small edits in a long text, where a general algorithm
// would be quadratic: after each difference it takes the nearest lines that agree.
func changes(a, b []string) (all []change) {
	for i, j := 0, 0; i < len(a) || j < len(b); {
		if i < len(a) && j < len(b) && a[i] == b[j] {
			i = i + 1
			j = j + 1
			continue
		}
		dropped, added := resync(a[i:], b[j:])
		all = append(all, change{i, i + dropped, j, j + added})
		i = i + dropped
		j = j + added
	}
	return all
}

func resync(a, b []string) (dropped, added int) {
	const mostOnShortSide = 8
	agree := func(i, j int) bool {
		return i <= len(a) && j <= len(b) && slices.Equal(a[i:min(i+2, len(a))], b[j:min(j+2, len(b))])
	}
	for distance := 1; distance < len(a)+len(b); distance++ {
		for few := range min(distance/2, mostOnShortSide) + 1 {
			if agree(few, distance-few) {
				return few, distance - few
			}
			if agree(distance-few, few) {
				return distance - few, few
			}
		}
	}
	return len(a), len(b)
}

func dropsLines(before, after string) bool {
	return slices.ContainsFunc(changes(lines(before), lines(after)), func(c change) bool { return c.from < c.to })
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }
