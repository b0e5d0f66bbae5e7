package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"tolerate.example/tolerate/patch"
)

type fileFinding struct {
	File string `json:"file"`
	patch.Finding
}

func (f fileFinding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s: %s: %s [%s]", f.File, f.Line, f.Column, f.Severity, f.Target, f.Field, f.Message, f.Code)
}

func (a *app) checkCommand() *cobra.Command {
	output := "text"
	strict := false
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Give the API server's verdict on the placements in manifests",
		Long: `Give the API server's verdict on the placements and taints in manifests, and warn of
likely mistakes. The exit status is 1 if there is an error, or with --strict a warning.`,
		Example: `  tolerate check manifests/
  helm template ./chart | tolerate check --strict -o json`,
		RunE: func(_ *cobra.Command, paths []string) error {
			all := []fileFinding{}
			err := a.eachFile(paths, func(in input) error {
				findings, err := patch.Check(in.text, a.features)
				for _, f := range findings {
					all = append(all, fileFinding{displayName(in.path), f})
				}
				return err
			})
			if err != nil {
				return err
			}
			var text bytes.Buffer
			var verdict error
			for _, f := range all {
				text.WriteString(f.String() + "\n")
				if strict || f.Severity == patch.SeverityError {
					verdict = errNo
				}
			}
			if output == "json" {
				return cmp.Or(jsonEncoder(a.stdout).Encode(all), verdict)
			}
			return cmp.Or(a.print(text.Bytes()), verdict)
		},
	}
	choose(cmd, &output, "output", "o", "what to print", "text", "json")
	cmd.Flags().BoolVar(&strict, "strict", false, "exit with 1 for warnings too")
	return cmd
}

func jsonEncoder(w io.Writer) *json.Encoder {
	e := json.NewEncoder(w)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	return e
}

// warn prints warnings about a file.
func (a *app) warn(path string, findings []patch.Finding) {
	for _, f := range findings {
		a.note("%s", fileFinding{displayName(path), f})
	}
}
