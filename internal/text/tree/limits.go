package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/text/source"
)

// MaxDepth is the limit on nesting, for every reader that makes a tree.
const MaxDepth = 200

// maxExpansion is the limit on a document's size with its aliases written out,
// as a multiple of its text. Aliases of aliases grow exponentially.
const maxExpansion = 100

// maxValues bounds the memory of one document, since a value takes hundreds of
// bytes however short its text is.
const maxValues = 1_000_000

// TooDeep is the error for what passes MaxDepth.
func TooDeep(at int) *source.Error {
	return source.Errorf(at, "", "nested more than %d deep, which is the limit", MaxDepth)
}

func tooManyValues(at int) *source.Error {
	return source.Errorf(at, "", "one document has more than 1,000,000 values, which is the limit")
}

// hasTooManyValues estimates the values in YAML by counting what may come before
// one. It cannot wait for the parser, which would take the memory first.
func hasTooManyValues(text string, start int) bool {
	// A value takes at least a byte.
	if len(text)-start <= maxValues {
		return false
	}

	values := 0
	for line := range structureLines(text, start) {
		values++
		for _, mark := range []string{",", "[", "{", ": ", "- "} {
			values += strings.Count(line.Text, mark)
		}
	}
	return values > maxValues
}
