package conformance

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/require"
)

var sarifSchema = flag.String("sarif-schema", "", "the path of OASIS's sarif-schema-2.1.0.json")

// The schema is not ours to keep in this repository, so whoever runs this test gives a copy.
func TestSARIFFitsItsSchema(t *testing.T) {
	if *sarifSchema == "" {
		t.Skip("it needs OASIS's schema; give that with -sarif-schema")
	}

	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema := must(compiler.Compile(*sarifSchema))

	validate := func(log string) error {
		return schema.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(log))))
	}

	_, logs := sarifLogs(t)
	for _, log := range logs {
		require.NoError(t, validate(log))

		damaged := strings.Replace(log, `"level": "error"`, `"level": "bad"`, 1)
		require.Error(t, validate(damaged), "the schema must refuse a wrong level")
	}

	invalid := deploymentYAML("web", "tolerations: [{}]")
	fromPipe, _, status := folder{TB: t}.try(invalid, "tolerate", "check", "-o", "sarif")
	require.Equal(t, 1, status)
	require.NoError(t, validate(fromPipe))
}

func TestSARIFLeadsToTheFiles(t *testing.T) {
	f, logs := sarifLogs(t)

	checked := 0
	for _, log := range logs {
		checked += f.requireResultsLeadToFiles(log)
	}
	require.Greater(t, checked, 20)
}

// sarifLogs checks files with awkward names, by each sort of path.
func sarifLogs(t *testing.T) (_ folder, logs []string) {
	need(t, "tolerate")

	f := releasedInputs(t)
	bad := deploymentYAML("web", "tolerations: [{key: a, effect: '[{0}](b)'}]")
	for _, name := range []string{"a b#?%[é].yaml", "c:d.yaml", "line\nbreak.yaml", `back\slash.yaml`} {
		f.write(name, bad)
	}

	for _, path := range []string{".", f.dir, "workloads/plain.yaml", "missing.yaml", os.DevNull} {
		log, _, _ := f.try("", "tolerate", "check", "-o", "sarif", path)
		logs = append(logs, log)
	}

	return f, logs
}

// requireResultsLeadToFiles resolves each result as a viewer would, and returns how many there are.
func (f folder) requireResultsLeadToFiles(text string) int {
	var log struct {
		Runs []struct {
			Tool struct {
				Driver struct{ Rules []struct{ ID string } }
			}
			Results []struct {
				RuleID    string
				RuleIndex int
				Locations []struct {
					PhysicalLocation struct{ ArtifactLocation struct{ URI string } }
				}
			}
		}
	}
	require.NoError(f, json.Unmarshal([]byte(text), &log))

	run := log.Runs[0]
	base := url.URL{Scheme: "file", Path: f.dir + "/"}
	for _, result := range run.Results {
		require.Equal(f, result.RuleID, run.Tool.Driver.Rules[result.RuleIndex].ID)
		require.FileExists(f, must(base.Parse(result.Locations[0].PhysicalLocation.ArtifactLocation.URI)).Path)
	}

	return len(run.Results)
}

func TestPreCommit(t *testing.T) {
	need(t, "pre-commit")
	need(t, "tolerate")

	// The hook is built from the modules that this machine has already.
	env := []string{
		"GOPROXY=off",
		"GOTOOLCHAIN=local",
		"GOMODCACHE=" + strings.TrimSpace(folder{TB: t}.run("go env GOMODCACHE")),
		"PRE_COMMIT_HOME=" + t.TempDir(),
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=a",
		"GIT_AUTHOR_EMAIL=a@example.com",
		"GIT_COMMITTER_NAME=a",
		"GIT_COMMITTER_EMAIL=a@example.com",
	}

	// pre-commit clones a commit, and this one has the files as they are now.
	clone := folder{TB: t, dir: t.TempDir(), env: env}
	clone.run("git init -q")
	clone.run("git --work-tree", root, "add", "-A")
	clone.run("git commit -q -m hooks")
	config := strings.NewReplacer("../tolerate", clone.dir, "COMMIT", strings.TrimSpace(clone.run("git rev-parse HEAD"))).
		Replace(recipe(t, "ci.md", "id: tolerate-check"))

	for _, hook := range []string{"tolerate-check", "tolerate-check-installed"} {
		t.Run(hook, func(t *testing.T) {
			f := newFolder(t, map[string]string{
				".pre-commit-config.yaml": strings.Replace(config, "tolerate-check", hook, 1),
				"web.yaml": deploymentYAML(
					"web",
					"tolerations: [{key: a, operator: Exists, effect: NoSchedul}]",
				),
				"chart/templates/pod.yaml": "{{- if .Values.pod }}\nkind: Pod\n{{- end }}\n",
				".vscode/settings.json":    "// a comment\n{}\n",
			})
			f.env = env
			f.run("git init -q")
			f.run("pre-commit install")
			f.run("git add -A")

			// git sends a hook's output to standard error.
			_, output, status := f.try("", "git", "commit", "-m", "bad")
			require.Equal(t, 1, status, output)
			require.Regexp(
				t,
				`(?s)Failed.*exit code: 1\n.*web.yaml:\d+:\d+: error: Deployment web: .*NoSchedul`,
				output,
			)

			f.write("web.yaml", strings.Replace(f.read("web.yaml"), "NoSchedul", "NoSchedule", 1))
			f.run("git add -A")
			_, output, status = f.try("", "git", "commit", "-m", "good")
			require.Zero(t, status, output)
			require.Contains(t, output, "Passed")
		})
	}
}

func TestKubectlPlugin(t *testing.T) {
	f := newFolder(t, map[string]string{"web.yaml": deploymentYAML("web", "")})
	bin := t.TempDir()
	for _, name := range []string{"kubectl-tolerate", "kubectl_complete-tolerate"} {
		require.NoError(t, os.Symlink(need(t, "tolerate"), filepath.Join(bin, name)))
	}
	f.env = []string{"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH")}

	require.Contains(t, f.run("kubectl tolerate --help"), "\n  kubectl tolerate [command]")
	require.Contains(t, f.run("kubectl tolerate add --help"), "Usage:\n  kubectl tolerate add PLACEMENT")
	require.Contains(t, f.run("kubectl __complete tolerate check -o", ""), "text\njson\nsarif\n:4\n")

	explain := strings.Fields("kubectl tolerate explain --assume pool=gpu;gpu:NoSchedule web.yaml")
	stdout, _, status := f.try("", explain...)
	require.Equal(t, 1, status)

	_, fix, _ := strings.Cut(stdout, "fix: ")
	fix, _, _ = strings.Cut(fix, "\n")
	require.True(t, strings.HasPrefix(fix, "kubectl tolerate add "), stdout)

	f.run("sh -c", fix)
	f.pipe("", explain...)
}
