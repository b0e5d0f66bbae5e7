package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/patch"
)

// refusals are the kinds that cannot hold a selector or an affinity. The library stops at
// the first, and the user should not need one run for each.
type refusals struct {
	kinds []string
	first []error // of each kind
}

// add finds the kinds for which an edit of a text fails. It reports whether they are all that is wrong.
func (r *refusals) add(path string, scope patch.Scope, text []byte, change patch.Change) bool {
	var kinds []string
	for o, err := range patch.Objects(bytes.NewReader(text)) {
		if err == nil && !slices.Contains(kinds, o.GetKind()) {
			kinds = append(kinds, o.GetKind())
		}
	}

	// errorFor gives the whole change to one kind, and to the others only what every kind can hold.
	errorFor := func(kind string) error {
		trial := scope
		others := slices.DeleteFunc(slices.Clone(kinds), func(other string) bool { return other == kind && kind != "" })
		trial.TolerateOnly = append(others, scope.TolerateOnly...)
		_, _, err := trial.EditYAML(text, change)

		return err
	}
	if errorFor("") != nil {
		return false
	}

	found := false
	for _, kind := range kinds {
		err := errorFor(kind)
		found = found || err != nil
		if err != nil && !slices.Contains(r.kinds, kind) {
			r.kinds = append(r.kinds, kind)
			r.first = append(r.first, blame(path, err))
		}
	}

	return found
}

// err names each kind, with the flags that get past them all. It is nil if there is none.
func (r *refusals) err() error {
	if len(r.kinds) == 0 {
		return nil
	}

	var flags []string
	for _, kind := range r.kinds {
		flags = append(flags, "--tolerate-only "+shell.Quote(kind))
	}

	return fmt.Errorf("%w\nto give these kinds only the tolerations, add %s; to skip them, use --exclude-kind",
		errors.Join(r.first...), strings.Join(flags, " "))
}
