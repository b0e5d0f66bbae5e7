package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
	"tolerate.example/tolerate/internal/text/shell"
)

// replaceFiles writes the new texts to their files: all of them, or none.
func (a *app) replaceFiles(files []replace.File) error {
	losses, err := replace.Files(files)
	for _, loss := range losses {
		a.warnOfPath(loss.Path, "replaced", "is read-only, so it is replaced by a new file, without "+loss.What)
	}

	var failed *replace.Error
	if errors.As(err, &failed) {
		return errors.Join(blame(failed.Path, failed.Err), failed.Outcome)
	}

	return err
}

var (
	errDiffOfUTF16 = errors.New(
		"the file is in UTF-16, so a diff cannot be applied to it; use -i or --check, or save it as UTF-8")
	errJSONInStream = errors.New("this JSON cannot be part of a YAML stream; give it on its own, or use -i")
)

// unifiedDiff returns the changes to a file in the form that "patch -p0" applies.
func unifiedDiff(f replace.File) ([]byte, error) {
	if !utf8.Valid(f.Before) && !bytes.Equal(f.Before, f.After) {
		return nil, blame(f.Path, errDiffOfUTF16)
	}

	name := displayName(f.Path)
	switch {
	case shell.Printable(name) != name:
		name = strconv.Quote(name)
	case strings.Contains(name, " "):
		name += "\t" // tells patch where the name ends
	}

	text := diff.Diff(name, f.Before, name, f.After)

	return bytes.TrimPrefix(text, []byte("diff "+name+" "+name+"\n")), nil
}

// joinStreams makes one stream of the new texts. One file keeps its encoding, and several become UTF-8.
func joinStreams(files []replace.File) ([]byte, error) {
	if len(files) == 1 {
		return files[0].After, nil
	}

	var stream bytes.Buffer
	for i, f := range files {
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), f.After)
		if err != nil {
			return nil, blame(f.Path, err)
		}

		startsAsJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
		if startsAsJSON && !isYAMLToo(text) {
			return nil, blame(f.Path, errJSONInStream)
		}

		// kubectl reads a stream that starts with a brace as JSON, and would fail at the next file.
		if i > 0 || startsAsJSON {
			stream.WriteString("---\n")
		}
		stream.Write(text)
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			stream.WriteByte('\n')
		}
	}

	return stream.Bytes(), nil
}

// surrogateEscape matches the first half of a pair such as \ud83d\ude00, unless its backslash is itself escaped.
var surrogateEscape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|[^\\])(\\\\)*\\u[dD][89abAB]`)
})

// isYAMLToo reports whether a text that starts with a brace is a YAML document.
// Most JSON is, but YAML has neither surrogate pairs nor several values in a row.
func isYAMLToo(text []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(text))

	var value json.RawMessage
	if err := decoder.Decode(&value); err != nil {
		return true // the library has read it, so what is not JSON is YAML in braces
	}
	if surrogateEscape().Match(value) {
		return false
	}

	hasSecondValue := decoder.Decode(&value) == nil

	return !hasSecondValue
}
