package chart

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const noTolerationsKey = "no key of the values was found that sets its tolerations"

func TestPlaceWarnsOfWhatItDidNotSee(t *testing.T) {
	runCases(t, []placeCase{
		{
			name: "an upgrade that the chart refuses",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				if v.isUpgrade {
					return refuse("give the\n  password")
				}
				return []string{pod("web", "tolerations", v.at("tolerations"))}
			}}},
			want: summary{
				Values: "tolerations: " + tolerating("gpu"),
				Keys:   map[string][]string{"tolerations": {"web"}},
				Placed: 1,
				Warnings: []string{
					"unseen-values: the chart was checked only as an install, since it does not render as an upgrade " +
						"(give the password); check any workload that it makes only in that case",
				},
			},
		},
		{
			name: "a new workload that cannot be read",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				manifests := []string{pod("web", "tolerations", v.at("tolerations"))}
				if v.has("tolerations") {
					manifests = append(manifests, pod("extra", "tolerations", "5"))
				}
				return manifests
			}}},
			want: summary{
				Values: "tolerations: " + tolerating("gpu"),
				Keys:   map[string][]string{"tolerations": {"web"}},
				Placed: 1,
				Warnings: []string{"unseen-values: the new values add a workload that cannot be read " +
					"(the rendered Pod extra: spec.tolerations: must be a list, but is a number); check that you want it"},
			},
		},
	})
}

func TestPlaceNamesWhatCutTheSearchShort(t *testing.T) {
	strict := fakeChart{
		defaults: "{web: {tolerations: null}, job: {resources: {}}}",
		templates: func(v values) []string {
			if v.has("job.tolerations") {
				return refuse("not in the schema")
			}
			return []string{pod("web", "tolerations", v.at("web.tolerations")), pod("job")}
		},
	}
	misspelt := fakeChart{
		defaults: "{web: {tolerations: [{kee: a}], affinity: soft}}",
		templates: func(values) []string {
			return []string{pod("web")}
		},
	}

	runCases(t, []placeCase{
		{
			name:  "a strict schema",
			trial: trial{change: addGPU, chart: strict},
			want: summary{
				Values:    "web: {tolerations: " + tolerating("gpu") + "}",
				Keys:      map[string][]string{"web.tolerations": {"web"}},
				Placed:    1,
				NotPlaced: map[string]string{"job": noTolerationsKey},
				Warnings: []string{
					"no-key: keys that the values lack were not tried, since the chart failed to render with them (not in the schema)",
				},
			},
			renders: 5,
		},
		{
			name:  "an obstacle that cost nothing is not named",
			trial: trial{change: addGPU, chart: strict, pick: "web"},
			want: summary{
				Values: "web: {tolerations: " + tolerating("gpu") + "}",
				Keys:   map[string][]string{"web.tolerations": {"web"}},
				Placed: 1,
			},
		},
		{
			name: "a guess that has proved right outlasts one that is refused",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{web: {resources: {}}}",
				templates: func(v values) []string {
					if v.has("tolerations") {
						return refuse("not in the schema")
					}
					return []string{pod("web", "tolerations", v.at("web.tolerations"))}
				},
			}},
			want:    wrote("web.tolerations", "web: {tolerations: "+tolerating("gpu")+"}"),
			renders: 6, // the refused probe is tried without the schema too
		},
		{
			name: "a broad key that the chart refuses",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{web: {tolerations: []}, tolerations: []}",
				templates: func(v values) []string {
					if v.has("tolerations") {
						return refuse("deprecated")
					}
					return []string{pod("web", "tolerations", v.at("web.tolerations")), pod("job")}
				},
			}},
			want: summary{
				Values:    "web: {tolerations: " + tolerating("gpu") + "}",
				Keys:      map[string][]string{"web.tolerations": {"web"}},
				Placed:    1,
				NotPlaced: map[string]string{"job": noTolerationsKey},
				Warnings: []string{
					"no-key: tolerations was not written, since the chart does not render with it (deprecated)",
				},
			},
			renders: 6,
		},
		{
			name: "a marker that breaks a workload",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{web: {tolerations: []}}",
				templates: func(v values) []string {
					if v.has("web.tolerations") {
						return []string{pod("web", "tolerations", "5")}
					}
					return []string{pod("web")}
				},
			}},
			want: summary{
				NotPlaced: map[string]string{"web": noTolerationsKey},
				Warnings: []string{"no-key: with a marker in the keys, a workload cannot be read " +
					"(the rendered Pod web: spec.tolerations: must be a list, but is a number)"},
			},
		},
		{
			name: "new values that break a workload",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				if v.contains("tolerations", "gpu") {
					return []string{pod("web", "tolerations", "5")}
				}
				return []string{pod("web", "tolerations", v.at("tolerations"))}
			}}},
			want: summary{
				NotPlaced: map[string]string{"web": "tolerations would change more of Pod web than was asked for"},
				Warnings: []string{"no-key: with the new values, a workload cannot be read " +
					"(the rendered Pod web: spec.tolerations: must be a list, but is a number)"},
			},
		},
		{
			name: "new values that break the upgrade",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				web := pod("web", "tolerations", v.at("tolerations"))
				switch {
				case !v.isUpgrade:
					return []string{web}
				case v.contains("tolerations", "gpu"):
					return refuse("no GPUs")
				default:
					return []string{web, pod("migrate", "tolerations", v.at("tolerations"))}
				}
			}}},
			want: summary{
				NotPlaced: map[string]string{
					"web":     "tolerations would change more of Pod migrate than was asked for",
					"migrate": "tolerations would change more of Pod migrate than was asked for",
				},
				Warnings: []string{"no-key: the chart refused to render some keys as an upgrade (no GPUs)"},
			},
		},
		{
			name: "a second probe that the chart refuses",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{a: {tolerations: []}, b: {tolerations: []}}",
				templates: func(v values) []string {
					if v.contains("a", markerPrefix) && !v.has("b.tolerations") {
						return refuse("set both")
					}
					if v.contains("a", "gpu") {
						return []string{pod("a")}
					}
					return []string{pod("a", "tolerations", v.at("a.tolerations"))}
				},
			}},
			want: summary{
				NotPlaced: map[string]string{"a": "a.tolerations does not give it the tolerations that it should have"},
				Warnings: []string{
					unread("b.tolerations"),
					"no-key: the chart failed to render when some keys were tried again (set both)",
				},
			},
		},
		{
			name:  "a key whose value has a fault, of the field that is lacking",
			trial: trial{change: addGPU, chart: misspelt},
			want: summary{
				NotPlaced: map[string]string{"web": noTolerationsKey},
				Warnings: []string{
					"no-key: web.tolerations was not tried, since its value cannot be read as tolerations (tolerations[0].kee: unknown field)",
				},
			},
		},
		{
			name: "more plans than the limit, all harmful",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{a: {tolerations: []}, b: {tolerations: []}, c: {tolerations: []}}",
				templates: func(v values) []string {
					all := concat(v.at("a.tolerations"), v.at("b.tolerations"), v.at("c.tolerations"))
					web := pod("web", "tolerations", all)

					// Each plan harms a workload that its key does not reach, so the next tries another key.
					if strings.Contains(all, "gpu") {
						return []string{web, pod("other", "tolerations", tolerating("stray"))}
					}
					return []string{web, pod("other")}
				},
			}, pick: "web"},
			want: summary{
				NotPlaced: map[string]string{"web": "a.tolerations would change more of Pod other than was asked for"},
				Warnings:  []string{"no-key: the search gave up after 3 sets of keys, which is the limit"},
			},
		},
	})
}

func TestBrief(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"lines are joined", "one\n\n  two\n", "one two"},
		{"the limit", strings.Repeat("é", 300), strings.Repeat("é", 300)},
		{"past the limit", strings.Repeat("é", 301), strings.Repeat("é", 300) + "…"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.Equal(t, c.want, brief(errors.New(c.text)))
		})
	}
}
