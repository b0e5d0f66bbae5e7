package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// refuseSingleDash refuses a long flag with one dash, as Go's own package flag takes them.
// pflag would read "-toleration=gpu" as -t with the value "oleration=gpu", which is valid.
func refuseSingleDash(root *cobra.Command, args []string) error {
	cmd, rest, err := root.Find(args)
	if err != nil {
		return nil //nolint:nilerr // running the command reports it
	}

	isValue := false
	for _, arg := range rest {
		if isValue {
			isValue = false
			continue
		}
		if arg == "--" {
			break
		}

		word, _, hasValue := strings.Cut(arg, "=")
		name, hasDash := strings.CutPrefix(word, "-")
		if hasDash && cmd.Flag(name) != nil {
			return fmt.Errorf("%s needs two dashes: -%[1]s", word)
		}

		flag := flagSpelt(cmd, word)
		isValue = flag != nil && flag.NoOptDefVal == "" && !hasValue
	}

	return nil
}

// flagSpelt returns the flag that a word such as "--name" or "-t" is, or nil.
func flagSpelt(cmd *cobra.Command, word string) *pflag.Flag {
	if name, isLong := strings.CutPrefix(word, "--"); isLong {
		return cmd.Flag(name)
	}
	if letter, isShort := strings.CutPrefix(word, "-"); isShort && len(letter) == 1 {
		return cmd.Flags().ShorthandLookup(letter)
	}

	return nil
}
