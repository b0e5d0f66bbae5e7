package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
)

// note writes a message to standard error. It may have several lines, but nothing else that a terminal acts on.
func (a *app) note(format string, args ...any) {
	a.progress.clear()

	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = shell.Printable(strings.ReplaceAll(line, "\t", "    "))
	}

	fmt.Fprintln(a.stderr, "tolerate:", strings.Join(lines, "\n")) //nolint:errcheck // there is nowhere to report it
}

// print writes a result to standard output.
func (a *app) print(text []byte) error {
	a.progress.clear()
	_, err := a.stdout.Write(text)

	return err
}

// printJSON writes a result to standard output as indented JSON.
func (a *app) printJSON(value any) error {
	a.progress.clear()

	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false) // a toleration may be tier>5
	encoder.SetIndent("", "  ")

	return encoder.Encode(value)
}
