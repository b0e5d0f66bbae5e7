package fleet_test

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch"
)

// recordedChange is a change to a cluster on Kubernetes 1.34.3, with what the scheduler made of it.
type recordedChange struct {
	Name     string
	Flags    []string
	Objects  json.RawMessage
	Outcomes []struct {
		Workload patch.Target
		Pending  int
	}
}

func (r recordedChange) change(t *testing.T) fleet.NodeChange {
	t.Helper()

	flags := flag.NewFlagSet(r.Name, flag.ContinueOnError)
	pool, taints, labels := flags.String("pool", "", ""), flags.String("taint", "", ""), flags.String("label", "", "")
	cordon := flags.Bool("cordon", false, "")
	require.NoError(t, flags.Parse(r.Flags))

	ch := change(t, *taints, *labels)
	ch.Selector = nodeselector.MustParse(*pool)
	ch.Cordon = *cordon

	return ch
}

// Of the 21 workloads that were left pending, six lost a race for room which they could have won.
// The conformance test TestUnforeseenWorkloadsLostARace has the real scheduler show that.
// No lower bound can count those, but four of them are named as competing.
func TestRecordedClusters(t *testing.T) {
	text, err := gzip.NewReader(strings.NewReader(strings.TrimSuffix(testdata(t, "clusters.jsonl.gz"), "\n")))
	require.NoError(t, err)

	var pending, foreseen, competing int
	for rows := json.NewDecoder(text); rows.More(); {
		var row recordedChange
		require.NoError(t, rows.Decode(&row))

		byWorkload := map[string]fleet.Affected{}
		for _, a := range impactOf(t, string(row.Objects), row.change(t)).Workloads {
			byWorkload[a.Workload.String()] = a
		}

		for _, outcome := range row.Outcomes {
			got := byWorkload[outcome.Workload.String()]
			require.LessOrEqual(t, got.Pending, outcome.Pending, "%s: %s", row.Name, outcome.Workload)
			if outcome.Pending == 0 {
				continue
			}

			pending++
			if got.Pending > 0 {
				foreseen++
			} else if slices.ContainsFunc(got.Notes, func(n fleet.Note) bool { return n.Code == finding.TooLittleRoom }) {
				competing++
			}
		}
	}

	require.Equal(t, 21, pending)
	require.GreaterOrEqual(t, foreseen, 15)
	require.GreaterOrEqual(t, foreseen+competing, 19)
}
