package conformance

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// release is a commit whose API, command lines and stored files must keep working.
type release struct {
	commit string
	// corrections are the command lines on which it is wrong. Any other difference is a broken promise.
	corrections []correction
	// newLines use the commands and flags that the release before it lacks.
	newLines []string
}

// correction is a regular expression for some command lines, and what was wrong with their result.
type correction struct{ lines, why string }

var (
	firstRelease  = release{commit: "7d65522", corrections: slices.Concat(firstCorrections, secondCorrections)}
	secondRelease = release{commit: "0862ae6", corrections: secondCorrections, newLines: secondLines}
	releases      = []release{firstRelease, secondRelease}
)

var secondCorrections = []correction{
	{
		`^explain .*public/(flux/(helm|kustomize)-controller|coredns/|kube-prometheus/[a-zA-Z]*-(deployment|daemonset))`,
		"requests and host ports were passed over",
	},
	{
		`^explain .*(workloads/mistakes.yaml|workloads/pods.json|faults/wf-inherit.yaml)`,
		"the fix for a mistyped or renamed label dropped the selector",
	},
}

var secondLines = []string{
	"parse --taints a=b:NoSchedule c:PreferNoSchedule",
	"parse -o hcl a=b:NoSchedule c:NoExecute:5",
	"parse -o go a=b:NoSchedule c:NoExecute:5",
	"check --ignore empty-value,unknown-kind --exclude mistakes.yaml --exclude tab.yaml workloads",
	"check --crds public/crds public/kube-prometheus",
	"add -t a --exclude-kind DaemonSet --diff public/kube-prometheus",
	"add -t a --node-selector b=c --chart chart empty.yaml",
	"add -t a --node-selector b=c --chart shop empty.yaml",
	"add -t a --chart shop -i hosts/helm-release/users.yaml",
	"remove -t a --chart shop --check values.yaml",
	"patch --into hosts/application/merged.yaml -f hosts/manifests.yaml -t a",
	"patch --into hosts/helm-release/blind.yaml --kind Deployment -l tier=web -t a",
	"patch --into hosts/flux-kustomization/users.yaml --release apps -f hosts/manifests.yaml -t a",
	"explain --assume pool=batch;pool=batch:NoSchedule workloads/plain.yaml workloads/stream.yaml",
	"explain --assume pool=batch;pool=batch:NoSchedule -o json workloads/plain.yaml workloads/stream.yaml",
	"pin --assume pool=gpu;gpu=a100:NoSchedule --pool pool=gpu",
	"impact --nodes nodes.yaml --pool pool=web --taint x:NoExecute workloads/pods.json workloads/plain.yaml",
	"impact --nodes nodes.yaml --pool pool=web --taint x:NoExecute -o json workloads/pods.json workloads/plain.yaml",
	"impact --nodes nodes.yaml --pool pool=batch --label pool- workloads/stream.yaml",
	"impact --nodes nodes.yaml --pool pool=batch --cordon -o json workloads/stream.yaml",
	"impact --nodes nodes.yaml --pool pool=none --cordon workloads/stream.yaml",
}

var firstCorrections = []correction{
	{
		`--diff .*/(comment-lost|flux-vars|kubeStateMetrics-deployment).yaml`,
		"a line that stays was shown as deleted and added",
	},
	{
		`^explain --nodes nodes.yaml (workloads/(alias|custom|mistakes|stream|pods)|faults/(wf-affinity|flux-vars))\.`,
		"a fix was no whole command",
	},
	{`^explain .*(coredns.yaml.sed|wf-anti.yaml)`, "pod anti-affinity was passed over"},
	{`^explain .*wf-inherit.yaml`, "what a template inherits was left out"},
	{`^explain .*nodename-deployment.yaml`, "a bound pod was judged on other nodes"},
	{`^add .*wf-(affinity|anti).yaml`, "a new affinity hid the inherited one"},
	{`^(add|remove|explain) .*wf-inline.yaml`, "inline templates were missed"},
	{
		`^(add|remove|explain) .*(pooler|strimzi).yaml`,
		"a pod template was taken for granted, and was invalid or hid another",
	},
	{`^remove .*comment-lost.yaml`, "a comment was lost"},
	{`flux-seconds.yaml|^check .*flux-vars.yaml`, "a variable was taken for a bad value"},
	{`control-chars.yaml`, "escapes reached the terminal"},
	{
		`^check .*(apiversion-typo|spark-beside-deployment|runtimeclass|namespace-annotation).yaml`,
		"an object was passed over",
	},
	{`^check .*(daemonset-seconds|notin-terms).yaml`, "a warning was missing"},
	{`^check .*eck-double-spec.yaml`, "the mistaken path was recommended"},
	{`^parse .*(awx-block-string|namespace-annotation).yaml`, "a list in a string was refused"},
	{`(ceph|spark-beside-deployment).yaml`, "a kind that makes pods was unknown"},
	{
		`^ocm .*-o json addons.yaml`,
		"the operator was called unplaced, though the ManagedCluster's annotations place it",
	},
}

// source returns a folder with the release's files.
func (r release) source(t testing.TB) folder {
	f := newFolder(t, nil)
	if _, _, status := f.try("", "git", "-C", root, "cat-file", "-e", r.commit); status != 0 {
		missing(t, "the commit "+r.commit+" of this repository's history")
	}

	f.run("git -C", root, "archive", "-o", filepath.Join(f.dir, "source.tar"), r.commit)
	f.run("tar -xf source.tar")

	return f
}

// build returns the path of the release's command.
func (r release) build(t testing.TB) string {
	f := r.source(t)
	f.run("go build -buildvcs=false -o released ./cmd/tolerate")

	return filepath.Join(f.dir, "released")
}

// outcome is what a script can rely on. Standard error is for people.
type outcome struct {
	Stdout string
	Status int
	Files  map[string]string // for a command that writes
}

// releasedInputs returns a folder with a copy of every input.
func releasedInputs(t *testing.T) folder {
	f := newFolder(t, nil)
	require.NoError(t, os.CopyFS(f.dir, os.DirFS("testdata/released")))
	require.NoError(
		t,
		os.CopyFS(filepath.Join(f.dir, "faults"), os.DirFS(filepath.Join(root, "cmd/tolerate/testdata/faults"))),
	)
	return f
}

func (f folder) files() map[string]string {
	files := map[string]string{}
	require.NoError(f, fs.WalkDir(os.DirFS(f.dir), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			files[path] = f.read(path)
		}
		return err
	}))
	return files
}

// commandLines returns lines whose words are separated by spaces; "~" is a space within a word.
func commandLines(t *testing.T, inputs folder) []string {
	const everything = "-t pool=batch:NoSchedule,drain:NoExecute:5m --node-selector pool=batch --node-affinity zone~in~(a,b)"
	lines := []string{
		"frobnicate",
		"add",
		"check missing.yaml",
		"check workloads/plain.yaml workloads/stream.yaml",
		"add -t a workloads/plain.yaml workloads/stream.yaml",
		"add -t a --check --name web -n shop workloads/plain.yaml workloads/stream.yaml",
		"add -t a -l tier=web workloads/plain.yaml",
		"add -t a --kind Job workloads/stream.yaml",
		"add -t a>5 workloads/plain.yaml",
		"add -t a>5 --comparison-operators workloads/plain.yaml",
		"add -t a --path controller values.yaml",
		"add -t a --kind RayCluster --path spec.workerGroupSpecs[*].template.spec workloads/custom.yaml",
		"add -t a -i workloads/plain.yaml workloads/crlf.yaml workloads/pods.json",
		"remove -t gpu -i workloads/plain.yaml",
		"add -t a -i workloads",
		"patch --into faults/into-rerun -t a --kind Deployment",
		"patch --into new.yaml --placement placement.yaml --kind CronJob --name a.b",
		"patch --into faults/into-rerun -f faults/into-rerun/d.yaml " + everything,
		"patch --format helm -t a -f values.yaml --path controller",
		"patch --format helm-args --node-selector a=b -f values.yaml --path controller",
		"patch --format namespace -t a -f namespace.yaml",
		"patch --format namespace --node-selector a=b -f namespace.yaml -n other",
		"pin --nodes nodes.yaml --pool pool=batch",
		"pin --nodes nodes.yaml --pool pool=web",
		"pin --nodes nodes.yaml --pool pool=none",
		"ocm -t a -n hub",
		"ocm -t a --node-selector b=c -n hub addons.yaml",
		"ocm -t a -n hub -o json addons.yaml",
		"ocm --node-affinity a -n hub",
	}
	for syntax := range strings.FieldsSeq("auto compact fields keys describe helm-set json yaml") {
		lines = append(lines, "parse -o "+syntax+" a=b:NoSchedule c:NoExecute:5", "parse -o "+syntax+" a,b")
	}
	for _, format := range patch.Formats() {
		if format == patch.AdmissionPolicy {
			continue // no release has it
		}
		for _, rest := range []string{
			"-t a=b:NoSchedule --kind Deployment --name web -n shop", "-t * --node-selector y=on --kind Klusterlet --name k", everything + " --kind CronJob -l a=b",
			"--placement placement.yaml --path a.b", "-t a --kind Kafka",
			"-t gpu -f workloads/plain.yaml", everything + " -f workloads/plain.yaml", "--node-selector a=b -f workloads/stream.yaml --name report",
			"-t a -f workloads/stream.yaml", "-t a -f workloads/custom.yaml", "-t a -f public/coredns/coredns.yaml.sed",
		} {
			lines = append(lines, "patch --format "+string(format)+" "+rest)
		}
	}
	for file := range inputs.files() {
		if !strings.Contains(file, "/") || strings.Contains(file, "kustomization.y") {
			continue
		}
		for _, command := range []string{
			"check", "check -o json --strict", "add " + everything, "add --placement placement.yaml --diff", "add -t * --check",
			"remove -t gpu,zz,CriticalAddonsOnly --node-selector kubernetes.io/os=linux",
			"explain --nodes nodes.yaml", "explain --nodes nodes.yaml -o json", "parse -o compact -f",
		} {
			lines = append(lines, command+" "+file)
		}
	}
	require.Greater(t, len(lines), 600)
	slices.Sort(lines)
	return lines
}

func TestSameAsReleased(t *testing.T) {
	inputs := releasedInputs(t)
	public(t, "SOURCES.md")
	for _, name := range []string{"coredns", "flux", "kube-prometheus", "ocm", "crds"} {
		inputs.copyIn(filepath.Join("public", name), filepath.Join(root, "../shared/public", name))
	}
	lines := commandLines(t, inputs)
	inputs.addChartsAndHosts()

	today := map[string]outcome{}
	corrected := map[correction]bool{}
	for _, r := range releases {
		program := r.build(t)
		lines = append(lines, r.newLines...)

		for _, line := range lines {
			t.Run(r.commit+" "+line, func(t *testing.T) {
				if _, known := today[line]; !known {
					today[line] = outcomeOf(t, inputs, "tolerate", line)
				}
				released := outcomeOf(t, inputs, program, line)

				isCorrected := false
				for _, c := range r.corrections {
					if regexp.MustCompile(c.lines).MatchString(line) && !reflect.DeepEqual(released, today[line]) {
						corrected[c] = true
						isCorrected = true
					}
				}
				if !isCorrected {
					require.Equal(t, released, today[line])
				}
			})
		}
	}

	for _, c := range firstRelease.corrections {
		require.True(t, corrected[c], "nothing differs for %q: %s", c.lines, c.why)
	}
}

// outcomeOf runs a command line among the inputs or, if it writes, in a copy of them.
func outcomeOf(t *testing.T, inputs folder, program, line string) outcome {
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "~", " ")
	}

	f := folder{TB: t, dir: inputs.dir}
	writes := slices.Contains(args, "-i") || slices.Contains(args, "--into")
	if writes {
		f = releasedInputs(t)
		f.addChartsAndHosts()
	}

	var o outcome
	o.Stdout, _, o.Status = f.try("", append([]string{program}, args...)...)
	if writes {
		o.Files = f.files()
	}

	return o
}

func (f folder) copyIn(name, from string) {
	require.NoError(f, os.CopyFS(filepath.Join(f.dir, name), os.DirFS(from)))
}

func (f folder) addChartsAndHosts() {
	f.copyIn("chart", "testdata/chart")
	f.copyIn("shop", "testdata/shop")
	f.copyIn("hosts", filepath.Join(root, "patch/testdata/released"))
	f.write("empty.yaml", "")
}

// Every text that a release's parsers accept keeps its meaning.
func TestReleasedTextsKeepTheirMeaning(t *testing.T) {
	f := newFolder(t, nil)
	for _, r := range releases {
		program := r.build(t)

		accepted := 0
		for _, text := range tolerationtest.Seeds() {
			want, _, status := f.try(text, program, "parse", "-o", "json")
			if status == 0 {
				require.Equal(t, want, f.pipe(text, "tolerate", "parse", "-o", "json"), text)
				accepted++
			}
		}
		require.Greater(t, accepted, 50)
	}
}

// The stored files that patch's own tests read are what the release really wrote.
func TestStoredFixturesAreTheReleases(t *testing.T) {
	f := secondRelease.source(t)
	f.copyIn("stored/testdata/released", filepath.Join(root, "patch/testdata/released"))
	f.write("stored/released_test.go", folder{TB: t, dir: root}.read("patch/released_test.go"))

	require.Contains(t, f.run("go test -vet=off -v ./stored"), "--- PASS: TestReleasedPlacementRecords")
}
