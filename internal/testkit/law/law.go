// Package law supports this module's property tests. Each law is a fuzz target
// whose corpus is a range of seeds, so that "go test" runs it quickly and
// "go test -fuzz" for as long as one likes.
package law

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"tolerate.example/tolerate/toleration/tolerationtest"
)

// Check runs a property once for each seed from 0 to seeds-1. It passes a generator
// of valid values, which include Gt and Lt.
func Check(f *testing.F, seeds uint64, property func(t *testing.T, g *tolerationtest.Generator, seed uint64)) {
	for seed := range seeds {
		f.Add(seed)
	}

	f.Fuzz(func(t *testing.T, seed uint64) {
		g := tolerationtest.NewGenerator(seed)
		g.Features.ComparisonOperators = true
		property(t, g, seed)
	})
}

// WaysToSave returns the ways in which an editor may save a text, by name.
func WaysToSave() map[string]func(string) string {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

	return map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"CRLF":             crlf,
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"UTF-16LE, CRLF":   func(s string) string { return asUTF16(binary.LittleEndian, crlf(s)) },
		"UTF-16BE":         func(s string) string { return asUTF16(binary.BigEndian, s) },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"blank lines":      func(s string) string { return "\n\n" + s + "\n\n" },
	}
}

// asUTF16 encodes a text, after a byte-order mark.
func asUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}
