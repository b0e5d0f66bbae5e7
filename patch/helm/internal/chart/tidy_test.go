package chart

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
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
		return fakeChart{
			templates: func(v values) []string { return []string{pod("web", field, v.or(field, fallback))} },
		}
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
			return []string{
				pod("web", "nodeSelector", toJSON(item["nodeSelector"]), "tolerations", toJSON(item["tolerations"])),
			}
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
	fallingText := fakeChart{defaults: "tolerations: ''", templates: func(v values) []string {
		text, _ := v.all["tolerations"].(string)
		return []string{pod("web", "tolerations", concat(cmp.Or(text, tolerating("a"))))}
	}}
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
		{"a list that the defaults lack", inAList(""), "pods:\n- nodeSelector: {a: b}\n", gpu},
		{"a longer list than theirs", inAList("pods: []"), "pods:\n- nodeSelector: {a: b}\n", gpu},
		{"the user's very copy of a list", inAList("pods: [{nodeSelector: {a: b}}]"), "pods:\n- nodeSelector: {a: b}\n", gpu},
		{"beside another key of a part", reading("", "web.tolerations"), "web:\n  resources: {}\n", gpu},
		{"a copy of a fallback in a text", fallingText, "", gpu},
		{"a file in brackets", single(""), "{a: 1}", gpu},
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

func TestWhatRemoveKeeps(t *testing.T) {
	gpu := "tolerations: " + tolerating("gpu")
	const emptied = "tolerations: []\n"

	// minding has a Pod, and tells an empty list from none.
	minding := func(without func(v values) []string) fakeChart {
		return fakeChart{templates: func(v values) []string {
			if v.at("tolerations") == "null" {
				return without(v)
			}
			return []string{pod("web", "tolerations", v.at("tolerations")), object("v1", "ConfigMap", "a", "{}")}
		}}
	}

	for _, c := range []struct {
		name         string
		chart        fakeChart
		values, want string
	}{
		{"an empty list that hides a default", single("tolerations: " + tolerating("a")), gpu + "\n", emptied},
		{"one that another object depends on", minding(func(values) []string { return []string{pod("web")} }), gpu + "\n", emptied},
		{
			"one that keeps the toleration away",
			minding(func(values) []string {
				return []string{pod("web", "tolerations", tolerating("gpu")), object("v1", "ConfigMap", "a", "{}")}
			}),
			gpu + "\n", emptied,
		},
		{"a list over a default that cannot be read", single("tolerations: 5"), "tolerations: " + tolerating("a", "gpu"), "tolerations: " + tolerating("a")},
		{"the brackets of a file", single(""), "{" + gpu + "}\n", "{}\n"},
	} {
		t.Run(c.name, func(t *testing.T) { require.Equal(t, c.want, edit(t, c.chart, c.values, remove(gpu))) })
	}
}

func TestTidyingTakesOneRender(t *testing.T) {
	both := "{tolerations: " + tolerating("gpu") + ", nodeSelector: {pool: batch}}"

	runCases(t, []placeCase{
		{
			name:  "for all keys",
			trial: trial{chart: single(""), values: both, change: remove(both)},
			want: summary{
				Values: "{}",
				Keys:   map[string][]string{"tolerations": {"web"}, "nodeSelector": {"web"}},
				Placed: 1,
			},
			renders: 5,
		},
		{
			name:    "and none if nothing can go",
			trial:   trial{chart: single(""), values: "tolerations: " + tolerating("a", "gpu"), change: remove(both)},
			want:    wrote("tolerations", "tolerations: "+tolerating("a")),
			renders: 4,
		},
	})
}

func TestSizeOfAnAffinity(t *testing.T) {
	v := keyValue{Placement: codec.Placement(fromYAML[patch.Placement]("nodeAffinity: " + requiring("ssd")))}

	require.Equal(t, 1, size(site.NodeAffinity, v))
}

func TestAStringAtTheEndKeepsItsLineBreak(t *testing.T) {
	const text = "a: |\n  b\n"

	require.Equal(t, text, endLike("# none", text, parse(t, text)))
}

func TestOnlyAValuesFileIsTidiedAsAWhole(t *testing.T) {
	h, err := OpenHost([]byte(helmRelease+"  values: {a: 1}\n---\n"+"{}\n"), Choice{})
	require.NoError(t, err)

	out, err := h.Write(h.Values.With([]string{"a"}, nil))

	require.NoError(t, err)
	require.Contains(t, string(out), "---\n{}\n")
}

func TestAnEmptiedItemOfAListStays(t *testing.T) {
	got := withoutKey(parse(t, "pods: [{tolerations: []}]"), []string{"pods", "0", "tolerations"})

	require.Equal(t, `{"pods":[{}]}`, got.JSON())
}

func TestALabelThatWasToGoMustBeGone(t *testing.T) {
	chart := fakeChart{defaults: "nodeSelector: {}", templates: func(v values) []string {
		return []string{pod("web", "nodeSelector", v.or("nodeSelector", "{pool: batch}"))}
	}}

	result, _, err := trial{chart: chart, change: remove("nodeSelector: {pool: batch}")}.run(t)

	require.NoError(t, err)
	require.Zero(t, result.Placed)
	require.Nil(t, result.Values)
}
