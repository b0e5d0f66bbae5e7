package tolerate

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const module = "tolerate.example/tolerate"

func TestLibraryStaysLight(t *testing.T) {
	heavy := []string{
		"strategicpatch", "kyaml", "text/template", "spf13/", "client-go", "controller-runtime", "k8s.io/api/apps",
		"testify", "go-cmp", "tolerationtest", "internal/testkit",
	}
	for pkg, above := range map[string][]string{
		"toleration":   {"nodeselector", "match", "patch"},
		"nodeselector": {"match", "patch"},
		"match":        {"patch"},
		"patch":        {"match"},
		"patch/ocm":    {"match"},
		"patch/helm":   {"match"},
		"match/fleet":  {},
	} {
		out, err := exec.Command("go", "list", "-deps", "./"+pkg).Output()
		require.NoError(t, err)
		deps := strings.Fields(string(out))
		require.Contains(t, deps, module+"/toleration")
		for _, dep := range deps {
			for _, name := range heavy {
				require.NotContains(t, dep, name, "linked by %s", pkg)
			}
		}
		for _, name := range above {
			require.NotContains(t, deps, module+"/"+name, "imports run one way")
		}
	}
}

// The command proves that the exported API is enough. Quoting for a shell and
// matching a flag's words are all that it borrows.
func TestCommandUsesTheExportedAPI(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{join .Imports " "}}`, "./cmd/tolerate", "./examples/...").Output()
	require.NoError(t, err)
	imports := strings.Fields(string(out))
	require.Contains(t, imports, module+"/patch")
	for _, path := range imports {
		if inner, ok := strings.CutPrefix(path, module+"/internal/"); ok {
			require.Contains(t, []string{"text/shell", "text/spell"}, inner)
		}
	}
}
