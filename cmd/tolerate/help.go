package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpWidth is the column at which the flags' descriptions wrap.
const helpWidth = 100

// flagGroup is some flags that a usage line sums up in one word.
type flagGroup struct {
	word    string
	meaning string
	flags   []string
}

// flagGroups apply to the commands whose usage line has the word. So ocm's --name is no part of a TARGET.
var flagGroups = []flagGroup{
	{
		"PLACEMENT", "the tolerations, node selector and node affinity; give at least one flag",
		[]string{"toleration", "node-selector", "node-affinity", "placement"},
	},
	{
		"TARGET", "which workloads; a workload must match one value of each flag that you give",
		[]string{"api-version", "kind", "exclude-kind", "namespace", "name", "selector", "path", "crds"},
	},
	{
		"NODES", "the nodes of the cluster",
		[]string{"nodes", "assume"},
	},
}

// setUpHelp groups the flags in the help of root's commands, and has the shell complete their values.
func setUpHelp(root *cobra.Command) {
	if isPlugin() {
		nameAsPlugin(root)
	}

	for _, cmd := range root.Commands() {
		cmd.SetUsageFunc(printUsage)
		cmd.DisableFlagsInUseLine = true
		completeChoices(cmd)
	}
}

// printUsage prints the part of a command's help that follows its description.
func printUsage(cmd *cobra.Command) error {
	text := "Usage:\n  " + cmd.UseLine() + "\n"
	if cmd.HasExample() {
		text += "\nExamples:\n" + cmd.Example + "\n"
	}

	var grouped []string
	for _, group := range flagGroups {
		if strings.Contains(cmd.Use, group.word) {
			isMember := func(name string) bool { return slices.Contains(group.flags, name) }
			text += flagSection(group.word+": "+group.meaning, cmd.LocalFlags(), isMember)
			grouped = append(grouped, group.flags...)
		}
	}

	text += flagSection("Flags:", cmd.LocalFlags(), func(name string) bool { return !slices.Contains(grouped, name) })
	text += flagSection("Global Flags:", cmd.InheritedFlags(), func(string) bool { return true })

	_, err := fmt.Fprint(cmd.OutOrStderr(), text)

	return err
}

// flagSection returns a heading, and below it the flags that belong there.
func flagSection(heading string, flags *pflag.FlagSet, belongs func(name string) bool) string {
	section := pflag.NewFlagSet(heading, pflag.ContinueOnError)
	flags.VisitAll(func(f *pflag.Flag) {
		if belongs(f.Name) {
			section.AddFlag(f)
		}
	})

	return "\n" + heading + "\n" + section.FlagUsagesWrapped(helpWidth)
}

// completeChoices has the shell complete each flag that has a fixed set of values.
func completeChoices(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		value, ok := f.Value.(interface{ choices() []string })
		if !ok {
			return
		}

		complete := func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			differs := func(word string) bool { return !strings.HasPrefix(word, typed) }
			return slices.DeleteFunc(value.choices(), differs), cobra.ShellCompDirectiveNoFileComp
		}
		_ = cmd.RegisterFlagCompletionFunc(f.Name, complete) //nolint:errcheck // the flag exists, and is visited once
	})
}
