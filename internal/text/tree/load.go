package tree

import (
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

var (
	errParserPanic = errors.New("the parser gave up")
	errTooDeep     = errors.New("nested too deep")
)

// load parses one document with the YAML library. The node has no content if the
// text has no document. Nesting beyond the limit gives an error that wraps errTooDeep.
func load(text string) (doc yaml.Node, err error) {
	defer func() {
		// What the library panics with may quote the text, so only the fact is reported.
		if recover() != nil {
			err = errParserPanic
		}
	}()

	// The library keeps only the text of this function's error, so the cause is noted here.
	tooDeep := false
	checkDepth := func(depth int, _ *loaderlimits.DepthContext) error {
		// The library counts the root as a level, and MaxDepth does not.
		if depth > MaxDepth+1 {
			tooDeep = true
			return errTooDeep
		}
		return nil
	}

	limits := loaderlimits.New(loaderlimits.DepthFunc(checkDepth))
	loader, err := yaml.NewLoader(strings.NewReader(text), yaml.WithPlugin(limits))
	if err != nil {
		return doc, err
	}

	err = loader.Load(&doc)
	if err == nil {
		err = expectEnd(loader)
	}
	if errors.Is(err, io.EOF) {
		return doc, nil
	}
	if tooDeep {
		return doc, errors.Join(errTooDeep, err)
	}
	return doc, err
}

// expectEnd returns io.EOF if nothing follows the document that was loaded. The
// library notices text after the root node only when it is asked for more.
func expectEnd(loader *yaml.Loader) error {
	var more yaml.Node
	if err := loader.Load(&more); err != nil {
		return err
	}

	return &yaml.LoadError{
		Message: `expected "---" at the start of a line`,
		Mark:    yaml.Mark{Line: more.Line, Column: more.Column},
	}
}

// locator turns the library's lines and columns into offsets. Both count from 1,
// and a column counts runes.
type locator struct {
	text       string
	lineStarts []int

	// This is the last place that was looked up. Nodes come in the order of the
	// text, so going on from here reads a long line once, and not once per node.
	line, column, at int
}

// newLocator counts the lines of text[start:] as the library does, which includes Unicode's breaks.
func newLocator(text string, start int) locator {
	starts := make([]int, 0, 1+strings.Count(text[start:], "\n"))
	starts = append(starts, start)
	for i, c := range text[start:] {
		if isBreak(c) && !strings.HasPrefix(text[start+i:], "\r\n") {
			starts = append(starts, start+i+utf8.RuneLen(c))
		}
	}
	return locator{text: text, lineStarts: starts}
}

// offset returns the offset of a place, or the end of the text if it has no such place.
func (l *locator) offset(line, column int) int {
	if line < 1 || line > len(l.lineStarts) {
		return len(l.text)
	}

	if line != l.line || column < l.column {
		l.line = line
		l.column = 1
		l.at = l.lineStarts[line-1]
	}
	for ; l.column < column; l.column++ {
		_, size := utf8.DecodeRuneInString(l.text[l.at:])
		l.at += size
	}
	return l.at
}
