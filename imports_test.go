package tolerate

import (
	"os"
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

// mappedPackages returns the packages in the tables of the map, row by row.
func mappedPackages(t *testing.T) [][]string {
	page, err := os.ReadFile("CONTRIBUTING.md")
	require.NoError(t, err)
	tables, _, _ := strings.Cut(string(page), "## Adding")

	var rows [][]string
	for line := range strings.Lines(tables) {
		if firstCell, isRow := strings.CutPrefix(line, "| `"); isRow {
			firstCell, _, _ = strings.Cut(firstCell, "` |")
			rows = append(rows, strings.Split(firstCell, "`, `"))
		}
	}

	return rows
}

// importsByPackage returns what each package imports of this module, by paths from its root.
func importsByPackage(t *testing.T) map[string][]string {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	require.NoError(t, err)

	imports := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if strings.HasPrefix(line, module+" ") {
			continue // the root has only a comment
		}

		var own []string
		for path := range strings.FieldsSeq(line) {
			if inner, isOwn := strings.CutPrefix(path, module+"/"); isOwn {
				own = append(own, inner)
			}
		}
		imports[own[0]] = own[1:]
	}

	return imports
}

func TestImportsFollowTheMap(t *testing.T) {
	imports := importsByPackage(t)

	rowOf := map[string]int{}
	for row, patterns := range mappedPackages(t) {
		for _, pattern := range patterns {
			folder, isTree := strings.CutSuffix(pattern, "...")
			before := len(rowOf)

			for pkg := range imports {
				if pkg == pattern || isTree && strings.HasPrefix(pkg, folder) {
					rowOf[pkg] = row
				}
			}
			require.Greater(t, len(rowOf), before, "the map has %s, which does not exist", pattern)
		}
	}

	for pkg, imported := range imports {
		require.Contains(t, rowOf, pkg, "the map lacks a package")
		for _, other := range imported {
			require.Less(t, rowOf[other], rowOf[pkg], "%s imports %s, which is not above it in the map", pkg, other)
		}
	}
}

// The command proves that the exported API is enough. Quoting for a shell and
// matching a flag's words are all that it borrows.
func TestCommandUsesTheExportedAPI(t *testing.T) {
	for pkg, imported := range importsByPackage(t) {
		if !strings.HasPrefix(pkg, "cmd/") && !strings.HasPrefix(pkg, "examples/") {
			continue
		}

		for _, other := range imported {
			if inner, isInner := strings.CutPrefix(other, "internal/"); isInner {
				require.Contains(t, []string{"text/shell", "text/spell"}, inner, "imported by %s", pkg)
			}
		}
	}
}
