package conformance

import (
	"bytes"
	"errors"
	"go/ast"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/tools/go/packages"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const modulePath = "tolerate.example/tolerate"

var publicPackages = []string{
	"finding", "toleration", "toleration/tolerationtest", "nodeselector",
	"match", "match/fleet", "patch", "patch/helm", "patch/ocm",
}

// TestAPI fails on a change that would break an importer, and on an addition that
// today's baseline does not have yet. The releases' baselines are never rewritten.
func TestAPI(t *testing.T) {
	apidiff := strings.TrimSpace(folder{TB: t}.run("go tool -n apidiff"))
	repository := folder{TB: t, dir: root, env: []string{"GOFLAGS=-trimpath -buildvcs=false"}}
	baselines := filepath.Join(root, "internal/conformance/testdata/api")

	compared := map[string]int{}
	for _, pkg := range publicPackages {
		name := filepath.Base(pkg) + ".export"
		now := filepath.Join(t.TempDir(), name)
		repository.pipe("", apidiff, "-w", now, modulePath+"/"+pkg)

		for _, r := range releases {
			released := filepath.Join(baselines, r.commit, name)
			if _, err := os.Stat(released); errors.Is(err, fs.ErrNotExist) {
				continue // the package came later
			}
			breaks := repository.pipe("", apidiff, "-incompatible", released, now)
			require.Empty(t, breaks, "%s breaks the API of %s", pkg, r.commit)
			compared[r.commit]++
		}

		today := filepath.Join(baselines, "today", name)
		if *record {
			require.NoError(t, os.WriteFile(today, must(os.ReadFile(now)), 0o644))
		}
		require.Empty(t, repository.pipe("", apidiff, today, now), "%s has changed; run this test with -record", pkg)
	}

	require.Equal(t, map[string]int{firstRelease.commit: 6, secondRelease.commit: 8}, compared)
}

func TestDocumentationShowsNoInnerName(t *testing.T) {
	repository := folder{TB: t, dir: root}

	var inner []string
	for path := range strings.FieldsSeq(repository.run("go list ./...")) {
		if strings.Contains(path, "/internal/") {
			inner = append(inner, filepath.Base(path))
		}
	}
	innerName := regexp.MustCompile(`\b(` + strings.Join(inner, "|") + `)\.[A-Z]\w*`)
	require.True(t, innerName.MatchString("type Catalog site.Catalog"))

	for _, pkg := range publicPackages {
		require.Empty(t, innerName.FindAllString(repository.run("go doc -all ./"+pkg), -1), pkg)
	}
}

// The command links every library package, so its start-up has all that an importer can pay.
func TestImportingAllocatesLittle(t *testing.T) {
	f := folder{TB: t, env: []string{"GODEBUG=inittrace=1"}}
	_, trace, _ := f.try("", "tolerate", "--version")

	initLine := regexp.MustCompile(`init ` + regexp.QuoteMeta(modulePath) + `/(\S+) .* (\d+) bytes`)
	allocated := 0
	for _, line := range initLine.FindAllStringSubmatch(trace, -1) {
		if !strings.HasPrefix(line[1], "cmd/") {
			allocated += must(strconv.Atoi(line[2]))
		}
	}

	t.Logf("the library allocates %d bytes before main", allocated)
	require.Positive(t, allocated)
	require.LessOrEqual(t, allocated, 64_000)
}

// The linter finds a discarded error, but not these two types, which have no Error method.
func TestADiscardedFaultSaysWhy(t *testing.T) {
	config := &packages.Config{Dir: root, Mode: packages.LoadSyntax}
	loaded := must(packages.Load(config, "./..."))
	isFault := regexp.MustCompile(`/source\.(Error|Located)$`)

	kept := 0
	for _, pkg := range loaded {
		for _, file := range pkg.Syntax {
			commented := map[int]bool{}
			for _, comment := range file.Comments {
				commented[pkg.Fset.Position(comment.End()).Line] = true
			}

			for node := range ast.Preorder(file) {
				assignment, ok := node.(*ast.AssignStmt)
				if !ok {
					continue
				}

				last := len(assignment.Lhs) - 1
				assigned := pkg.TypesInfo.TypeOf(assignment.Rhs[len(assignment.Rhs)-1])
				if results, ok := assigned.(*types.Tuple); ok {
					assigned = results.At(last).Type()
				}
				if assigned == nil || !isFault.MatchString(assigned.String()) {
					continue
				}
				if types.ExprString(assignment.Lhs[last]) != "_" {
					kept++
					continue
				}

				at := pkg.Fset.Position(assignment.Pos())
				assert.True(t, commented[at.Line] || commented[at.Line-1], "%s: say why this fault may be dropped", at)
			}
		}
	}

	require.Positive(t, kept, "the search must know a fault when it sees one")
}

func TestInstall(t *testing.T) {
	const version = "v0.1.0"
	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: version}, root))
	at := "proxy/" + modulePath + "/@v/"
	f := newFolder(t, map[string]string{
		at + "list":            version,
		at + version + ".info": `{"Version":"` + version + `"}`,
		at + version + ".zip":  archive.String(),
		at + version + ".mod":  string(must(os.ReadFile(filepath.Join(root, "go.mod")))),
	})
	// A module cache of its own, so that this made-up version is not remembered.
	proxies := []string{
		"file://" + filepath.Join(f.dir, "proxy"),
		"file://" + strings.TrimSpace(f.run("go env GOMODCACHE")) + "/cache/download",
		strings.TrimSpace(f.run("go env GOPROXY")),
	}
	fromArchive := f
	fromArchive.env = []string{
		"GOBIN=" + filepath.Join(f.dir, "archive"),
		"GOMODCACHE=" + filepath.Join(f.dir, "modules"),
		"GOPROXY=" + strings.Join(proxies, ","),
		"GOSUMDB=off",
		"GOFLAGS=-modcacherw -trimpath -buildvcs=false",
	}
	fromArchive.run("go install " + modulePath + "/cmd/tolerate@" + version)
	folder{TB: t, dir: root, env: []string{"GOBIN=" + filepath.Join(f.dir, "clone")}}.run("go install ./cmd/tolerate")

	for _, from := range []string{"archive", "clone"} {
		job := strings.Fields(
			"patch --format kustomize -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux",
		)
		f.write(
			"all.yaml",
			strings.Replace(
				deploymentYAML("web", ""),
				`{name: "web"}`,
				"{name: web, labels: {app.kubernetes.io/part-of: flux}}",
				1,
			),
		)
		f.write(
			"kustomization.yaml",
			"resources: [all.yaml]\n"+f.pipe("", append([]string{filepath.Join(f.dir, from, "tolerate")}, job...)...),
		)
		require.Contains(t, f.run("kustomize build"), "key: dedicated")
	}
}
