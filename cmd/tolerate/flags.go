package main

import (
	"errors"
	"fmt"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
)

// An empty value is most often an unset variable, and would pick everything.
var errEmpty = errors.New("it is empty")

// words is a flag that may be repeated.
type words struct{ values *[]string }

func (w words) Set(s string) error {
	if strings.TrimSpace(s) == "" {
		return errEmpty
	}
	*w.values = append(*w.values, s)
	return nil
}

func (w words) String() string { return strings.Join(*w.values, ",") }
func (words) Type() string     { return "string" }

// once is a flag that may not, since one of its values would be dropped.
type once struct{ value *string }

func (o once) Set(s string) error {
	switch {
	case strings.TrimSpace(s) == "":
		return errEmpty
	case *o.value != "" && *o.value != s:
		return fmt.Errorf("it was given already, as %q", *o.value)
	}
	*o.value = s
	return nil
}

func (o once) String() string { return *o.value }
func (once) Type() string     { return "string" }

// inline is a flag that takes text, and not the name of a file that holds it.
type inline struct{ pflag.Value }

func (f inline) Set(s string) error {
	switch {
	case strings.TrimSpace(s) == "":
		return errEmpty
	case namesFile(s):
		return fmt.Errorf("this names a file; give it as --placement %s", shell.Quote(strings.TrimPrefix(s, "@")))
	}
	return f.Value.Set(s)
}

// namesFile is not misled by a key that some file happens to be called by.
func namesFile(s string) bool {
	return strings.HasPrefix(s, "@") || strings.ContainsAny(s, "./") && walk.IsRegular(s)
}

// choice is a flag that takes one of a few words.
type choice[W ~string] struct {
	value *W
	words []W
}

func (c choice[W]) Set(s string) error {
	w, ok := spell.Find(s, c.words)
	if !ok {
		return errors.New("use " + spell.Or(c.words))
	}
	*c.value = w
	return nil
}

func (c choice[W]) String() string { return string(*c.value) }
func (choice[W]) Type() string     { return "string" }

func choose[W ~string](cmd *cobra.Command, value *W, name, short, usage string, words ...W) {
	cmd.Flags().VarP(choice[W]{value, words}, name, short, usage+": "+spell.Or(words))
}
