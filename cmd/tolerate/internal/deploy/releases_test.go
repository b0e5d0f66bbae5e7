package deploy

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/program"
)

// surroundings is a clone with a remote and a folder of manifests, and a chart that is given.
const surroundings = `
-- repo/.git/config --
[remote "origin"]
url = https://git.example/team/repo.git
-- repo/apps/a.yaml --
{POD {name: a}}
-- given/db/Chart.yaml --
{name: db, version: 1.0.0}
-- given/db/values.yaml --
{a: default}
-- repo/r.yaml --
`

func TestWhatAReleaseBuilds(t *testing.T) {
	const (
		db         = "chart: {spec: {chart: db}}"
		fromMap    = "{RELEASE {name: r}, spec: {" + db + ", valuesFrom: [{kind: ConfigMap, name: m"
		fromSecret = "{RELEASE {name: r}, spec: {" + db + ", valuesFrom: [{kind: Secret, name: m}]}}\n---\n"
		chartRef   = "{RELEASE {name: r}, spec: {chartRef: {kind: OCIRepository, name: o}}}\n---\n"
		artifact   = chartRef + "{SOURCE OCIRepository, metadata: {name: o}, spec: "
		fromGit    = "{FLUX {name: r}, spec: {path: apps, sourceRef: {kind: GitRepository, name: g}}}\n---\n"
		git        = "{SOURCE GitRepository, metadata: {name: g}, spec: "
		set        = "{APPSET {name: r}, spec: {template: {spec: {source: {HERE, path: '{{path}}'}}}, generators: "
		entry      = "\n-- repo/k/kustomization.yaml --\nhelmCharts: [{name: db, "
		wrongType  = "has a field of the wrong type"
	)

	for _, c := range []struct{ name, text, want, unwanted string }{
		{name: "a Kustomization of the wrong shape", text: "{FLUX {name: r}, spec: {path: []}}", want: wrongType},
		{name: "a HelmRelease of the wrong shape", text: "{RELEASE {name: r}, spec: {values: 1}}", want: wrongType},
		{name: "an Application of the wrong shape", text: "{APP {name: r}, spec: {source: 1}}", want: wrongType},
		{name: "a set of the wrong shape", text: "{APPSET {name: r}, spec: {goTemplate: 1}}", want: wrongType},
		{name: "a repository of the wrong shape", text: fromGit + git + "{url: 1}}", want: wrongType},
		{name: "an artifact of the wrong shape", text: artifact + "{url: 1}}", want: wrongType},
		{name: "values of the wrong shape", text: fromMap + "}]}}\n---\n{MAP {name: m}, data: 1}", want: wrongType},
		{
			name: "variables of the wrong shape",
			text: "{FLUX {name: r}, spec: {OWN, path: apps, postBuild: " +
				"{substituteFrom: [{kind: ConfigMap, name: m}]}}}\n---\n{MAP {name: m}, data: 1}",
			want: wrongType, unwanted: "Kustomization r: Pod a",
		},
		{
			name: "an encrypted release", text: "{RELEASE {name: r}, spec: {" + db + "}, sops: {mac: a}}",
			want: "HelmRelease r: UNVERIFIED it is encrypted", unwanted: "Ran",
		},
		{
			name: "two repositories of one name", text: fromGit + git + "{url: a}}\n---\n" + git + "{url: b}}",
			want: "there is more than one GitRepository g",
		},
		{
			name: "two artifacts of one name",
			text: artifact + "{url: a}}\n---\n{SOURCE OCIRepository, metadata: {name: o}}",
			want: "there is more than one OCIRepository o",
		},
		{name: "the latest artifact", text: artifact + "{url: 'oci://a/db', ref: {tag: latest}}}", want: "Ran r"},
		{name: "an artifact without a version", text: artifact + "{url: 'oci://a/db'}}", want: "Ran r"},
		{
			name: "a tag and a digest", text: artifact + "{url: 'oci://a/db', ref: {tag: 1.0.0, digest: a}}}",
			want: "Ran r",
		},
		{
			name: "a Secret that is not in base64", text: fromSecret + "{SECRET {name: m}, data: {values.yaml: '!'}}",
			want: "Secret m: the key values.yaml: illegal base64",
		},
		{
			name: "an encrypted Secret is not decoded",
			text: fromSecret + "{SECRET {name: m}, data: {values.yaml: '!'}, sops: {mac: a}}",
			want: "valuesFrom: Secret m is encrypted", unwanted: "base64",
		},
		{
			name: "values that are no map", text: fromMap + "}]}}\n---\n{MAP {name: m}, data: {values.yaml: '[]'}}",
			want: "valuesFrom: ConfigMap m: error", unwanted: "Ran",
		},
		{
			name: "optional values that are there",
			text: fromMap + ", optional: true}]}}\n---\n{MAP {name: m}, data: {values.yaml: 'b: 1'}}",
			want: `Ran r [{"b":1}]`,
		},
		{
			name: "no schema on an install",
			text: "{RELEASE {name: r}, spec: {" + db + ", install: {disableSchemaValidation: true}}}",
			want: `["no schema"]`,
		},
		{
			name: "no schema on an upgrade",
			text: "{RELEASE {name: r}, spec: {" + db + ", upgrade: {disableSchemaValidation: true}}}",
			want: `["no schema"]`,
		},
		{
			name: "one valuesFile takes the place of the defaults",
			text: "{RELEASE {name: r}, spec: {chart: {spec: {chart: db, valuesFile: b.yaml}}}}" +
				"\n-- given/db/b.yaml --\nb: 1",
			want: `[{"a":null,"b":1}]`,
		},
		{
			name: "a valuesFile that is missing",
			text: "{RELEASE {name: r}, spec: {chart: {spec: {chart: db, valuesFiles: [b.yaml]}}}}",
			want: "db/b.yaml: no such file", unwanted: "Ran",
		},
		{
			name: "defaults that are no map",
			text: "{RELEASE {name: r}, spec: {chart: {spec: {chart: db, valuesFiles: [b.yaml]}}}}" +
				"\n-- given/db/values.yaml --\n[]",
			want: "the chart's values.yaml: error",
		},
		{
			name: "a chart in a bucket has any version",
			text: "{RELEASE {name: r}, spec: {chart: {spec: {chart: a/db, version: '9', sourceRef: {kind: Bucket}}}}}",
			want: "Ran r",
		},
		{
			name: "the patches that only a beta has",
			text: "{apiVersion: helm.toolkit.fluxcd.io/v2beta1, kind: HelmRelease, metadata: {name: r}, spec: {" + db +
				", postRenderers: [{kustomize: {patchesStrategicMerge: [{a: 1}], patchesJson6902: [{patch: []}]}}]}}",
			want: `Ran kustomize {"patchesJson6902":[{"patch":"[]"`,
		},
		{
			name: "Flux and a broken kustomization",
			text: "{FLUX {name: r}, spec: {OWN, path: k}}\n-- repo/k/kustomization.yaml --\n[]",
			want: "Kustomization r: UNVERIFIED k: kustomization.yaml: ",
		},
		{
			name: "Flux takes .yml, and neither JSON nor the files of CI",
			text: "{FLUX {name: r}, spec: {OWN, path: k}}\n-- repo/k/a.yml --\n{POD {name: b}}" +
				"\n-- repo/k/b.json --\n{POD {name: c}}\n-- repo/k/cloudbuild.yaml --\n{POD {name: c}}" +
				"\n-- repo/k/.github/a.yaml --\n{POD {name: c}}",
			want: "Kustomization r: Pod b", unwanted: "Kustomization r: Pod c",
		},
		{
			name: "an excluded folder of Flux's",
			text: "{FLUX {name: r}, spec: {OWN, path: excluded}}" +
				"\n-- repo/excluded/kustomization.yaml --\nnamePrefix: a",
			want: "Pod a", unwanted: "Kustomization r",
		},
		{
			name: "an excluded folder of Argo CD's",
			text: "{APP {name: r}, spec: {source: {HERE, path: excluded}}}" +
				"\n-- repo/excluded/kustomization.yaml --\nnamePrefix: a",
			want: "Pod a", unwanted: "Application r",
		},
		{
			name: "a source that lends its files and has a path",
			text: "{APP {name: r}, spec: {sources: [{HERE, path: apps, ref: a}]}}", want: "Application r: Pod a",
		},
		{
			name: "a source without a path is the top", text: "{APP {name: r}, spec: {source: {HERE}}}" +
				"\n-- repo/b.yaml --\n{POD {name: b}}",
			want: "Application r: Pod b", unwanted: "Application r: Pod a",
		},
		{
			name: "an include makes plain files of a kustomization",
			text: "{APP {name: r}, spec: {source: {HERE, path: apps, directory: {include: '*'}}}}" +
				"\n-- repo/apps/kustomization.yaml --\nnamePrefix: a",
			want: "apps/a.yaml Application r: Pod a", unwanted: "Application r: Ran",
		},
		{
			name: "an exclude makes plain files of a chart",
			text: "{APP {name: r}, spec: {source: {HERE, path: apps, directory: {exclude: b}}}}" +
				"\n-- repo/apps/Chart.yaml --\n{name: apps, kind: Chart}",
			want: "apps/a.yaml Application r: Pod a", unwanted: "Chart.yaml Application r",
		},
		{
			name: "a directory without what is excluded, Git's own and other text",
			text: "{APP {name: r}, spec: {source: {HERE, path: ., directory: {recurse: true}}}}" +
				"\n-- repo/excluded.yaml --\n{POD {name: c}}\n-- repo/excluded/a.yaml --\n{POD {name: c}}" +
				"\n-- repo/.git/a.yaml --\n{POD {name: c}}\n-- repo/a.txt --\n{POD {name: c}}",
			want: "Application r: Pod a", unwanted: "Pod c",
		},
		{
			name: "an Application whose kustomization fails",
			text: "{APP {name: r}, spec: {source: {HERE, path: k}}}\n-- repo/k/kustomization.yaml --\nresources: [b]",
			want: "Application r: UNVERIFIED kustomize: cannot load b",
		},
		{
			name: "HEAD is any version",
			text: "{APP {name: r}, spec: {source: {chart: db, targetRevision: HEAD}}}", want: "Application r: Ran r",
		},
		{
			name: "only missing values are ignored",
			text: "{APP {name: r}, spec: {source: {chart: db, helm: {ignoreMissingValueFiles: true, " +
				"valueFiles: [absent.yaml, b.yaml]}}}}\n-- given/db/b.yaml --\nsops: {mac: a}",
			want: "db/b.yaml: it is encrypted", unwanted: "absent.yaml",
		},
		{
			name: "the defaults of a chart in a folder are a file like any other",
			text: "{APP {name: r}, spec: {source: {chart: db, helm: {valueFiles: [values.yaml]}}}}",
			want: `Ran r ["values.yaml"]`,
		},
		{
			name: "a file parameter that is remote",
			text: "{APP {name: r}, spec: {source: {chart: db, helm: {fileParameters: [{path: 'https://a.example'}]}}}}",
			want: "fileParameters: the values https://a.example are remote",
		},
		{
			name: "a templatePatch", text: "{APPSET {name: r}, spec: {templatePatch: a}}",
			want: "it has a templatePatch",
		},
		{
			name: "a template deep in a generator",
			text: set + "[{matrix: {generators: [{list: {template: {spec: {sources: []}}}}]}}]}}",
			want: "a generator with a template of its own",
		},
		{
			name: "a generator's template without a source",
			text: set + "[{list: {elements: [{path: apps}], template: {spec: {project: a}}}}]}}",
			want: "Application r: Pod a",
		},
		{name: "elements in YAML", text: set + "[{list: {elementsYaml: a}}]}}", want: "has {{path}}, which cannot"},
		{name: "a generator of files", text: set + "[{git: {HERE, files: []}}]}}", want: "has {{path}}, which cannot"},
		{
			name: "a generator that depends on another",
			text: set + "[{matrix: {generators: [{git: {HERE, directories: [{path: '{{a}}'}]}}]}}]}}",
			want: "a generator depends on the parameters of another",
		},
		{
			name: "directories that are elsewhere", text: set + "[{git: {HERE, directories: [{path: b/*}]}}]}}",
			want: "the path b is not in this repository",
		},
		{
			name: "a bad pattern", text: set + "[{git: {HERE, directories: [{path: '['}]}}]}}",
			want: "the directory [: syntax error in pattern",
		},
		{
			name: "directories are neither files nor hidden, and an exclusion need not exist",
			text: set + "[{git: {HERE, directories: [{path: '*'}, {path: b/*, exclude: true}]}}]}}" +
				"\n-- repo/.b/a.yaml --\n{POD {name: c}}\n-- repo/c.yaml --\n{POD {name: c}}",
			want: "Application r: Pod a", unwanted: "Application r: Pod c",
		},
		{
			name: "a matrix that is too large",
			text: set + "[{matrix: {generators: [" +
				strings.Repeat("{list: {elements: ["+strings.Repeat("{}, ", 150)+"]}}, ", 2) + "]}}]}}",
			want: "there are more than 20,000 releases",
		},
		{name: "an unknown field of helmCharts", text: entry + "a: 1}]", want: `unknown field "a"`},
		{name: "an unknown merge", text: entry + "valuesInline: {b: 1}, valuesMerge: a}]", want: `valuesMerge is "a"`},
		{name: "no merge without values", text: entry + "valuesMerge: replace}]", want: `[{"a":"default"}]`},
		{name: "replace", text: entry + "valuesInline: {b: 1}, valuesMerge: replace}]", want: `[{"b":1}]`},
		{name: "merge", text: entry + "valuesInline: {a: 1}, valuesMerge: merge}]", want: `[{"a":"default"}]`},
		{name: "override", text: entry + "valuesInline: {a: 1}, valuesMerge: override}]", want: `[{"a":1}]`},
		{name: "remote values", text: entry + "valuesFile: 'https://a.example'}]", want: "a.example are remote"},
		{name: "more values that are missing", text: entry + "additionalValuesFiles: [b]}]", want: "k/b: no such file"},
		{name: "a chart that fails", text: entry + "}]\n-- given/db/templates/fail --", want: "UNVERIFIED helm: fail"},
		{
			name: "a chart that lacks a dependency",
			text: entry + "}]\n-- given/db/Chart.yaml --\n{name: db, version: 1.0.0, dependencies: [{name: b}]}",
			want: "the chart b was not given",
		},
		{
			name: "skipTests",
			text: entry + "skipTests: true}]\n-- given/db/templates/a --\n" +
				"{POD {name: hook, annotations: {helm.sh/hook: pre-install}}}\n---\n" +
				"{POD {name: test, annotations: {helm.sh/hook: test}}}",
			want: "Pod hook", unwanted: "Pod test",
		},
		{
			name: "skipHooks skips tests too",
			text: entry + "skipHooks: true}]\n-- given/db/templates/a --\n" +
				"{POD {name: hook, annotations: {helm.sh/hook: pre-install}}}\n---\n" +
				"{POD {name: hook-test, annotations: {helm.sh/hook: test}}}",
			want: "Ran release-name", unwanted: "Pod hook",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := describe(build(t, surroundings+c.text, nil))

			require.Contains(t, got, c.want)
			if c.unwanted != "" {
				require.NotContains(t, got, c.unwanted)
			}
		})
	}
}

func TestTheRendersOfAChart(t *testing.T) {
	const (
		asksBoth  = `# .Release.IsUpgrade .Capabilities.APIVersions.Has "a.io/v1"`
		byFlux    = "{RELEASE {name: r}, spec: {chart: {spec: {chart: db}}}}"
		byArgo    = "{APP {name: r}, spec: {source: {chart: db}}}"
		withAPIs  = "{APP {name: r}, spec: {source: {chart: db, helm: {apiVersions: [b.io/v1]}}}}"
		onUpgrade = "on an upgrade: refused"
	)
	refused := errors.New("refused")

	for _, c := range []struct {
		name, release, template string
		fails                   map[string]error
		want                    []string
		gap                     string
	}{
		{name: "no question", release: byFlux, want: []string{"install"}},
		{
			name: "both questions", release: byFlux, template: asksBoth,
			want: []string{"install", "install a.io/v1", "upgrade"},
		},
		{
			name: "Argo CD never upgrades", release: byArgo, template: asksBoth,
			want: []string{"install", "install a.io/v1"},
		},
		{name: "the APIs are given", release: withAPIs, template: asksBoth, want: []string{"install b.io/v1"}},
		{
			name: "the chart insists on an API", release: byFlux, template: asksBoth,
			fails: map[string]error{"install": refused},
			want:  []string{"install", "install a.io/v1", "upgrade a.io/v1"},
		},
		{
			name: "it fails with the API", release: byFlux, template: asksBoth,
			fails: map[string]error{"install a.io/v1": refused},
			want:  []string{"install", "install a.io/v1", "upgrade"},
			gap:   "if the cluster has the APIs that the chart asks about: refused",
		},
		{
			name: "it fails either way", release: byFlux, template: asksBoth,
			fails: map[string]error{"install": refused, "install a.io/v1": refused},
			want:  []string{"install", "install a.io/v1"}, gap: "refused",
		},
		{
			name: "the upgrade fails", release: byFlux, template: "# .Release.IsUpgrade",
			fails: map[string]error{"upgrade": refused},
			want:  []string{"install", "upgrade"}, gap: onUpgrade,
		},
		{
			name: "out of time", release: byFlux, template: asksBoth,
			fails: map[string]error{"install": program.ErrTimeLimit},
			want:  []string{"install"}, gap: program.ErrTimeLimit.Error(),
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var renders []string
			//nolint:unparam // it stands in for a program, whose signature it must have
			helm := func(r chart.Request) ([]byte, error) {
				action := "install"
				if r.Upgrade {
					action = "upgrade"
				}
				render := strings.Join(append([]string{action}, r.APIVersions...), " ")
				renders = append(renders, render)

				return nil, c.fails[render]
			}

			archive := surroundings + c.release + "\n-- given/db/templates/a --\n" + c.template
			result := build(t, archive, func(r *Request) { r.Programs.Helm = helm })

			var gaps []string
			for _, gap := range result.Gaps {
				gaps = append(gaps, gap.Err.Error())
			}
			require.Equal(t, c.want, renders)
			require.Equal(t, c.gap, strings.Join(gaps, "\n"))
		})
	}
}
