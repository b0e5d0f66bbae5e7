// Package source turns bytes, as people save them, into UTF-8 text, and
// positions in that text back into positions in the bytes.
package source

import (
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// BOM is the byte-order mark, in UTF-8.
const BOM = "\ufeff"

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// File is decoded input.
type File struct {
	// Text is what parsers read, and what the offsets of their errors refer to.
	Text string

	// Text matches decoded rune for rune, after skipped runes.
	decoded string
	skipped int

	bom   bool
	utf16 byteOrder // nil for UTF-8
}

// Decode reads UTF-8, or UTF-16 with a byte-order mark. It loses nothing:
// Encode gives the same bytes back.
func Decode(raw string) (File, *Error) {
	var f File
	switch {
	case strings.HasPrefix(raw, "\xff\xfe"):
		f.utf16 = binary.LittleEndian
	case strings.HasPrefix(raw, "\xfe\xff"):
		f.utf16 = binary.BigEndian
	}
	whole := true
	if f.utf16 != nil {
		raw, whole = fromUTF16(raw, f.utf16)
	}
	f.decoded, f.bom = strings.CutPrefix(raw, BOM)
	f.Text = f.decoded

	if !whole {
		return f, f.Locate(Errorf(len(f.Text), "", "the UTF-16 text is cut short or damaged"))
	}
	if i := strings.IndexByte(f.Text, 0); i >= 0 {
		return f, f.Locate(Errorf(i, "\x00", "found a NUL byte, as in UTF-32 or in UTF-16 without a byte-order mark; save the text as UTF-8"))
	}
	if !utf8.ValidString(f.Text) {
		i := firstInvalid(f.Text)
		return f, f.Locate(Errorf(i, f.Text[i:i+1], "the text is not UTF-8; save it as UTF-8"))
	}
	return f, nil
}

// Encode returns UTF-8 text in the file's own encoding. It may reuse text.
func (f File) Encode(text []byte) []byte {
	if f.utf16 == nil {
		if f.bom {
			return append([]byte(BOM), text...)
		}
		return text
	}
	out := f.utf16.AppendUint16(make([]byte, 0, 2*len(text)+2), 0xfeff)
	var units [2]uint16
	for _, r := range string(text) {
		for _, u := range utf16.AppendRune(units[:0], r) {
			out = f.utf16.AppendUint16(out, u)
		}
	}
	return out
}

// fromUTF16 stops at damage, where utf16.Decode would replace it in silence.
func fromUTF16(raw string, order byteOrder) (text string, whole bool) {
	var b strings.Builder
	b.Grow(len(raw) / 2)
	for rest := []byte(raw); len(rest) > 0; rest = rest[2:] {
		if len(rest) < 2 {
			return b.String(), false
		}
		r := rune(order.Uint16(rest))
		if utf16.IsSurrogate(r) {
			rest = rest[2:]
			if len(rest) < 2 {
				return b.String(), false
			}
			r = utf16.DecodeRune(r, rune(order.Uint16(rest)))
			if r == utf8.RuneError {
				return b.String(), false
			}
		}
		b.WriteRune(r)
	}
	return b.String(), true
}

func firstInvalid(s string) int {
	for i, r := range s {
		if r == utf8.RuneError && !strings.HasPrefix(s[i:], string(utf8.RuneError)) {
			return i
		}
	}
	return len(s)
}

// MaxManifest is the limit on a stream of manifests.
const MaxManifest = 128 << 20

// DecodeManifest is Decode for a stream of manifests.
func DecodeManifest(src []byte) (File, *Error) {
	if len(src) > MaxManifest {
		return File{}, tooLong("128 MiB")
	}
	return Decode(string(src))
}

func tooLong(limit string) *Error {
	e := Errorf(0, "", "the input is longer than %s, which is the limit", limit)
	e.Line = 1
	e.Column = 1
	return e
}
