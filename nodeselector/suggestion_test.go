package nodeselector_test

import (
	"maps"
	"slices"
	"testing"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

// Law 10.
func FuzzSuggestions(f *testing.F) {
	for _, s := range slices.Concat(tolerationtest.Seeds(), law.Slips("pool=batch,zone in (a,b)"), law.Slips("a=b,c=d"), law.Slips("a=b:NoSchedule")) {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, text string) {
		law.Suggestion(t, text, func(text string) (law.Reading, error) {
			l, err := nodeselector.Parse(text)
			return law.Reading{Keys: slices.Collect(maps.Keys(l)), Added: len(l)}, err
		})
		law.Suggestion(t, text, func(text string) (law.Reading, error) {
			set, unset, err := nodeselector.ParseEdits(text)
			return law.Reading{Keys: slices.AppendSeq(unset, maps.Keys(set)), Added: len(set)}, err
		})
		law.Suggestion(t, text, func(text string) (r law.Reading, _ error) {
			requirements, err := nodeselector.ParseRequirements(text)
			for _, requirement := range requirements {
				r.Keys = append(r.Keys, requirement.Key)
			}
			r.Added = len(requirements)
			return r, err
		})
	})
}
