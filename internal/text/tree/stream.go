package tree

import (
	"iter"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// These functions cut a long text into parts without parsing it, so that the
// parts can be parsed one at a time, or several at once.

// The markers that start and end a YAML document.
const (
	startMarker = "---"
	endMarker   = "..."
)

// Bounds yields the start and the end of what stands between a stream's markers.
func Bounds(text string) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for start := 0; start < len(text); {
			from, to, next := nextDocument(text, start)
			start = next
			if from >= to {
				continue
			}
			if !yield(from, to) {
				return
			}
		}
	}
}

// nextDocument returns the bounds of the document at start, which may be empty,
// and where to look for the next one. A marker at the start of a line always
// ends a document, even inside quotes, so no parsing is needed.
//
// Joining files leaves a byte-order mark before or after a marker. It belongs
// to no document.
func nextDocument(text string, start int) (from, to, next int) {
	// A marker that has content on its line, as in "--- !tag", stays in the document.
	if isLoneMarker(text, start, startMarker) {
		start = source.NextLine(text, start)
		if isDocumentMarker(text, skipBOM(text, start)) {
			return start, start, start
		}
	}
	from = skipBOM(text, start)

	// Directives, such as "%YAML 1.1", belong to the document that the next marker starts.
	inDirectives := strings.HasPrefix(text[SkipGap(text, from):], "%")

	for line := start; line < len(text); line = source.NextLine(text, line) {
		at := skipBOM(text, line)
		if isLoneMarker(text, at, endMarker) {
			return min(from, line), line, source.NextLine(text, line)
		}
		if !isMarker(text, at, startMarker) {
			continue
		}

		switch {
		case inDirectives:
			inDirectives = false
		case line > start:
			return from, line, line
		case at > line:
			// The text starts with a byte-order mark and a marker. Start again at the marker.
			return at, at, at
		}
	}
	return from, len(text), len(text)
}

// ItemBounds returns where each item of a block list under a top-level key
// starts, and then where the last one ends. It goes by indentation alone, so a
// bound may fall inside quotes. Without such a list there is only one bound.
func ItemBounds(text, key string) []int {
	var bounds []int
	listIndent := -1

	line := source.NextLine(text, findLoneKey(text, key))
	for ; line < len(text); line = source.NextLine(text, line) {
		at := skipBlanks(text, line)
		if endsLine(text, at) {
			continue
		}

		indent := at - line
		if listIndent < 0 {
			listIndent = indent
		}
		if indent > listIndent {
			continue
		}
		if indent < listIndent || !isMarker(text, at, "-") {
			break
		}
		bounds = append(bounds, line)
	}
	return append(bounds, line)
}

// findLoneKey returns the first line that holds a top-level key and no value. If
// there is none, it returns the end of the text.
func findLoneKey(text, key string) int {
	key += ":"
	for line := 0; line < len(text); line = source.NextLine(text, line) {
		if strings.HasPrefix(text[line:], key) && endsLine(text, line+len(key)) {
			return line
		}
	}
	return len(text)
}

func skipBOM(text string, at int) int {
	if strings.HasPrefix(text[at:], source.BOM) {
		return at + len(source.BOM)
	}
	return at
}

// isMarker reports whether marker stands at an offset as a word of its own.
func isMarker(text string, at int, marker string) bool {
	rest, ok := strings.CutPrefix(text[at:], marker)
	return ok && (rest == "" || source.IsSpace(rest[0]))
}

// isLoneMarker reports whether marker stands at an offset, with at most a comment after it.
func isLoneMarker(text string, at int, marker string) bool {
	return isMarker(text, at, marker) && endsLine(text, at+len(marker))
}

func isDocumentMarker(text string, at int) bool {
	return isMarker(text, at, startMarker) || isMarker(text, at, endMarker)
}
