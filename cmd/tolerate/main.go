// Tolerate parses, patches, checks and explains Kubernetes tolerations and node
// selectors. It works on files and pipes, and never opens a connection. Run
// "tolerate help" for its commands.
package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"runtime/debug"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/patch/helm"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/toleration"
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// A command returns one of these once it has printed all that it has to say. They only set the exit status.
var (
	errAnswerIsNo = errors.New("the answer is no")
	errIncomplete = errors.New("some input could not be read")
)

// app is the state of one run that all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	usedStdin      bool
	features       toleration.Features
	progress       *progress
	warnings       warnings
	tally          tally

	// judgesWorkloads is set by explain and impact, whose advice differs from that of an edit.
	judgesWorkloads bool
	// addsPlacement is set by the commands whose work an admission policy could do too.
	addsPlacement bool

	// renderChart runs Helm. Tests put a function of their own here.
	renderChart func(path string, values []byte, release helm.Release) ([]byte, error)
}

// run executes a command line, and returns the exit status.
func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return newApp(stdin, stdout, stderr).execute(args)
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{
		stdin:       stdin,
		stdout:      stdout,
		stderr:      stderr,
		progress:    newProgress(stderr),
		renderChart: new(chart.Renderer).Template,
	}
}

func (a *app) execute(args []string) int {
	defer a.progress.clear()

	root := a.rootCommand()
	root.SetArgs(cobraArgs(args))
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)

	err := root.Execute()
	a.printSummary()

	switch {
	case err == nil:
		return 0
	case errors.Is(err, errAnswerIsNo):
		return 1
	case errors.Is(err, errIncomplete):
		return 2
	default:
		a.note("%s", withProgramName(err.Error()))
		return 2
	}
}

func (a *app) rootCommand() *cobra.Command {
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

	root.PersistentFlags().BoolVar(&a.features.ComparisonOperators, "comparison-operators", false,
		"the cluster has the feature gate for Gt and Lt tolerations on")

	root.AddCommand(
		a.parseCommand(),
		a.patchCommand(),
		a.addCommand(),
		a.removeCommand(),
		a.verifyCommand(),
		a.checkCommand(),
		a.explainCommand(),
		a.impactCommand(),
		a.pinCommand(),
		a.ocmCommand(),
	)
	setUpHelp(root)

	return root
}

// version returns the module's version, which for a build in a clone names the commit.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return "(devel)"
	}

	return cmp.Or(info.Main.Version, "(devel)")
}
