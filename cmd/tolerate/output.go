package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tolerate.example/tolerate/internal/text/shell"
)

// edited is a file before and after an edit.
type edited struct {
	path          string
	before, after []byte
}

// unifiedDiff returns the differences in the form that "patch -p0" applies.
func (e edited) unifiedDiff() ([]byte, error) {
	if !utf8.Valid(e.before) && !bytes.Equal(e.before, e.after) {
		return nil, blame(e.path, errors.New("it is in UTF-16, to which no diff can be applied; use -i or --check, or save it as UTF-8"))
	}
	name := displayName(e.path)
	switch {
	case shell.Printable(name) != name:
		name = strconv.Quote(name)
	case strings.Contains(name, " "):
		name += "\t" // tells patch where the name ends
	}
	text := diff.Diff(name, e.before, name, e.after)
	return bytes.TrimPrefix(text, []byte("diff "+name+" "+name+"\n")), nil
}

// joinStreams makes one stream of several files, which may differ in encoding.
// kubectl reads a stream that starts with a brace as JSON, and any other as YAML.
func joinStreams(files []edited) ([]byte, error) {
	if len(files) == 1 {
		return files[0].after, nil
	}
	var b bytes.Buffer
	for i, f := range files {
		text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), f.after) // it has been decoded once
		opensJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
		if opensJSON && !isYAMLToo(text) {
			return nil, blame(f.path, errors.New("this JSON cannot be part of a YAML stream; give it on its own, or use -i"))
		}
		if i > 0 || opensJSON {
			b.WriteString("---\n")
		}
		b.Write(text)
		if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
			b.WriteByte('\n')
		}
	}
	return b.Bytes(), nil
}

var surrogate = regexp.MustCompile(`(^|[^\\])(\\\\)*\\u[dD][89abAB]`)

// isYAMLToo is false for JSON values in a row, and for an escape that YAML lacks.
func isYAMLToo(text []byte) bool {
	d := json.NewDecoder(bytes.NewReader(text))
	var value json.RawMessage
	if d.Decode(&value) != nil {
		return true // it is YAML in braces
	}
	return !surrogate.Match(value) && d.Decode(&value) != nil
}
