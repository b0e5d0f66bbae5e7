package main

import (
	"bytes"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// unifiedDiff returns the differences between two texts, in the form that
// "patch -p0" applies.
func unifiedDiff(name string, before, after []byte) []byte {
	if strings.Contains(name, " ") {
		name += "\t" // tells patch where the name ends
	}
	text := diff.Diff(name, asUTF8(before), name, asUTF8(after))
	return bytes.TrimPrefix(text, []byte("diff "+name+" "+name+"\n"))
}

// asUTF8 is for text that is already known to decode.
func asUTF8(text []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return decoded
}
