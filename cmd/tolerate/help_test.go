package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

func startedAs(t *testing.T, path string) {
	before := os.Args
	os.Args = []string{path}
	t.Cleanup(func() { os.Args = before })
}

func allCommands() []*cobra.Command {
	return newApp(nil, io.Discard, io.Discard).rootCommand().Commands()
}

func TestEachGroupHasItsFlags(t *testing.T) {
	registers := map[string]func(*cobra.Command){
		"PLACEMENT": new(placementFlags).register,
		"TARGET":    new(targetFlags).register,
		"NODES":     new(nodeFlags).register,
	}

	for _, group := range flagGroups {
		cmd := new(cobra.Command)
		registers[group.word](cmd)

		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		require.ElementsMatch(t, names, group.flags)
	}
}

func TestHelpShowsEachFlagOnceInItsGroup(t *testing.T) {
	markers := map[string]string{"PLACEMENT": "toleration", "TARGET": "exclude-kind", "NODES": "assume"}

	for _, cmd := range allCommands() {
		help := tolerate("", cmd.Name()+" --help").stdout
		require.Contains(t, help, "\nExamples:\n"+cmd.Example+"\n")

		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			listed := regexp.MustCompile(`(?m)^  (-\w,|   ) --` + f.Name + ` `)
			require.Len(t, listed.FindAllString(help, -1), 1, "%s --%s", cmd.Name(), f.Name)
		})

		for word, flag := range markers {
			_, rest, hasGroup := strings.Cut(help, "\n"+word+": ")
			section, _, _ := strings.Cut(rest, "\n\n")
			require.Equal(t, cmd.Flag(flag) != nil, hasGroup, "%s: %s", cmd.Name(), word)
			require.Equal(t, hasGroup, strings.Contains(section, "--"+flag+" "))
		}
	}
}

func TestCompletion(t *testing.T) {
	const noFiles = ":4\n"

	for line, want := range map[string]string{
		`check -o ""`:             "text\njson\nsarif\n" + noFiles,
		`check --ignore un`:       "unknown-field\nunsatisfiable\nunknown-kind\n" + noFiles,
		`patch --format=helm`:     "helm\nhelm-args\n" + noFiles,
		`parse --syntax y`:        "yaml\n" + noFiles,
		`ocm --output ""`:         "script\njson\n" + noFiles,
		`explain --nodes ""`:      ":0\n",
		`impact --cordon -o json`: "json\n" + noFiles,
	} {
		require.Equal(t, want, tolerate("", "__complete "+line).stdout, line)
	}

	startedAs(t, "/bin/kubectl_complete-tolerate")
	require.Equal(t, "sarif\n"+noFiles, tolerate("", "check -o s").stdout)
}

func TestAsAPlugin(t *testing.T) {
	startedAs(t, "/bin/kubectl-tolerate.exe")

	// For a few taints, the error would show the tolerations, and not a command.
	taints := "taints:\n"
	for i := range 100 {
		taints += fmt.Sprintf("- key%d:NoSchedule\n", i)
	}
	inFolder(t, map[string]string{"taints.yaml": taints})

	var names []string
	for _, cmd := range allCommands() {
		names = append(names, cmd.Name())
	}
	commandLine := regexp.MustCompile(`(kubectl )*tolerate (` + strings.Join(names, "|") + `|\[command\])`)

	lines := []string{"--help", "explain --assume a=b;c:NoSchedule", "check --ignore nope", "parse -f taints.yaml"}
	for _, name := range names {
		lines = append(lines, name+" --help")
	}

	for _, line := range lines {
		got := tolerate(web, line)
		printed := commandLine.FindAllString(got.stdout+got.stderr, -1)

		require.NotEmpty(t, printed, line)
		for _, command := range printed {
			require.True(t, strings.HasPrefix(command, "kubectl tolerate "), "%s prints %q", line, command)
		}
	}
}
