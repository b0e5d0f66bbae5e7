package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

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
	cmd.Flags().StringVarP(&file, "file", "f", "", "read this `file`")
	return cmd
}

func (a *app) parseAll(s toleration.Syntax, args []string, file string) (all toleration.List, err error) {
	if len(args) > 0 && file != "" {
		return nil, errors.New("give text or -f, but not both")
	}
	if len(args) == 0 || len(args) == 1 && args[0] == stdinPath {
		in, err := a.readFile(cmp.Or(file, stdinPath))
		if err != nil {
			return nil, err
		}
		all, err = s.Parse(string(in.text))
		if err != nil {
			return nil, in.blame(err)
		}
		return all, nil
	}
	for i, text := range args {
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
