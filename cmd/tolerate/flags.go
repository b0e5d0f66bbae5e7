package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
)

// errEmpty refuses an empty value, which is most often an unset variable, and would pick everything.
var errEmpty = errors.New("it is empty; if it comes from a variable, check that the variable is set")

func isBlank(s string) bool {
	return strings.TrimSpace(s) == ""
}

// listFlag is a flag that may be repeated.
type listFlag struct{ values *[]string }

func repeatable(values *[]string) listFlag { return listFlag{values: values} }

func (f listFlag) Set(s string) error {
	if isBlank(s) {
		return errEmpty
	}

	*f.values = append(*f.values, s)

	return nil
}

func (f listFlag) String() string { return strings.Join(*f.values, ",") }
func (listFlag) Type() string     { return "string" }

// onceFlag is a flag that refuses a second value, where pflag's own would drop the first.
type onceFlag struct{ value *string }

func once(value *string) onceFlag { return onceFlag{value: value} }

func (f onceFlag) Set(s string) error {
	if isBlank(s) {
		return errEmpty
	}
	if *f.value != "" && *f.value != s {
		return fmt.Errorf("it was given already, as %q, and the flag takes only one value", *f.value)
	}

	*f.value = s

	return nil
}

func (f onceFlag) String() string { return *f.value }
func (onceFlag) Type() string     { return "string" }

// inlineFlag is a flag that takes text, and refuses the name of a file that holds it.
// Otherwise "-t tolerations.yaml" would tolerate a taint with that key.
type inlineFlag struct{ pflag.Value }

func inline(value pflag.Value) inlineFlag { return inlineFlag{Value: value} }

func (f inlineFlag) Set(s string) error {
	if isBlank(s) {
		return errEmpty
	}
	if path, ok := fileNamedBy(s); ok {
		return fmt.Errorf("this names a file; give it as --placement %s", shell.Quote(path))
	}

	return f.Value.Set(s)
}

// fileNamedBy returns the file that an argument seems to name, as "@t.yaml" and "t.yaml" do.
// A bare word such as "gpu" is a key, even if some file happens to have that name.
func fileNamedBy(arg string) (path string, ok bool) {
	if path, ok := strings.CutPrefix(arg, "@"); ok {
		return path, true
	}

	return arg, strings.ContainsAny(arg, "./") && walk.IsRegular(arg)
}

// choiceFlag is a flag that takes one of a few words.
type choiceFlag[W ~string] struct {
	value *W
	words []W
}

func (f choiceFlag[W]) Set(s string) error {
	word, ok := spell.Find(s, f.words)
	if !ok {
		return errors.New("use " + spell.Or(f.words))
	}

	*f.value = word

	return nil
}

func (f choiceFlag[W]) String() string { return string(*f.value) }
func (choiceFlag[W]) Type() string     { return "string" }

func (f choiceFlag[W]) choices() []string {
	var words []string
	for _, word := range f.words {
		words = append(words, string(word))
	}

	return words
}

// registerChoice adds a flag that takes one of words, and lists them in its help.
func registerChoice[W ~string](cmd *cobra.Command, value *W, name, short, usage string, words ...W) {
	cmd.Flags().VarP(choiceFlag[W]{value: value, words: words}, name, short, usage+": "+spell.Or(words))
}
