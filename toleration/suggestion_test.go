package toleration_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func checkSuggestions(t *testing.T, text string) {
	for _, s := range append(toleration.Syntaxes(), toleration.Auto) {
		law.Suggestion(t, text, func(text string) (r law.Reading, _ error) {
			l, err := s.Parse(text)
			for _, one := range l {
				r.Keys = append(r.Keys, one.Key)
			}
			r.Added = len(l)
			return r, err
		})
	}
	law.Suggestion(t, text, func(text string) (law.Reading, error) {
		taints, err := toleration.ParseTaints(text)
		return readingOf(taints, nil), err
	})
	law.Suggestion(t, text, func(text string) (law.Reading, error) {
		add, remove, err := toleration.ParseTaintEdits(text)
		return readingOf(add, remove), err
	})
}

func readingOf(add, remove toleration.Taints) law.Reading {
	r := law.Reading{Added: len(add)}
	for _, taint := range slices.Concat(add, remove) {
		r.Keys = append(r.Keys, taint.Key)
	}
	return r
}

// Law 10.
func FuzzSuggestions(f *testing.F) {
	for _, s := range tolerationtest.Seeds() {
		f.Add(s)
	}
	f.Add("k!Y=0:")
	f.Fuzz(checkSuggestions)
}

func TestSuggestionsForSlips(t *testing.T) {
	for _, text := range []string{
		"pool=batch:NoSchedule,drain:NoExecute:300", "gpu:NoSchedule-", "key=a,operator=Exists;key=b,value=c",
		`[{ key = "a", effect = "NoSchedule" }]`, `v1.Toleration{Key: "a", Operator: v1.TolerationOpExists}`, "- key: a\n  operator: Exists",
	} {
		for _, slip := range law.Slips(text) {
			checkSuggestions(t, slip)
		}
	}
}

func TestAnOperatorIsNotSuggestedAsTheValue(t *testing.T) {
	for text, want := range map[string]string{
		"gpu:Exists:NoSchedule":     "gpu:NoSchedule",
		"gpu exists NoSchedule":     "gpu:NoSchedule",
		"gpu:Exists::NoExecute:5":   "gpu:NoExecute:5",
		"a=b,gpu:Exists:NoSchedule": "a=b,gpu:NoSchedule",
		"gpu:Equal:a100:NoSchedule": "gpu=a100:NoSchedule",
		"gpu:Equal:NoSchedule":      "gpu=:NoSchedule",
		"gpu:Equal":                 "",
		"gpu=Exists NoSchedule":     "gpu=Exists:NoSchedule",
		"gpu=*:NoSchedule":          "gpu:NoSchedule",
	} {
		_, err := toleration.ParseList(text)
		require.Equal(t, want, parseError(t, err).Suggestion, text)
	}
}

func TestWrongSeparatorGetsTheEntryThatWasMeant(t *testing.T) {
	const meant = "pool=batch:NoExecute"
	for _, first := range []string{"=", ":", " "} {
		for _, second := range []string{"=", ":", ",", ";", " ", "|"} {
			text := "pool" + first + "batch" + second + "NoExecute"
			if text == meant {
				continue
			}
			_, err := toleration.ParseList(text)
			require.Equal(t, meant, parseError(t, err).Suggestion, text)
			_, err = toleration.ParseTaints(text)
			require.Equal(t, meant, parseError(t, err).Suggestion, text)
		}
	}
}
