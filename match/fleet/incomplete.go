package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// ErrIncomplete is wrapped by the error for input that lacks some of what was asked of
// the server: a list that is cut short, one page of a list, the server's error, or
// nothing at all. An answer from that would miss the pods that are not in it.
var ErrIncomplete = errors.New("the input is incomplete")

// checkWhole refuses a list whose other fields show that items are missing.
func checkWhole(list *tree.Node) error {
	if list.TextAt("metadata", "continue") != "" {
		return fmt.Errorf(`%w: this is one page of a list; ask without a limit, or with "kubectl get"`, ErrIncomplete)
	}

	// kubectl sorts the fields by name, so YAML that is cut anywhere in the items is
	// still valid, but lacks what follows them.
	if list.At("apiVersion") != nil && !strings.HasSuffix(list.TextAt("kind"), "List") && list.At("metadata") == nil {
		return fmt.Errorf(
			`%w: the items are not followed by "kind: List", as in a file that is cut short`,
			ErrIncomplete,
		)
	}

	return nil
}

func errStatus(o manifest.Object) *source.Error {
	message := source.Clip(cmp.Or(o.Root.TextAt("message"), o.Root.TextAt("status")))

	return source.Errorf(
		o.Root.Start,
		"",
		"%w: this is the server's answer %q, and not the objects",
		ErrIncomplete,
		message,
	)
}

// isEmpty reports whether the input had nothing that was understood. A command that
// fails leaves such a file. One that was merely found in a folder may be anything.
func (in *intake) isEmpty() bool {
	if in.sawKind || in.pass.Origin == workload.FoundFile || in.pass.Origin == workload.PatchFile {
		return false
	}

	report := in.pass.Report()

	return report.Picked == 0 && len(report.PassedOver) == 0
}

func errNoObject() *source.Error {
	return source.Errorf(
		0,
		"",
		"%w: it has no Kubernetes object, as when the command that wrote it has failed, or lacked -o json",
		ErrIncomplete,
	)
}
