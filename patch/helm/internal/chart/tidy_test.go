package chart

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/patch"
)

// edit returns the text of some values after a change that has to place every workload.
func edit(t *testing.T, chart fakeChart, text string, change patch.Change) string {
	t.Helper()

	h, err := OpenHost([]byte(text), Choice{})
	require.NoError(t, err)

	result, _, err := trial{chart: chart, values: text, parsed: h.Values, change: change}.run(t)
	require.NoError(t, err)
	require.Equal(t, result.Picked, result.Placed, summarize(result))

	out, err := h.Write(result.Values)
	require.NoError(t, err)

	return string(out)
}

func TestRemoveLeavesNoTrace(t *testing.T) {
	gpu := "tolerations: " + tolerating("gpu")
	const pool = "nodeSelector: {pool: batch}"
	ssd := "nodeAffinity: " + requiring("ssd")

	fallingBack := func(field, fallback string) fakeChart {
		return fakeChart{templates: func(v values) []string { return []string{pod("web", field, v.or(field, fallback))} }}
	}
	asText := func(defaults string) fakeChart {
		return fakeChart{defaults: defaults, templates: func(v values) []string {
			text, _ := v.all["tolerations"].(string)
			return []string{pod("web", "tolerations", concat(text))}
		}}
	}
	inAList := func(defaults string) fakeChart {
		return fakeChart{defaults: defaults, templates: func(v values) []string {
			item := fromYAML[[]map[string]any](v.at("pods"))[0]
			return []string{pod("web", "nodeSelector", toJSON(item["nodeSelector"]), "tolerations", toJSON(item["tolerations"]))}
		}}
	}
	// needy has a Pod for each part, and needs its list to be there.
	needy := func(needsList bool) fakeChart {
		return fakeChart{templates: func(v values) []string {
			var pods []string
			for _, name := range slices.Sorted(maps.Keys(fromYAML[map[string]any](v.at("parts")))) {
				list := v.at("parts." + name + ".tolerations")
				if list == "null" && needsList {
					return refuse("nil")
				}
				pods = append(pods, pod(name, "tolerations", list))
			}
			return pods
		}}
	}
	withDisk := single("affinity: {nodeAffinity: " + requiring("disk") + "}")

	for _, c := range []struct {
		name              string
		chart             fakeChart
		values, placement string
	}{
		{"new keys", single(""), "a: 1\n", gpu + "\n" + pool + "\n" + ssd},
		{"a copy of a default", single("tolerations: " + tolerating("a")), "", gpu},
		{"the user's own copy of it", single("tolerations: " + tolerating("a")), "tolerations: " + tolerating("a") + "\n", gpu},
		{"another list in quotes", single("tolerations: " + tolerating("a")), "tolerations: " + tolerating(`"b"`) + "\n", gpu},
		{"a list in quotes", single(""), "tolerations: " + tolerating(`"b"`) + "\n", gpu},
		{"a copy of a fallback", fallingBack("tolerations", tolerating("a")), "", gpu},
		{"the user's own copy of that", fallingBack("tolerations", tolerating("a")), "tolerations: " + tolerating("a") + "\n", gpu},
		{"beside a default label", single("nodeSelector: {os: linux}"), "", pool},
		{"beside the user's copy of it", single("nodeSelector: {os: linux}"), "nodeSelector: {os: \"linux\"}\n", pool},
		{"over a default label", single("nodeSelector: {pool: old}"), "", pool},
		{"over a fallback's label", fallingBack("nodeSelector", "{pool: old, os: linux}"), "", pool},
		{"a copy of a default affinity", withDisk, "", ssd},
		{"that, beside the user's pod affinity", withDisk, "affinity:\n  podAffinity: {x: 1}\n", ssd},
		{"a copy of a fallback's pod affinity", fallingBack("affinity", "{podAntiAffinity: {x: a}}"), "", ssd},
		{"a preference", single(""), "", "nodeAffinity: " + preferring(zones(1, "[a]"))},
		{"a copy of a text", asText("tolerations: '" + tolerating("a") + "'"), "", gpu},
		{"the user's text", asText("tolerations: ''"), "tolerations: |\n  # why\n  - key: a\n", gpu},
		{"the user's copy of a text", asText("tolerations: '- key: a'"), "tolerations: |\n  - key: a\n", gpu},
		{"the user's text in quotes", asText("tolerations: ''"), "tolerations: \"[{key: a}]\"\n", gpu},
		{"a copy of a list", inAList("pods: [{name: web, nodeSelector: {}}]"), "", gpu + "\n" + pool},
		{"the user's copy of a list", inAList("pods: [{name: web, nodeSelector: {}}]"), "pods:\n- name: web\n  nodeSelector: {a: b}\n", gpu},
		{"the user's own list", inAList("pods: [{}]"), "pods:\n- nodeSelector: {a: b}\n", gpu},
		{"an empty list that the chart needs", needy(true), "parts:\n  a:\n    tolerations: []\n", gpu},
	} {
		t.Run(c.name, func(t *testing.T) {
			added := edit(t, c.chart, c.values, add(c.placement))
			require.NotEqual(t, c.values, added)

			require.Equal(t, c.values, edit(t, c.chart, added, remove(c.placement)), added)
		})
	}

	t.Run("a map that is a workload stays", func(t *testing.T) {
		got := edit(t, needy(false), "parts:\n  a:\n    "+gpu+"\n", remove(gpu))
		require.Equal(t, "parts:\n  a: {}\n", got)
	})

	t.Run("a label that the change is against does not come back", func(t *testing.T) {
		dropPool := func(p *patch.Placement) error {
			delete(p.NodeSelector, "pool")
			return nil
		}

		got := edit(t, single("nodeSelector: {pool: old}"), pool+"\n", dropPool)
		require.Equal(t, "nodeSelector: {pool: null}\n", got)
	})
}
