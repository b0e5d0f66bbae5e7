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

	err := refuseSingleDash(root, args)
	if err == nil {
		err = root.Execute()
	}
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
		Short: "Parse, edit, check and explain Kubernetes tolerations and node selectors",
		Long: `Parse, edit, check and explain Kubernetes tolerations and node selectors.

A placement is a pod's tolerations, node selector and node affinity, taken together.
A workload is an object that is a pod or makes pods.

This program works on files and pipes, and never connects to a cluster. To give it a
cluster's objects, use "kubectl get" with "-o json" or "-o yaml". Results go to standard
output. Warnings and errors go to standard error.

Exit status:
  0  The command succeeded.
  1  The answer is no. For example, check found an error, or a pod would be evicted.
  2  The input or the command line is wrong.`,
		Example: `  tolerate add -t dedicated=infra:NoSchedule --node-selector pool=infra -i manifests/
  tolerate check manifests/
  kubectl get nodes -o json | tolerate explain --nodes - deployment.yaml`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}

	root.PersistentFlags().BoolVar(&a.features.ComparisonOperators, "comparison-operators", false,
		"allow Gt and Lt tolerations, for a cluster that has their feature gate on")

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
