package main

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/patch"
)

const (
	maxLinesPerCode = 5
	maxNamesPerLine = 20
	briefNamesWidth = 120 // in bytes, for a command that has all the names in -o json
)

// warning is one thing to say about one subject.
type warning struct {
	code    string
	subject string // an object, a path or a flag
	text    string // what is said of the subject; warnings with the same code and text share a line
	file    string // tells two objects of one name apart
	line    string // the whole warning, as it is printed if it is the first of its group
}

// warningGroup is a warning, and the other subjects of which the same is said.
type warningGroup struct {
	line   string
	others []string
	named  map[string]bool // the subjects so far, the first included
}

// join adds a subject, unless the group has it already.
func (g *warningGroup) join(w warning) {
	name := w.subject
	isNew := !g.named[w.subject+" in "+w.file]
	if g.named[name] && w.file != "" {
		name += " in " + w.file
	}

	g.named[w.subject] = true
	g.named[w.subject+" in "+w.file] = true
	if isNew && g.line != w.line {
		g.others = append(g.others, name)
	}
}

// brief is String with only as many names as are quickly read.
func (g *warningGroup) brief() string {
	width := 0
	for i, name := range g.others {
		width += len(name) + len(", ")
		if width > briefNamesWidth && i > 0 {
			return fmt.Sprintf("%s; likewise %s and %d more, which -o json lists",
				g.line, strings.Join(g.others[:i], ", "), len(g.others)-i)
		}
	}

	return strings.Join(slices.DeleteFunc([]string{g.line, strings.Join(g.others, ", ")}, isBlank), "; likewise ")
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

	// keepsAll is set by a command that can print the two lists below. After a walk, it names only a few in text.
	keepsAll           bool
	passedOver, others []remark
}

// remark is one warning, or one thing that was passed over, as -o json has it.
type remark struct {
	File    string        `json:"file,omitempty"`
	Line    int           `json:"line,omitempty"`
	Object  *patch.Target `json:"object,omitempty"`
	Field   string        `json:"field,omitempty"`
	Code    string        `json:"code"`
	Message string        `json:"message"`
}

// keep adds a remark to one of the lists, if they may be printed.
func (ws *warnings) keep(list *[]remark, r remark) {
	if ws.keepsAll {
		r.Code = strings.ReplaceAll(r.Code, " ", "-")
		*list = append(*list, r)
	}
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
	if group == nil {
		group = &warningGroup{line: w.line, named: map[string]bool{}}
		ws.byKey[key] = group
		ws.groups = append(ws.groups, group)
		ws.linesPerCode[w.code]++
	}
	group.join(w)
}

// warn takes the library's warnings about a file.
func (a *app) warn(path string, findings []patch.Finding) {
	a.addFindings(&a.warnings.others, path, findings)
}

// passOver warns of what the library left alone in a file, and counts it.
func (a *app) passOver(path string, findings []patch.Finding) {
	a.addFindings(&a.warnings.passedOver, path, findings)

	for _, f := range findings {
		a.tally.skip(reasonFor(f.Code))
	}
}

func (a *app) addFindings(list *[]remark, path string, findings []patch.Finding) {
	name := displayName(path)

	for _, f := range findings {
		f.Message += a.adviceFor(path, f)

		w := warning{code: f.Code, subject: name, text: f.Message, line: fileFinding{File: name, Finding: f}.String()}
		r := remark{File: name, Line: f.Line, Field: f.Field, Code: f.Code, Message: f.Message}
		if f.Target.Name != "" {
			w.subject = f.Target.String()
			w.file = name
		}
		if f.Target.Name != "" || f.Target.Kind != "" {
			r.Object = &f.Target
		}

		a.warnings.add(w)
		a.warnings.keep(list, r)
	}
}

// skipPath counts a file or a folder that is not read.
func (a *app) skipPath(path string, why reason) {
	a.tally.skip(why)
	a.warnings.keep(&a.warnings.passedOver, remark{File: path, Code: string(why), Message: "is not read"})
}

// warnOfPath takes a warning about a whole file or folder. The text continues a sentence that starts with the path.
func (a *app) warnOfPath(path string, why reason, text string) {
	name := displayName(path)
	a.warnings.add(warning{code: string(why), subject: name, text: text, line: "warning: " + name + " " + text})
	a.warnings.keep(&a.warnings.others, remark{File: name, Code: string(why), Message: text})
}

// warnOfUnread takes a warning about a file that the command can do without, and says what follows from that.
func (a *app) warnOfUnread(path string, err error, consequence string) {
	text := "it cannot be read, so " + consequence
	line := fmt.Sprintf("warning: %v; %s", blame(path, err), text)
	a.warnings.add(warning{code: string(unreadable), subject: path, text: text, line: line})
	a.warnings.keep(
		&a.warnings.others,
		remark{File: path, Code: string(unreadable), Message: err.Error() + "; " + text},
	)
}

// printSummary ends a run with its warnings and, if it walked a folder, its tally.
func (a *app) printSummary() {
	for _, group := range a.warnings.groups {
		line := group.String()
		if a.warnings.keepsAll && a.tally.walked {
			line = group.brief()
		}
		a.note("%s", shell.Printable(line))
	}

	if a.tally.walked {
		a.note("%s", &a.tally)
	}
}
