package conformance

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	root    = must(filepath.Abs("../.."))
	scratch string // lasts for the whole run
)

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "tolerate-conformance-"); err != nil {
		panic(err)
	}
	// Keep the programs away from the user's own clusters and settings.
	for name, value := range map[string]string{
		"KUBECONFIG": filepath.Join(scratch, "kubeconfig"), "KUBECACHEDIR": filepath.Join(scratch, "cache"),
		"HELM_DATA_HOME": filepath.Join(scratch, "helm"), "TF_CLI_CONFIG_FILE": os.DevNull,
		"PATH": filepath.Join(scratch, "bin") + string(os.PathListSeparator) + os.Getenv("PATH"),
	} {
		err = cmp.Or(err, os.Setenv(name, value))
	}
	if err != nil {
		panic(err)
	}
	status := m.Run()
	if err := cmp.Or(stopCluster(), os.RemoveAll(scratch)); err != nil {
		fmt.Println(err)
		status = 1
	}
	os.Exit(status)
}

func missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TOLERATE_CONFORMANCE") == "required" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing; .ci/run says where it comes from", what)
}

var buildCommand = sync.OnceValues(func() ([]byte, error) {
	build := exec.Command("go", "build", "-o", filepath.Join(scratch, "bin", "tolerate"), "./cmd/tolerate")
	build.Dir = root
	return build.CombinedOutput()
})

// need returns the path of a program.
func need(t testing.TB, name string) string {
	t.Helper()
	if name == "tolerate" {
		out, err := buildCommand()
		require.NoError(t, err, string(out))
	}
	path, err := exec.LookPath(name)
	if err != nil {
		missing(t, "the program "+name)
	}
	return path
}

// public returns the text of another project's manifest.
func public(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, "../shared/public", name))
	if err != nil {
		missing(t, "../shared/public/"+name)
	}
	return string(text)
}

// folder is a temporary folder in which to run programs.
type folder struct {
	testing.TB
	dir string
	env []string
}

func newFolder(t testing.TB, files map[string]string) folder {
	f := folder{TB: t, dir: t.TempDir()}
	for name, text := range files {
		f.write(name, text)
	}
	return f
}

func (f folder) write(name, text string) {
	path := filepath.Join(f.dir, name)
	require.NoError(f, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(f, os.WriteFile(path, []byte(text), 0o644))
}

func (f folder) read(name string) string {
	text, err := os.ReadFile(filepath.Join(f.dir, name))
	require.NoError(f, err)
	return string(text)
}

func (f folder) command(args ...string) *exec.Cmd {
	cmd := exec.Command(need(f, args[0]), args[1:]...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), f.env...)
	return cmd
}

func (f folder) try(stdin string, args ...string) (stdout, stderr string, status int) {
	f.Helper()
	var out, errs bytes.Buffer
	cmd := f.command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		require.NoError(f, err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// pipe returns the output of a program that must succeed.
func (f folder) pipe(stdin string, args ...string) string {
	f.Helper()
	stdout, stderr, status := f.try(stdin, args...)
	require.Zero(f, status, "%q: %s%s", args, stdout, stderr)
	return stdout
}

// run is pipe, for a command line whose first words have no spaces.
func (f folder) run(words string, more ...string) string {
	f.Helper()
	return f.pipe("", append(strings.Fields(words), more...)...)
}
