package main

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// verifyJob is one run of verify.
type verifyJob struct {
	*app
	placement placementFlags
	nodes     nodeFlags
	manifests manifestFlags
	charts    []string
	output    string
}

func (a *app) verifyCommand() *cobra.Command {
	j := &verifyJob{app: a, output: "text"}
	cmd := &cobra.Command{
		Use:   "verify PLACEMENT [--charts DIR] [NODES] [TARGET] [PATH...]",
		Short: "Build a repository, and check that every workload has a placement",
		Long: `Build what a repository deploys, and check that every workload has the given placement.

verify builds kustomizations, charts, and the releases of Flux and Argo CD. It runs the
kustomize (or kubectl) and the helm on your PATH. A workload passes if it has the placement
and nothing that contradicts it. With --nodes or --assume, it must also have a node.

verify fetches nothing, runs no plugin and changes no file. It lists what it could not
build as unverified. Each program may run for 2 minutes; set TOLERATE_TIMEOUT to change
that. Without a PATH, verify reads what is piped in, or else the current folder.

Exit status:
  0  Everything was built, and every workload passed.
  1  A workload failed, or something is unverified.
  2  A program is missing, there is nothing to build, or the command line is wrong.`,
		Example: `  tolerate verify -t dedicated=infra:NoSchedule --node-selector pool=infra .
  tolerate verify --placement infra.yaml --charts ~/charts --tolerate-only DaemonSet --nodes nodes.json clusters/prod`,
		RunE: func(_ *cobra.Command, paths []string) error { return j.run(paths) },
	}

	j.placement.register(cmd)
	j.nodes.register(cmd)
	j.manifests.register(cmd)
	j.manifests.target.registerTolerateOnly(cmd)
	cmd.Flags().Var(repeatable(&j.charts), "charts",
		"find the charts of releases in this `folder`, unpacked or as archives; repeatable")
	registerChoice(cmd, &j.output, "output", "o", "what to print", "text", "json")

	return cmd
}

var (
	errNothingToBuild = errors.New("there is nothing to build: no kustomization, chart, release or other manifest")
	errEmptyPipe      = errors.New(
		`there is nothing to build: standard input is empty; for the current folder, give "."`,
	)
)

func (j *verifyJob) run(paths []string) error {
	judge, err := j.newJudge()
	if err != nil {
		return err
	}

	request, err := j.request(paths)
	if err != nil {
		return err
	}

	built, err := deploy.Build(request)
	if err != nil {
		return err
	}
	if len(built.Gaps) == 0 && !slices.ContainsFunc(built.Outputs, hasManifest) {
		return errNothingToBuild
	}

	for _, note := range built.Notes {
		line := "warning: " + note.Subject + " " + note.Text
		j.warnings.add(warning{code: note.Text, subject: note.Subject, text: note.Text, line: line})
	}

	verdict := judge.judge(built)

	// What a target has not matched may be in what was not built.
	if err := judge.selected.checkMatches(j.app); err != nil && len(verdict.Unverified) == 0 {
		return err
	}

	return j.deliver(verdict)
}

func hasManifest(output deploy.Output) bool {
	return slices.ContainsFunc(output.Objects, func(o deploy.Object) bool { return o.Kind != "" })
}

func (j *verifyJob) newJudge() (*judge, error) {
	placement, err := j.placement.readToAdd(j.app, j.manifests.target.onlyDaemonSets())
	if err != nil {
		return nil, err
	}

	selected, err := j.manifests.target.read(j.app)
	if err != nil {
		return nil, err
	}

	result := &judge{app: j.app, want: placement, selected: selected}
	if j.nodes.isGiven() {
		result.cluster, err = j.nodes.read(j.app)
		j.tally = tally{} // the nodes are not what is verified
	}

	return result, err
}

// request returns what to build for some paths.
func (j *verifyJob) request(paths []string) (deploy.Request, error) {
	paths, stdin, err := j.input(paths)
	if err != nil {
		return deploy.Request{}, err
	}

	listing, err := walk.Expand(paths, j.manifests.folders.exclude)
	if err != nil {
		return deploy.Request{}, err
	}
	j.warnOfUnusedGlobs(listing)

	for _, skipped := range listing.Skipped {
		if skipped.Reason == walk.Hidden && deploy.HoldsManifests(skipped.Path) {
			j.warnOfPath(
				skipped.Path,
				reason(skipped.Reason),
				"is hidden, and was not searched; to verify it, give it as an argument",
			)
		}
	}

	catalog, err := chart.ReadCatalog(j.charts)
	if err != nil {
		return deploy.Request{}, err
	}
	for _, unread := range catalog.Unread {
		j.warnOfUnread(unread.Path, unread.Err, "no release gets this chart")
	}

	return deploy.Request{
		Paths:        paths,
		Listing:      listing,
		Stdin:        stdin,
		Charts:       catalog,
		ExcludeKinds: j.manifests.target.excludedKinds,
		Progress:     func(done, total int) { j.progress.show("built %d of %d", done, total) },
	}, nil
}

// input returns the paths to walk, all of which exist, and the text of standard input if it is among them.
func (j *verifyJob) input(paths []string) (_ []string, stdin []byte, err error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil && path != walk.Stdin {
			return nil, nil, blame(path, err)
		}
	}

	isPiped := len(paths) == 0 && !j.usedStdin && !isKeyboard(j.stdin)
	if isPiped || slices.Contains(paths, walk.Stdin) {
		if stdin, err = j.readManifests(walk.Stdin); err != nil {
			return nil, nil, blame(walk.Stdin, err)
		}
	}

	switch {
	case len(paths) > 0:
		return paths, stdin, nil
	case isPiped && len(stdin) == 0:
		// The command before the pipe may have failed, so a yes for the current folder would mislead.
		return nil, nil, errEmptyPipe
	case isPiped:
		return []string{walk.Stdin}, stdin, nil
	default:
		return []string{"."}, nil, nil
	}
}

func isKeyboard(r io.Reader) bool {
	f, isFile := r.(*os.File)

	return isFile && isTerminal(f)
}

func (j *verifyJob) deliver(v verdict) error {
	var err error
	if j.output == "json" {
		err = j.printJSON(v)
	} else {
		err = j.print(v.text())
	}

	switch {
	case err != nil:
		return err
	case len(v.Unverified) > 0 || v.placed() < len(v.Workloads):
		return errAnswerIsNo
	case len(v.Workloads) == 0:
		j.note("warning: what was built has no workload of a known kind")
	}

	return nil
}
