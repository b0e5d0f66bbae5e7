package conformance

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

const modulePath = "tolerate.example/tolerate"

// TestAPI fails on a change that would break an importer, and on an addition
// that the baseline does not yet protect. The released baseline is never rewritten.
func TestAPI(t *testing.T) {
	apidiff := strings.TrimSpace(folder{TB: t}.run("go tool -n apidiff"))
	repository := folder{TB: t, dir: root, env: []string{"GOFLAGS=-trimpath -buildvcs=false"}}
	for _, pkg := range []string{"toleration", "toleration/tolerationtest", "nodeselector", "match", "match/fleet", "patch", "patch/helm", "patch/ocm"} {
		released := filepath.Join(root, "internal/conformance/testdata/released/api", filepath.Base(pkg)+".export")
		if _, err := os.Stat(released); err == nil {
			require.Empty(t, repository.pipe("", apidiff, "-incompatible", released, modulePath+"/"+pkg), "%s breaks the released API", pkg)
		}
		baseline := filepath.Join(root, "internal/conformance/testdata/api", filepath.Base(pkg)+".export")
		if _, err := os.Stat(baseline); err == nil || !*record {
			require.Empty(t, repository.pipe("", apidiff, "-incompatible", baseline, modulePath+"/"+pkg), "%s has a breaking change", pkg)
		}
		if *record {
			repository.pipe("", apidiff, "-w", baseline, modulePath+"/"+pkg)
		}
		require.Empty(t, repository.pipe("", apidiff, baseline, modulePath+"/"+pkg), "%s has grown; run this test with -record", pkg)
	}
}

func TestInstall(t *testing.T) {
	const version = "v0.1.0"
	var archive bytes.Buffer
	require.NoError(t, zip.CreateFromDir(&archive, module.Version{Path: modulePath, Version: version}, root))
	at := "proxy/" + modulePath + "/@v/"
	f := newFolder(t, map[string]string{
		at + "list": version, at + version + ".info": `{"Version":"` + version + `"}`,
		at + version + ".zip": archive.String(), at + version + ".mod": string(must(os.ReadFile(filepath.Join(root, "go.mod")))),
	})
	// A module cache of its own, so that this made-up version is not remembered.
	proxies := []string{"file://" + filepath.Join(f.dir, "proxy"), "file://" + strings.TrimSpace(f.run("go env GOMODCACHE")) + "/cache/download", strings.TrimSpace(f.run("go env GOPROXY"))}
	fromArchive := f
	fromArchive.env = []string{
		"GOBIN=" + filepath.Join(f.dir, "archive"), "GOMODCACHE=" + filepath.Join(f.dir, "modules"), "GOPROXY=" + strings.Join(proxies, ","),
		"GOSUMDB=off", "GOFLAGS=-modcacherw -trimpath -buildvcs=false",
	}
	fromArchive.run("go install " + modulePath + "/cmd/tolerate@" + version)
	folder{TB: t, dir: root, env: []string{"GOBIN=" + filepath.Join(f.dir, "clone")}}.run("go install ./cmd/tolerate")

	for _, from := range []string{"archive", "clone"} {
		job := strings.Fields("patch --format kustomize -t dedicated=Group:NoSchedule --kind Deployment -l app.kubernetes.io/part-of=flux")
		f.write("all.yaml", strings.Replace(deploymentYAML("web", ""), `{name: "web"}`, "{name: web, labels: {app.kubernetes.io/part-of: flux}}", 1))
		f.write("kustomization.yaml", "resources: [all.yaml]\n"+f.pipe("", append([]string{filepath.Join(f.dir, from, "tolerate")}, job...)...))
		require.Contains(t, f.run("kustomize build"), "key: dedicated")
	}
}
