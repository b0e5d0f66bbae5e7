package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"tolerate.example/tolerate/cmd/tolerate/internal/replace"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tolerate.example/tolerate/internal/text/shell"
)

// edited is a file before and after an edit.
type edited replace.File

// unifiedDiff returns the differences in the form that "patch -p0" applies.
func (e edited) unifiedDiff() ([]byte, error) {
	if !utf8.Valid(e.Before) && !bytes.Equal(e.Before, e.After) {
		return nil, blame(e.Path, errors.New("it is in UTF-16, to which no diff can be applied; use -i or --check, or save it as UTF-8"))
	}
	name := displayName(e.Path)
	switch {
	case shell.Printable(name) != name:
		name = strconv.Quote(name)
	case strings.Contains(name, " "):
		name += "\t" // tells patch where the name ends
	}
	text := diff.Diff(name, e.Before, name, e.After)
	return bytes.TrimPrefix(text, []byte("diff "+name+" "+name+"\n")), nil
}

// joinStreams makes one stream of several files, which may differ in encoding.
// kubectl reads a stream that starts with a brace as JSON, and any other as YAML.
func joinStreams(files []edited) ([]byte, error) {
	if len(files) == 1 {
		return files[0].After, nil
	}
	var b bytes.Buffer
	for i, f := range files {
		text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), f.After) // it has been decoded once
		opensJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
		if opensJSON && !isYAMLToo(text) {
			return nil, blame(f.Path, errors.New("this JSON cannot be part of a YAML stream; give it on its own, or use -i"))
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

func (a *app) replaceFiles(edits []edited) error {
	var files []replace.File
	for _, e := range edits {
		files = append(files, replace.File(e))
	}
	losses, err := replace.Files(files)
	for _, l := range losses {
		a.warnOfPath(l.Path, "replaced", "is read-only, so it is replaced by a new file, without "+l.What)
	}
	var failed *replace.Error
	if errors.As(err, &failed) {
		return errors.Join(blame(failed.Path, failed.Err), failed.Outcome)
	}
	return err
}
