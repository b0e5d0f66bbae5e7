package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

// autoSyntax is how the flags spell toleration.Auto, which is the empty string.
const autoSyntax toleration.Syntax = "auto"

// parseJob is one run of parse.
type parseJob struct {
	*app
	from, to toleration.Syntax
	file     string
	taints   bool
}

func (a *app) parseCommand() *cobra.Command {
	j := &parseJob{app: a, from: autoSyntax, to: toleration.YAML}
	cmd := &cobra.Command{
		Use:   "parse [--taints] [TEXT... | -f FILE]",
		Short: "Validate tolerations, and convert them to another notation",
		Long: `Validate tolerations, and convert them to another notation, such as YAML or HCL.

The input is the TEXT arguments, the file of -f, or else standard input. Its notation is
detected, unless you give --syntax. A compact toleration such as pool=batch:NoSchedule
has the same form as a taint in "kubectl taint".`,
		Example: `  tolerate parse pool=batch:NoSchedule drain:NoExecute:5m
  tolerate parse -o compact -f values.yaml
  kubectl describe pod web | tolerate parse -o json
  kubectl describe node gpu-1 | tolerate parse --taints -o hcl`,
		RunE: func(_ *cobra.Command, args []string) error { return j.run(args) },
	}

	syntaxes := append([]toleration.Syntax{autoSyntax}, toleration.Syntaxes()...)
	registerChoice(cmd, &j.from, "syntax", "", "the notation to read", syntaxes...)
	registerChoice(cmd, &j.to, "output", "o", "the notation to print", syntaxes...)
	cmd.Flags().VarP(once(&j.file), "file", "f", "read the input from this `file`")
	cmd.Flags().BoolVar(&j.taints, "taints", false, "read taints, and print a toleration that matches exactly each one")
	cmd.MarkFlagsMutuallyExclusive("taints", "syntax")

	return cmd
}

func (j *parseJob) run(args []string) error {
	list, err := j.parseInput(args)
	if err != nil {
		return err
	}

	text, err := librarySyntax(j.to).Format(list)
	if err != nil {
		return err
	}

	return j.print([]byte(strings.TrimSuffix(text, "\n") + "\n"))
}

func librarySyntax(flag toleration.Syntax) toleration.Syntax {
	if flag == autoSyntax {
		return toleration.Auto
	}

	return flag
}

// parseInput reads the arguments, or else the file, or else standard input.
func (j *parseJob) parseInput(args []string) (toleration.List, error) {
	if len(args) > 0 && j.file != "" {
		return nil, errors.New("give the tolerations as arguments or with -f, but not both")
	}

	if len(args) == 0 || slices.Equal(args, []string{walk.Stdin}) {
		return parseFile(j.app, cmp.Or(j.file, walk.Stdin), func(text []byte) (toleration.List, error) {
			return j.parse(string(text))
		})
	}

	var all toleration.List
	for i, arg := range args {
		if path, ok := fileNamedBy(arg); ok {
			return nil, fmt.Errorf("%q names a file; give it as -f %s", arg, shell.Quote(path))
		}

		list, err := j.parse(arg)
		switch {
		case err == nil:
			all = append(all, list...)
		case len(args) > 1:
			return nil, fmt.Errorf("argument %d: %w", i+1, err)
		default:
			return nil, err
		}
	}

	return all, nil
}

func (j *parseJob) parse(text string) (toleration.List, error) {
	otherTolerations, otherTaints := librarySyntax(j.from).Unread(text)

	if j.taints {
		j.warnOfOtherLists("taints", otherTaints)
		return j.tolerationsForTaints(text)
	}

	j.warnOfOtherLists("tolerations", otherTolerations)

	return librarySyntax(j.from).Parse(text)
}

// warnOfOtherLists names the lists of a document that the result lacks, such as extraTolerations beside tolerations.
func (a *app) warnOfOtherLists(key string, unread []string) {
	if len(unread) > 0 {
		a.note(
			"warning: only the %q key was read, and not %s; to use another list, give it alone",
			key,
			spell.Or(unread),
		)
	}
}

// tolerationsForTaints returns a toleration for every taint, in order. That is
// more than match.Suggest gives, which leaves out those that do not block a pod.
func (j *parseJob) tolerationsForTaints(text string) (toleration.List, error) {
	taints, err := toleration.ParseTaints(text)
	if err != nil {
		return nil, err
	}

	var list toleration.List
	for _, taint := range taints {
		list = append(list, toleration.ForTaint(taint).Core())

		if match.Transient(taint) {
			j.note("warning: the taint %s comes and goes with the node's state; "+
				"tolerate it only if the pod must run on such a node", toleration.FormatTaint(taint))
		}
	}

	return list, nil
}
