package main

import (
	"fmt"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// Warnings wait until the end of a run, so that a thousand alike take one line.
const (
	mostLinesPerCode = 5
	mostNamesPerLine = 20
)

// warningGroup is a warning, and the others that say the same of something else.
type warningGroup struct {
	line   string
	code   string
	others []string
	more   int // beyond those that are named
}

type warnings struct {
	groups []*warningGroup
	byText map[string]*warningGroup
	lines  map[string]int // by code
}

// add takes the whole line, and the subject and the text that it is made of.
func (w *warnings) add(code, line, subject, text string) {
	if w.byText == nil {
		w.byText = map[string]*warningGroup{}
		w.lines = map[string]int{}
	}
	key := code + " " + text
	if w.byText[key] == nil && w.lines[code] >= mostLinesPerCode {
		key = code
	}
	switch g := w.byText[key]; {
	case g == nil:
		w.byText[key] = &warningGroup{line: line, code: code}
		w.groups = append(w.groups, w.byText[key])
		w.lines[code]++
	case g.line == line:
	case len(g.others) < mostNamesPerLine:
		g.others = append(g.others, subject)
	default:
		g.more++
	}
}

func (g *warningGroup) String() string {
	if len(g.others) == 0 {
		return g.line
	}
	line := g.line + "; likewise " + strings.Join(g.others, ", ")
	if g.more > 0 {
		line += fmt.Sprintf(" and %d more", g.more)
	}
	return line
}

// adviceFor says in the command's terms what to do about a finding.
func adviceFor(f patch.Finding) string {
	switch f.Code {
	case finding.NarrowedDaemon:
		return "; to keep them there, add --exclude-kind " + shell.Quote(f.Target.Kind)
	case finding.UnknownKind:
		return " (--crds, or --kind and --path)"
	case finding.NoKind:
		return " (--path)"
	case finding.NoKey:
		return " (patch --into)"
	case finding.Fragment:
		if f.Target.Kind != "HelmRelease" {
			return "; to edit it all the same, name the file"
		}
	case finding.Release:
		if f.Target.Kind == "Kustomization" {
			return "; place its files, or use patch --into"
		}
		return "; use add --chart, or patch --into"
	}
	return ""
}

// warn takes warnings about a file.
func (a *app) warn(path string, findings []patch.Finding) {
	for _, f := range findings {
		f.Message += adviceFor(f)
		subject := displayName(path)
		if f.Target.Name != "" {
			subject = f.Target.String()
		}
		a.warnings.add(f.Code, fileFinding{displayName(path), f}.String(), subject, f.Message)
	}
}

// passOver takes what the library left alone in a file.
func (a *app) passOver(path string, findings []patch.Finding) {
	a.warn(path, findings)
	for _, f := range findings {
		a.tally.skip(reasonFor(f.Code))
	}
}

func (a *app) warnOfPath(path string, r reason, text string) {
	a.warnings.add(string(r), "warning: "+displayName(path)+" "+text, displayName(path), text)
}

// finish prints the warnings, and for a walk what it has handled.
func (a *app) finish() {
	for _, g := range a.warnings.groups {
		a.note("%s", shell.Printable(g.String()))
	}
	if a.tally.walked {
		a.note("%s", &a.tally)
	}
}
