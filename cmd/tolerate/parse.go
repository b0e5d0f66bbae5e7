package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match"
	"tolerate.example/tolerate/toleration"
)

func (a *app) parseCommand() *cobra.Command {
	const auto toleration.Syntax = "auto"
	from := auto
	to := toleration.YAML
	file := ""
	taints := false
	cmd := &cobra.Command{
		Use:   "parse [--taints] [TEXT... | -f FILE]",
		Short: "Convert tolerations between notations",
		Long:  "Convert tolerations between notations, and validate them. With no text and no file, read standard input.",
		Example: `  tolerate parse pool=batch:NoSchedule drain:NoExecute:5m
  tolerate parse -o compact -f values.yaml
  kubectl describe pod web | tolerate parse -o json
  kubectl describe node gpu-1 | tolerate parse --taints -o hcl`,
		RunE: func(_ *cobra.Command, args []string) error {
			for _, s := range []*toleration.Syntax{&from, &to} {
				if *s == auto {
					*s = toleration.Auto
				}
			}
			parse := from.Parse
			if taints {
				parse = a.tolerationsForTaints
			}
			l, err := a.parseAll(parse, args, file)
			if err != nil {
				return err
			}
			text, err := to.Format(l)
			if err != nil {
				return err
			}
			return a.print([]byte(strings.TrimSuffix(text, "\n") + "\n"))
		},
	}
	syntaxes := append([]toleration.Syntax{auto}, toleration.Syntaxes()...)
	choose(cmd, &from, "syntax", "", "the notation to read", syntaxes...)
	choose(cmd, &to, "output", "o", "the notation to print", syntaxes...)
	cmd.Flags().VarP(once{&file}, "file", "f", "read this `file`")
	cmd.Flags().BoolVar(&taints, "taints", false, "read taints, and print the narrowest tolerations for them")
	cmd.MarkFlagsMutuallyExclusive("taints", "syntax")
	return cmd
}

// tolerationsForTaints keeps every taint and its order, where match.Suggest picks those that block.
func (a *app) tolerationsForTaints(text string) (l toleration.List, _ error) {
	taints, err := toleration.ParseTaints(text)
	for _, taint := range taints {
		l = append(l, toleration.ForTaint(taint).Core())
		if match.Transient(taint) {
			a.note("warning: %s comes and goes with the node's state; tolerate it only if the pod must run on such a node", toleration.FormatTaint(taint))
		}
	}
	return l, err
}

func (a *app) parseAll(parse func(string) (toleration.List, error), args []string, file string) (all toleration.List, err error) {
	if len(args) > 0 && file != "" {
		return nil, errors.New("give text or -f, but not both")
	}
	if len(args) == 0 || len(args) == 1 && args[0] == stdinPath {
		return parseFile(a, cmp.Or(file, stdinPath), func(text []byte) (toleration.List, error) { return parse(string(text)) })
	}
	for i, text := range args {
		if namesFile(text) {
			return nil, fmt.Errorf("%q names a file; give it as -f %s", text, shell.Quote(strings.TrimPrefix(text, "@")))
		}
		l, err := parse(text)
		if err != nil && len(args) > 1 {
			err = fmt.Errorf("argument %d: %w", i+1, err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, l...)
	}
	return all, nil
}
