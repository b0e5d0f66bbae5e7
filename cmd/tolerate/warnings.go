package main

import (
	"fmt"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/patch"
)

const (
	maxLinesPerCode = 5
	maxNamesPerLine = 20
)

// warning is one thing to say about one subject.
type warning struct {
	code    string
	subject string // an object, a path or a flag
	text    string // what is said of the subject; warnings with the same code and text share a line
	line    string // the whole warning, as it is printed if it is the first of its group
}

// warningGroup is a warning, and the other subjects of which the same is said.
type warningGroup struct {
	line   string
	others []string
}

func (g *warningGroup) String() string {
	if len(g.others) == 0 {
		return g.line
	}

	return g.line + "; likewise " + listFew(g.others)
}

// listFew returns "a, b, c", or for more names than fit on a line, "a, b and 7 more".
func listFew(names []string) string {
	few := spell.Few(names, maxNamesPerLine)
	if len(few) <= maxNamesPerLine {
		return strings.Join(few, ", ")
	}

	return strings.Join(few[:maxNamesPerLine], ", ") + " and " + few[maxNamesPerLine]
}

// warnings holds the warnings until the end of a run, so that a thousand alike take one line.
type warnings struct {
	groups       []*warningGroup // in the order in which they came
	byKey        map[string]*warningGroup
	linesPerCode map[string]int
}

func (ws *warnings) add(w warning) {
	if ws.byKey == nil {
		ws.byKey = map[string]*warningGroup{}
		ws.linesPerCode = map[string]int{}
	}

	// Once a code has had its lines, all its further texts share one more.
	key := w.code + " " + w.text
	if ws.byKey[key] == nil && ws.linesPerCode[w.code] >= maxLinesPerCode {
		key = w.code
	}

	group := ws.byKey[key]
	switch {
	case group == nil:
		group = &warningGroup{line: w.line}
		ws.byKey[key] = group
		ws.groups = append(ws.groups, group)
		ws.linesPerCode[w.code]++
	case group.line != w.line:
		group.others = append(group.others, w.subject)
	}
}

// warn takes the library's warnings about a file.
func (a *app) warn(path string, findings []patch.Finding) {
	name := displayName(path)

	for _, f := range findings {
		f.Message += a.adviceFor(path, f)

		subject := name
		if f.Target.Name != "" {
			subject = f.Target.String()
		}

		line := fileFinding{File: name, Finding: f}.String()
		a.warnings.add(warning{code: f.Code, subject: subject, text: f.Message, line: line})
	}
}

// passOver warns of what the library left alone in a file, and counts it.
func (a *app) passOver(path string, findings []patch.Finding) {
	a.warn(path, findings)

	for _, f := range findings {
		a.tally.skip(reasonFor(f.Code))
	}
}

// warnOfPath takes a warning about a whole file or folder. The text continues a sentence that starts with the path.
func (a *app) warnOfPath(path string, why reason, text string) {
	name := displayName(path)
	a.warnings.add(warning{code: string(why), subject: name, text: text, line: "warning: " + name + " " + text})
}

// warnOfUnread takes a warning about a file that the command can do without, and says what follows from that.
func (a *app) warnOfUnread(path string, err error, consequence string) {
	text := "it cannot be read, so " + consequence
	line := fmt.Sprintf("warning: %v; %s", blame(path, err), text)
	a.warnings.add(warning{code: string(unreadable), subject: path, text: text, line: line})
}

// printSummary ends a run with its warnings and, if it walked a folder, its tally.
func (a *app) printSummary() {
	for _, group := range a.warnings.groups {
		a.note("%s", shell.Printable(group.String()))
	}

	if a.tally.walked {
		a.note("%s", &a.tally)
	}
}
