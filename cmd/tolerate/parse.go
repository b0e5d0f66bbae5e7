package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/shell"
	"tolerate.example/tolerate/toleration"
)

func (a *app) parseCommand() *cobra.Command {
	const auto toleration.Syntax = "auto"
	from := auto
	to := toleration.YAML
	file := ""
	cmd := &cobra.Command{
		Use:   "parse [TEXT... | -f FILE]",
		Short: "Convert tolerations between notations",
		Long:  "Convert tolerations between notations, and validate them. With no text and no file, read standard input.",
		Example: `  tolerate parse pool=batch:NoSchedule drain:NoExecute:5m
  tolerate parse -o compact -f values.yaml
  kubectl describe pod web | tolerate parse -o json`,
		RunE: func(_ *cobra.Command, args []string) error {
			for _, s := range []*toleration.Syntax{&from, &to} {
				if *s == auto {
					*s = toleration.Auto
				}
			}
			l, err := a.parseAll(from, args, file)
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
	return cmd
}

func (a *app) parseAll(s toleration.Syntax, args []string, file string) (all toleration.List, err error) {
	if len(args) > 0 && file != "" {
		return nil, errors.New("give text or -f, but not both")
	}
	if len(args) == 0 || len(args) == 1 && args[0] == stdinPath {
		return parseFile(a, cmp.Or(file, stdinPath), func(text []byte) (toleration.List, error) { return s.Parse(string(text)) })
	}
	for i, text := range args {
		if namesFile(text) {
			return nil, fmt.Errorf("%q names a file; give it as -f %s", text, shell.Quote(strings.TrimPrefix(text, "@")))
		}
		l, err := s.Parse(text)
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
