package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"
)

// kubectl runs the first of these for "kubectl tolerate", and the second to complete that in a shell.
const (
	pluginFile    = "kubectl-tolerate"
	completerFile = "kubectl_complete-tolerate"
)

// programFile returns the name of the file, or of the link, by which the program was started.
func programFile() string {
	return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
}

func isPlugin() bool {
	return programFile() == pluginFile
}

// programWords returns what the user types to run the program. Every command line that it prints starts with them.
func programWords() []string {
	if isPlugin() {
		return []string{"kubectl", "tolerate"}
	}

	return []string{"tolerate"}
}

func programName() string {
	return strings.Join(programWords(), " ")
}

// cobraArgs returns the arguments for cobra. They are never nil, or cobra would read os.Args.
func cobraArgs(args []string) []string {
	if programFile() == completerFile {
		return append([]string{cobra.ShellCompRequestCmd}, args...)
	}

	return append([]string{}, args...)
}

// nameAsPlugin makes the help of all commands say "kubectl tolerate".
func nameAsPlugin(root *cobra.Command) {
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: programName()}

	// Its scripts complete a program called tolerate. kubectl completes its plugins itself.
	root.CompletionOptions.HiddenDefaultCmd = true

	// A command starts a line, or follows a pipe, a "$(" or a quote. Elsewhere, "tolerate" is a verb.
	start := regexp.MustCompile(`(?m)(^  +|\| |\$\(|")tolerate `)
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		cmd.Long = start.ReplaceAllString(cmd.Long, "${1}"+programName()+" ")
		cmd.Example = start.ReplaceAllString(cmd.Example, "${1}"+programName()+" ")
	}
}

// withProgramName corrects the one command that the library's errors
// advise. The library cannot know by which name the program was started.
func withProgramName(message string) string {
	const arguments = ` parse --taints"`

	return strings.ReplaceAll(message, `"tolerate`+arguments, `"`+programName()+arguments)
}
