package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/patch"
)

const (
	badEffect    = web + "        effect: Never\n"
	goTemplate   = "kind: Pod\n{{- if .Values.x }}\nspec: {}\n{{- end }}\n"
	encryptedPod = "kind: Pod\nmetadata: {name: p}\nspec: {}\nsops: {mac: 'ENC[AES256_GCM,data:x]', version: 3.9.0}\n"
)

// notFromCheck are the codes that only other commands give. A new code goes either here or into checkCodes.
var notFromCheck = strings.Fields(`
	no-kind no-site no-key release fragment embedded finished not-taken
	narrowed-daemon affinity-dropped overwritten inherited schema
	stranded-later too-little-room preempts blocks-drain job-fails job-may-fail no-pods
	no-match no-resources other-patch replaced-patch no-hooks other-chart unseen-values other-key shared-key dropped-null
	replaces other-config unreferenced half-placement needs-conversion moves-add-ons operator-unplaced`)

// findingCodes returns the value of each constant of package finding, by its name.
func findingCodes(t *testing.T) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), "../../finding/finding.go", nil, 0)
	require.NoError(t, err)

	codes := map[string]string{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.ValueSpec); ok {
			codes[spec.Names[0].Name], err = strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			require.NoError(t, err)
		}
	}

	return codes
}

func TestEveryCodeIsListedOnce(t *testing.T) {
	var all []string
	for _, code := range findingCodes(t) {
		all = append(all, code)
	}

	require.ElementsMatch(t, all, slices.Concat(codeNames(), notFromCheck),
		"if check can give a new code, add it to checkCodes, and otherwise to notFromCheck")
}

func TestCodesInTheCheckersSourceAreListed(t *testing.T) {
	codes := findingCodes(t)
	use := regexp.MustCompile(`\bfinding\.([A-Z]\w+)`)

	for _, folder := range []string{"patch/internal/check", "toleration", "internal/rule/decode", "internal/kube/codec"} {
		files, err := filepath.Glob("../../" + folder + "/*.go")
		require.NoError(t, err)
		require.NotEmpty(t, files)

		for _, file := range files {
			if strings.HasSuffix(file, "_test.go") {
				continue
			}
			for _, found := range use.FindAllStringSubmatch(read(t, file), -1) {
				require.Contains(t, codeNames(), codes[found[1]], file)
			}
		}
	}
}

func TestCheckReportsWhatItCan(t *testing.T) {
	inFolder(t, map[string]string{
		"web.yaml": web, "bad.yaml": badEffect, "template.yaml": goTemplate, "tab.yaml": "a:\n\tb: c\n",
		"empty.yaml": "", "sops.yaml": encryptedPod, "service.yaml": "kind: Service\n",
		"chart/a.yaml": goTemplate, "broken/tab.yaml": "a:\n\tb: c\n", "some/empty.yaml": "", "some/web.yaml": web,
	})
	const nothing = "warning: nothing was checked"

	for _, c := range []struct {
		name, stdin, line string
		want              result
	}{
		{"a template first", "", "check template.yaml bad.yaml", result{2, "bad.yaml:12:17: error", "template.yaml:2:1"}},
		{"a broken file last", "", "check -o json bad.yaml tab.yaml", result{2, `"code": "invalid"`, "tab.yaml:2:1"}},
		{"a missing file", "", "check gone.yaml bad.yaml", result{2, "[invalid]", "gone.yaml: no such file"}},
		{"no file can be read", "", "check -o json gone.yaml tab.yaml", result{2, "", "tab.yaml:2:1"}},
		{"no file of a folder can", "", "check -o json broken", result{2, "[]", "1 unreadable file"}},
		{"a target in a broken file", "", "check --name x tab.yaml web.yaml -o json", result{2, "[]", "no workload matches"}},
		{"a target that is nowhere", "", "check --name x web.yaml -o json", result{2, "", "no workload matches"}},

		{"no input", "", "check", result{0, "", nothing}},
		{"only comments", "---\n# Source: a.yaml\n---\n", "check --strict", result{0, "", nothing}},
		{"an empty List", "kind: List\nitems: []\n", "check -o json", result{0, "[]", nothing}},
		{"only templates", "", "check chart", result{0, "", nothing}},
		{"an empty file among others", "", "check empty.yaml web.yaml", result{0, "", "empty.yaml has no objects"}},
		{"an empty file beside a broken one", "", "check empty.yaml tab.yaml", result{2, "", "empty.yaml has no objects"}},
		{"an object without a placement", "", "check service.yaml", result{0, "", ""}},

		{"an unknown code", "", "check --ignore nope web.yaml", result{0, "", `--ignore "nope" hides nothing`}},
		{"a mistyped code", "", "check --ignore invalid,redundnat bad.yaml", result{0, "", `did you mean "redundant"?`}},
		{"another command's code", "", "check --ignore no-match bad.yaml", result{1, "[invalid]", "lists the codes"}},
		{"a last comma", "", "check --ignore invalid, bad.yaml", result{0, "", ""}},
		{"what was passed over", "", "check --ignore encrypted sops.yaml", result{0, "", ""}},
	} {
		t.Run(c.name, func(t *testing.T) { tolerate(c.stdin, c.line).require(t, c.want) })
	}

	require.NotContains(t, tolerate("", "check some").stderr, "warning", "a folder often has an empty file")
	require.NotContains(t, tolerate("", "check broken").stderr, nothing)
	require.Equal(t, 1, strings.Count(tolerate("", "check --ignore x,x web.yaml").stderr, "\n"))
}

func sarifRunOf(t *testing.T, got result) sarifRun {
	var log sarifLog
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &log))
	require.Equal(t, "2.1.0", log.Version)
	require.Len(t, log.Runs, 1)

	return log.Runs[0]
}

func locatedAt(uri string, line, column int) []sarifLocation {
	return []sarifLocation{{sarifPhysicalLocation{sarifArtifact{uri}, sarifRegion{line, column}}}}
}

func TestSARIFResults(t *testing.T) {
	const pod = "kind: Pod\nmetadata: {name: p}\nspec: {x: 😀, nodeSelector: {gpu: true}}\n"
	want := []sarifResult{{RuleID: "wrong-type", RuleIndex: 1, sarifReport: sarifReport{
		Level:     patch.SeverityError,
		Message:   sarifText{`Pod p: spec.nodeSelector[gpu]: must be a string, but is a boolean; quote it: "true"`},
		Locations: locatedAt("a%20b/%23p%25.yaml", 3, 34),
	}}}

	for way, save := range law.WaysToSave() {
		if way == "blank lines" {
			continue // they move the finding
		}

		t.Run(way, func(t *testing.T) {
			inFolder(t, map[string]string{"a b/#p%.yaml": save(pod)})

			got := tolerate("", "check -o sarif .")
			run := sarifRunOf(t, got)
			require.Equal(t, 1, got.status)
			require.Equal(t, want, run.Results)
			require.Equal(t, []sarifInvocation{{ExecutionSuccessful: true}}, run.Invocations)
			require.Equal(t, "wrong-type", run.Tool.Driver.Rules[1].ID)
		})
	}
}

func TestSARIFNamesWhatWasNotChecked(t *testing.T) {
	inFolder(
		t,
		map[string]string{"r/sops.yaml": encryptedPod, "r/tab.yaml": "a:\n\tb: c\n", "r/template.yaml": goTemplate},
	)

	type note struct {
		rule      string
		level     patch.Severity
		locations []sarifLocation
	}
	notesOf := func(got result) (notes []note, isSuccessful bool) {
		require.Contains(t, got.stdout, `"results": []`)

		invocation := sarifRunOf(t, got).Invocations[0]
		for _, n := range invocation.Notifications {
			notes = append(notes, note{n.Rule.ID, n.Level, n.Locations})
		}
		return notes, invocation.ExecutionSuccessful
	}

	notes, isSuccessful := notesOf(tolerate("", "check -o sarif r"))
	require.False(t, isSuccessful)
	require.Equal(t, []note{
		{"encrypted", "warning", locatedAt("r/sops.yaml", 1, 1)},
		{"", "error", locatedAt("r/tab.yaml", 2, 1)},
		{"", "note", locatedAt("r/template.yaml", 2, 1)},
	}, notes)

	notes, isSuccessful = notesOf(tolerate("", "check -o sarif gone.yaml"))
	require.False(t, isSuccessful)
	require.Equal(t, []note{{"", "error", locatedAt("gone.yaml", 0, 0)}}, notes)

	notes, isSuccessful = notesOf(tolerate("", "check -o sarif"))
	require.True(t, isSuccessful)
	require.Equal(t, []note{{level: "warning"}}, notes)
}

func TestSARIFKeepsTextAsText(t *testing.T) {
	require.Equal(t, `${{0}} a[b] [c]\(d)`, sarifTextOf("${0} a[b] [c](d)").Text)

	for path, want := range map[string]string{
		"./a/b.yaml":    "a/b.yaml",
		"../a.yaml":     "../a.yaml",
		"http:a.yaml":   "./http:a.yaml",
		"a?[é]\n.yaml":  "a%3F%5B%C3%A9%5D%0A.yaml",
		"<stdin>":       "%3Cstdin%3E",
		"//srv/a b.yml": "file:///srv/a%20b.yml",
	} {
		require.Equal(t, want, uriOf(path))
	}
}

func TestDocsListEveryCode(t *testing.T) {
	page, err := os.ReadFile("../../docs/ci.md")
	require.NoError(t, err)

	for _, c := range checkCodes {
		require.Contains(t, string(page), "| `"+c.code+"` | "+string(c.severity)+" | "+c.meaning+" |\n")
	}
}
