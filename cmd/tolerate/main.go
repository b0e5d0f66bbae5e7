// Tolerate parses, patches, checks and explains Kubernetes tolerations and node
// selectors. It works on files and pipes, and never opens a connection. Run
// "tolerate help" for its commands.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/toleration"
)

func main() { os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// errNo ends a command that has printed its answer, and the answer is no.
var errNo = errors.New("the answer is no")

// errReported ends a command that has said what it could not read, and has done the rest.
var errReported = errors.New("some input could not be read")

// app is what the commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	features       toleration.Features
	progress       *progress
	warnings       warnings
	tally          tally
	usedStdin      bool
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr, progress: newProgress(stderr)}
	defer a.progress.clear()
	root := &cobra.Command{
		Use:   "tolerate",
		Short: "Parse, patch, check and explain Kubernetes tolerations and node selectors",
		Long: `Parse, patch, check and explain Kubernetes tolerations and node selectors.

Results go to standard output, and all else to standard error. Cluster data comes
from "kubectl get -o json" or "-o yaml"; no connection is ever opened.

Exit status: 0 done; 1 the answer is no; 2 bad input or usage.`,
		Example: `  tolerate add -t dedicated=infra:NoSchedule --node-selector pool=infra -i manifests/
  tolerate check manifests/
  kubectl get nodes -o json | tolerate explain --nodes - deployment.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().BoolVar(&a.features.ComparisonOperators, "comparison-operators", false, "the cluster has the feature gate for Gt and Lt tolerations on")
	root.AddCommand(a.parseCommand(), a.patchCommand(), a.addCommand(), a.removeCommand(), a.checkCommand(), a.explainCommand(), a.impactCommand(), a.pinCommand(), a.ocmCommand())
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)

	err := root.Execute()
	a.finish()
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errNo):
		return 1
	case errors.Is(err, errReported):
		return 2
	default:
		a.note("%v", err)
		return 2
	}
}

// version is the module's, which for a build in a clone names the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// note writes a line to standard error, where a failure has nowhere to go.
func (a *app) note(format string, args ...any) {
	a.progress.clear()
	lines := strings.Split(fmt.Sprintf(format, args...), "\n")
	for i, line := range lines {
		lines[i] = shell.Printable(strings.ReplaceAll(line, "\t", "    "))
	}
	_, _ = fmt.Fprintln(a.stderr, "tolerate:", strings.Join(lines, "\n"))
}

func (a *app) print(text []byte) error {
	a.progress.clear()
	_, err := a.stdout.Write(text)
	return err
}
