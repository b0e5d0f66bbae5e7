// Package source turns bytes, as people save them, into UTF-8 text, and
// positions in that text back into positions in the bytes.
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

// MaxManifest is the limit on the text of manifests that is in memory at once.
const MaxManifest = 128 << 20

// decoder reads UTF-8, or what a byte-order mark announces. It passes invalid
// UTF-8 through, so that checkText can say where it is.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// form is how a text was saved, which its offsets and its rewriting depend on.
type form struct {
	mark     string
	encoding encoding.Encoding
	wide     bool
}

func formOf(raw string) form {
	for _, f := range []form{
		{BOM, unicode.UTF8BOM, false},
		{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), true},
		{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.UseBOM), true},
	} {
		if strings.HasPrefix(raw, f.mark) {
			return f
		}
	}
	return form{}
}

func (f form) start(text string) Piece {
	return Piece{Text: text, origin: Position{len(f.mark), 1, 1}, wide: f.wide}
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
	f := File{form: formOf(raw)}
	f.Piece = f.form.start(text)
	if err != nil || f.wide && string(f.Encode([]byte(text))) != raw {
		at := max(0, strings.IndexRune(text, utf8.RuneError))
		return f, f.Locate(Errorf(at, "", "the UTF-16 text is cut short or damaged"))
	}
	if e := checkText(text, 0); e != nil {
		return f, f.Locate(e)
	}
	return f, nil
}

// DecodeManifest is Decode for a stream of manifests.
func DecodeManifest(src []byte) (File, *Located) {
	if len(src) > MaxManifest {
		return File{}, TooLong("128 MiB")
	}
	return Decode(string(src))
}

// Encode returns UTF-8 text in the file's own encoding. It may reuse text.
func (f File) Encode(text []byte) []byte {
	switch {
	case f.form.mark == "":
		return text
	case len(text) == 0:
		return []byte(f.form.mark)
	}
	encoded, _ := f.form.encoding.NewEncoder().Bytes(text) // these encodings hold every rune
	return encoded
}

// checkText refuses text[from:] if it is not text at all.
func checkText(text string, from int) *Error {
	if i := strings.IndexByte(text[from:], 0); i >= 0 {
		return Errorf(from+i, "\x00", "found a NUL byte, as in UTF-32 or in UTF-16 without a byte-order mark; save the text as UTF-8")
	}
	if utf8.ValidString(text[from:]) {
		return nil
	}
	for at := from; ; {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == utf8.RuneError && size == 1 {
			return Errorf(at, text[at:at+1], "the text is not UTF-8; save it as UTF-8")
		}
		at += size
	}
}
