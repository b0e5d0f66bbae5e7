package main

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// fileFinding is a finding, with the file that it is in.
type fileFinding struct {
	File string `json:"file"`
	patch.Finding
}

// String returns a line such as "web.yaml:3:9: error: Pod web: spec.nodeSelector: … [invalid]".
// It leaves out the parts that the finding lacks.
func (f fileFinding) String() string {
	place := shell.Printable(f.File)
	if f.Line > 0 {
		place += fmt.Sprintf(":%d:%d", f.Line, f.Column)
	}

	return joinParts(place, string(f.Severity), f.statement()) + " [" + f.Code + "]"
}

// statement returns the object, the field and what is wrong with it.
func (f fileFinding) statement() string {
	object := ""
	if f.Target.Kind != "" || f.Target.Name != "" {
		object = f.Target.String()
	}

	return joinParts(object, f.Field, f.Message)
}

func joinParts(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": ")
}
