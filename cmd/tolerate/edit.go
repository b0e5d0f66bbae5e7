package main

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/patch"
)

// editJob is one run of add or remove.
type editJob struct {
	*app
	placement            placementFlags
	target               targetFlags
	inPlace, diff, check bool
}

func (a *app) addCommand() *cobra.Command {
	j := &editJob{app: a}
	return j.command("add", "Add a placement to manifests, changing no other byte",
		`  tolerate add -t pool=batch:NoSchedule --node-selector pool=batch -i manifests/
  tolerate add -t '*' --kind DaemonSet --diff all.yaml
  helm template ./chart | tolerate add --placement pool.yaml`,
		func() (patch.Change, error) {
			p, err := j.placement.readToAdd(a, j.target.target.Kind)
			return patch.Add(p), err
		})
}

func (a *app) removeCommand() *cobra.Command {
	j := &editJob{app: a}
	return j.command("remove", "Remove a placement from manifests, changing no other byte",
		`  tolerate remove -t pool=batch:NoSchedule --node-selector pool=batch -i manifests/
  tolerate remove -t '*' --check manifests/`,
		func() (patch.Change, error) {
			p, err := j.placement.read(a)
			return patch.Remove(p), err
		})
}

func (j *editJob) command(name, short, example string, change func() (patch.Change, error)) *cobra.Command {
	cmd := &cobra.Command{
		Use:     name + " PLACEMENT [TARGET] [-i | --diff | --check] [PATH...]",
		Short:   short,
		Long:    short + ".\n\nA PATH is a file, a folder or -; with none, standard input is read. With no target,\nevery workload of a known kind is edited.",
		Example: example,
		RunE: func(_ *cobra.Command, paths []string) error {
			c, err := change()
			if err != nil {
				return err
			}
			return j.run(c, paths)
		},
	}
	j.placement.register(cmd)
	j.target.register(cmd)
	cmd.Flags().BoolVarP(&j.inPlace, "in-place", "i", false, "replace the files; if one cannot be edited, none is")
	cmd.Flags().BoolVar(&j.diff, "diff", false, "print a unified diff, and not the manifests")
	cmd.Flags().BoolVar(&j.check, "check", false, "name what would change, and exit with 1 if anything would")
	cmd.MarkFlagsMutuallyExclusive("in-place", "diff", "check")
	return cmd
}

func (j *editJob) run(c patch.Change, paths []string) error {
	targets, err := j.target.read()
	if err != nil {
		return err
	}
	piped := len(paths) == 0 || slices.Contains(paths, stdinPath)
	if j.inPlace && piped {
		return errors.New("-i needs files; it cannot replace standard input")
	}
	var results []input
	var report bytes.Buffer
	noMatch := errors.New("there is no workload of a known kind")
	matched := false
	err = j.eachFile(paths, func(in input) error {
		out, result, err := patch.Scope{Targets: targets}.EditYAML(in.text, c)
		if err != nil {
			return err
		}
		changed := result.Changed
		matched = matched || result.Workloads > 0
		noMatch = cmp.Or(cmp.Or(result.Unmatched...), noMatch)
		j.warn(in.path, result.PassedOver)
		switch {
		case j.check:
			for _, t := range changed {
				report.WriteString(displayName(in.path) + ": " + t.String() + " would change\n")
			}
		case j.diff:
			report.Write(unifiedDiff(displayName(in.path), in.text, out))
		case !j.inPlace || len(changed) > 0:
			results = append(results, input{in.path, out})
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case !matched && (targets != nil || !piped):
		return noMatch
	case !matched:
		// As a filter, such as a post-renderer, it may well be given no workload.
		j.note("warning: %v", noMatch)
	}
	switch {
	case j.inPlace:
		return replaceFiles(results)
	case j.check && report.Len() > 0:
		return cmp.Or(j.print(report.Bytes()), errNo)
	case j.check || j.diff:
		return j.print(report.Bytes())
	}
	return j.print(joinStreams(results))
}

// joinStreams makes one stream of several files, which may differ in encoding.
func joinStreams(files []input) []byte {
	if len(files) == 1 {
		return files[0].text
	}
	var b bytes.Buffer
	for i, f := range files {
		if i > 0 {
			b.WriteString("---\n")
		}
		b.Write(asUTF8(f.text))
		if b.Len() > 0 && !bytes.HasSuffix(b.Bytes(), []byte("\n")) {
			b.WriteByte('\n')
		}
	}
	return b.Bytes()
}
