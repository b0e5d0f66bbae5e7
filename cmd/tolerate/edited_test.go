package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/cmd/tolerate/internal/replace"
)

func TestJoinStreams(t *testing.T) {
	for _, c := range []struct {
		name  string
		texts []string
		want  string // "" for an error
	}{
		{"one file stays as it is", []string{"\ufeff{}"}, "\ufeff{}"},
		{"a missing line end", []string{"a: 1", "b: 2\n"}, "a: 1\n---\nb: 2\n"},
		{"an empty file", []string{"", "b: 2\n"}, "---\nb: 2\n"},
		{"a byte order mark", []string{"a: 1\n", "\ufeffb: 2\n"}, "a: 1\n---\nb: 2\n"},
		{"JSON first", []string{"{}", "b: 2\n"}, "---\n{}\n---\nb: 2\n"},
		{"YAML in braces", []string{"a: 1\n", "{b: 2}"}, "a: 1\n---\n{b: 2}\n"},
		{"YAML that starts like two JSON values", []string{"1 2: a\n", ""}, "1 2: a\n---\n"},
		{"an escaped backslash", []string{"", `{"a": "\\ud83d"}`}, "---\n" + `{"a": "\\ud83d"}` + "\n"},
		{"a surrogate pair", []string{"", `{"a": "\ud83d\ude00"}`}, ""},
		{"two JSON values", []string{"", "{} {}"}, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			var files []replace.File
			for _, text := range c.texts {
				files = append(files, replace.File{Path: "a", After: []byte(text)})
			}

			got, err := joinStreams(files)

			require.Equal(t, c.want, string(got))
			require.Equal(t, c.want == "", err != nil)
		})
	}
}

func TestUnifiedDiff(t *testing.T) {
	for path, header := range map[string]string{"a.yaml": "a.yaml", "a b": "a b\t", "a\nb": `"a\nb"`, "-": "<stdin>"} {
		got, err := unifiedDiff(replace.File{Path: path, Before: []byte("a\n"), After: []byte("b\n")})

		require.NoError(t, err)
		require.Equal(t, "--- "+header+"\n+++ "+header+"\n@@ -1,1 +1,1 @@\n-a\n+b\n", string(got))
	}

	got, err := unifiedDiff(replace.File{Before: []byte("\xff\xfe"), After: []byte("\xff\xfe")})
	require.NoError(t, err, "UTF-16 that stays as it is needs no diff")
	require.Empty(t, got)
}

func TestAFileThatCannotBeReplacedIsBlamed(t *testing.T) {
	inFolder(t, map[string]string{"a.yaml": ""})

	err := new(app).replaceFiles([]replace.File{{Path: "a.yaml/b"}})

	require.EqualError(t, err, "a.yaml/b: not a directory")
}
