// Package source turns bytes, as people save them, into UTF-8 text, and
// positions in that text back into positions in the bytes.
//
// Parsers work on the text alone, and report an [Error] at an offset in it. Only
// then are lines and columns counted:
//
//	file, refusal := source.Decode("\ufeffa\nb")        // file.Text is "a\nb"
//	located := file.Locate(source.Errorf(2, "b", "no")) // offset 5, line 2, column 1
//
// A [File] is read whole, and can be written back in its own encoding. A [Stream]
// is read a [Piece] at a time, so that its size does not matter.
package source

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// BOM is the byte-order mark, in UTF-8.
const BOM = "\ufeff"

// The byte-order marks of UTF-16, which is what Windows PowerShell writes with ">".
const (
	littleEndianBOM = "\xff\xfe"
	bigEndianBOM    = "\xfe\xff"
)

// MaxManifest is the limit on the text of manifests that is in memory at once.
const MaxManifest = 128 << 20

func manifestTooLong() *Located { return TooLong("128 MiB") }

// decoder reads UTF-8, or what a byte-order mark announces. It passes invalid
// UTF-8 through, so that checkText can say where it is.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// form is how a text was saved, which its offsets and its rewriting depend on.
// The zero form is UTF-8 without a byte-order mark.
type form struct {
	bom      string
	encoding encoding.Encoding
	isUTF16  bool
}

// formOf tells the form from the first bytes.
func formOf(raw string) form {
	switch {
	case strings.HasPrefix(raw, BOM):
		return form{bom: BOM, encoding: unicode.UTF8BOM}
	case strings.HasPrefix(raw, littleEndianBOM):
		return form{bom: littleEndianBOM, encoding: unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), isUTF16: true}
	case strings.HasPrefix(raw, bigEndianBOM):
		return form{bom: bigEndianBOM, encoding: unicode.UTF16(unicode.BigEndian, unicode.UseBOM), isUTF16: true}
	}
	return form{}
}

// firstPiece returns text as the piece that follows the byte-order mark.
func (f form) firstPiece(text string) Piece {
	return Piece{
		Text:    text,
		origin:  Position{Offset: len(f.bom), Line: 1, Column: 1},
		isUTF16: f.isUTF16,
	}
}

// File is the whole of a decoded input.
type File struct {
	Piece
	form form
}

// Decode reads UTF-8, or UTF-16 with a byte-order mark. It refuses what Encode
// could not give back byte for byte.
func Decode(raw string) (File, *Located) {
	text, _, err := transform.String(decoder(), raw)
	savedAs := formOf(raw)
	file := File{Piece: savedAs.firstPiece(text), form: savedAs}

	// The decoder reports no damage, but writes U+FFFD in its place. So only encoding again shows it.
	isDamaged := savedAs.isUTF16 && string(file.Encode([]byte(text))) != raw
	if err != nil || isDamaged {
		at := max(0, strings.IndexRune(text, utf8.RuneError))
		return file, file.Locate(Errorf(at, "", "the UTF-16 text is cut short or damaged"))
	}

	if fault := checkText(text, 0); fault != nil {
		return file, file.Locate(fault)
	}
	return file, nil
}

// DecodeManifest is Decode for a stream of manifests.
func DecodeManifest(src []byte) (File, *Located) {
	if len(src) > MaxManifest {
		return File{}, manifestTooLong()
	}
	return Decode(string(src))
}

// Encode returns UTF-8 text in the file's own encoding. It may reuse text.
func (f File) Encode(text []byte) []byte {
	if f.form.bom == "" {
		return text
	}

	encoded, _ := f.form.encoding.NewEncoder().Bytes(text) //nolint:errcheck // These encodings hold every rune.
	return encoded
}

// checkText refuses text[from:] if it is not text at all.
func checkText(text string, from int) *Error {
	if i := strings.IndexByte(text[from:], 0); i >= 0 {
		return Errorf(from+i, "\x00",
			"found a NUL byte, as in UTF-32 or in UTF-16 without a byte-order mark; save the text as UTF-8")
	}
	if utf8.ValidString(text[from:]) {
		return nil
	}

	// The text has an invalid byte, so this ends. A U+FFFD that is really there has a size of 3.
	for at := from; ; {
		c, size := utf8.DecodeRuneInString(text[at:])
		if c == utf8.RuneError && size == 1 {
			return Errorf(at, text[at:at+1], "the text is not UTF-8; save it as UTF-8")
		}
		at += size
	}
}
