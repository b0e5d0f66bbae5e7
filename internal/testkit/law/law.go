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

// Check runs a property on a generator of valid values, with Gt and Lt, for each seed.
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

// WaysToSave are the ways in which an editor may save a text, by name.
func WaysToSave() map[string]func(string) string {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	wide := func(order binary.AppendByteOrder, s string) string {
		var b []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
			b = order.AppendUint16(b, unit)
		}
		return string(b)
	}
	return map[string]func(string) string{
		"as it is":         func(s string) string { return s },
		"CRLF":             crlf,
		"CR":               func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"BOM":              func(s string) string { return "\ufeff" + s },
		"UTF-16LE, CRLF":   func(s string) string { return wide(binary.LittleEndian, crlf(s)) },
		"UTF-16BE":         func(s string) string { return wide(binary.BigEndian, s) },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"blank lines":      func(s string) string { return "\n\n" + s + "\n\n" },
	}
}
