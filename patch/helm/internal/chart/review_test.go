package chart

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"tolerate.example/tolerate/patch"
)

// Each chart passes the probes, and shows its trap only once it gets the real values.
func TestAHarmfulPlanIsNeverWritten(t *testing.T) {
	const (
		tooMuch = " would change more of Pod web than was asked for"
		short   = " does not give it the tolerations that it should have"
	)

	// trap has a Pod that takes one key. Its other fields depend on whether that key has a text in it.
	trap := func(key, text string, before, after []string) fakeChart {
		return fakeChart{templates: func(v values) []string {
			fields := before
			if v.contains(key, text) {
				fields = after
			}
			return []string{pod("web", append([]string{key, v.at(key)}, fields...)...)}
		}}
	}
	spread := []string{"topologySpreadConstraints", "[{maxSkew: 1}]"}

	runCases(t, []placeCase{
		{
			name:  "the affinity takes another field away",
			trial: trial{chart: trap("affinity", "ssd", spread, nil), change: addSSD},
			want:  notPlaced("affinity" + tooMuch),
		},
		{
			name:  "the selector takes another field away",
			trial: trial{chart: trap("nodeSelector", "batch", spread, nil), change: addPool},
			want:  notPlaced("nodeSelector" + tooMuch),
		},
		{
			name:  "the tolerations take another field away",
			trial: trial{chart: trap("tolerations", "gpu", spread, nil), change: addGPU},
			want:  notPlaced("tolerations" + tooMuch),
		},
		{
			name: "the tolerations change the selector, which no key is blamed for",
			trial: trial{
				chart:  trap("tolerations", "gpu", nil, []string{"nodeSelector", "{gpu: a100}"}),
				change: addGPU,
			},
			want: summary{
				NotPlaced: map[string]string{"web": "tolerations" + short},
				Warnings: []string{
					"no-key: some keys were not written, since they would change the nodeSelector of Pod web, which was not asked for",
				},
			},
		},
		{
			name: "the tolerations change a pod affinity",
			trial: trial{
				chart:  trap("tolerations", "gpu", nil, []string{"affinity", "{podAffinity: {x: 1}}"}),
				change: addGPU,
			},
			want: notPlaced("tolerations" + short),
		},
		{
			name: "a workload that is not picked gets a pod affinity",
			trial: trial{change: addGPU, pick: "web", chart: fakeChart{templates: func(v values) []string {
				web := pod("web", "tolerations", v.at("tolerations"))
				if v.contains("tolerations", "gpu") {
					return []string{web, pod("api", "affinity", "{podAffinity: {x: 1}}")}
				}
				return []string{web, pod("api")}
			}}},
			want: summary{
				NotPlaced: map[string]string{"web": "tolerations" + short},
				Warnings: []string{
					"no-key: some keys were not written, since they would change the nodeAffinity of Pod api, which was not asked for",
				},
			},
		},
		{
			name: "a workload that is not picked tolerates each label of the selector",
			trial: trial{change: addPool, pick: "web", chart: fakeChart{templates: func(v values) []string {
				labels := slices.Collect(maps.Keys(fromYAML[map[string]string](v.at("nodeSelector"))))
				return []string{
					pod("web", "nodeSelector", v.at("nodeSelector")),
					pod("api", "tolerations", tolerating(labels...)),
				}
			}}},
			want: summary{
				NotPlaced: map[string]string{
					"web": "nodeSelector does not give it the nodeSelector that it should have",
				},
				Warnings: []string{
					"no-key: some keys were not written, since they would change the tolerations of Pod api, which was not asked for",
				},
			},
		},
		{
			name: "the workload gets more than was asked for",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				if v.contains("tolerations", "gpu") {
					return []string{pod("web", "tolerations", tolerating("gpu", "more"))}
				}
				return []string{pod("web", "tolerations", v.at("tolerations"))}
			}}},
			want: notPlaced("tolerations" + tooMuch),
		},
		{
			name: "a workload that is not picked disappears",
			trial: trial{change: addGPU, pick: "web", chart: fakeChart{templates: func(v values) []string {
				web := pod("web", "tolerations", v.at("tolerations"))
				if v.contains("tolerations", "gpu") {
					return []string{web}
				}
				return []string{web, pod("api")}
			}}},
			want: notPlaced("tolerations would change more of Pod api than was asked for"),
		},
		{
			name: "emptying a key uncovers a fallback",
			trial: trial{change: remove("tolerations: " + tolerating("gpu")), chart: fakeChart{
				defaults: "tolerations: " + tolerating("gpu"),
				templates: func(v values) []string {
					return []string{pod("web", "tolerations", v.or("tolerations", tolerating("fallback")))}
				},
			}},
			want: notPlaced("keeps the placement: tolerations" + tooMuch + "; a post-renderer can remove it"),
		},
	})
}

func TestPlaceKeepsWhatDoesNoHarm(t *testing.T) {
	gpu := tolerating("gpu")

	// two has the Pods web and api, each with a key. api's template has a trap.
	two := func(apiTolerations func(v values) string) fakeChart {
		return fakeChart{
			defaults: "{web: {tolerations: []}, api: {tolerations: []}}",
			templates: func(v values) []string {
				return []string{
					pod("web", "tolerations", v.at("web.tolerations")),
					pod("api", "tolerations", apiTolerations(v)),
				}
			},
		}
	}
	turning := func(into string) fakeChart {
		return two(func(v values) string {
			if v.contains("api.tolerations", "gpu") {
				return into
			}
			return v.at("api.tolerations")
		})
	}
	onlyWeb := func(why string) summary {
		s := wrote("web.tolerations", "web: {tolerations: "+gpu+"}")
		s.NotPlaced = map[string]string{"api": why}

		return s
	}

	runCases(t, []placeCase{
		{
			name:  "one key harms, and the other is written",
			trial: trial{chart: turning(tolerating("other")), change: addGPU},
			want:  onlyWeb("api.tolerations would change more of Pod api than was asked for"),
		},
		{
			name:    "one key has no effect, and the other is written",
			trial:   trial{chart: turning("[]"), change: addGPU},
			want:    onlyWeb("api.tolerations does not give it the tolerations that it should have"),
			renders: 7, // two as given, two probes, a plan, a probe of its keys, and a plan without the one
		},
		{
			name: "one key changes a pod affinity, and the other is written",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{web: {tolerations: []}, api: {tolerations: []}}",
				templates: func(v values) []string {
					affinity := "{}"
					if v.contains("api.tolerations", "gpu") {
						affinity = "{podAffinity: {x: 1}}"
					}
					return []string{
						pod("web", "tolerations", v.at("web.tolerations")),
						pod("api", "tolerations", v.at("api.tolerations"), "affinity", affinity),
					}
				},
			}},
			want: onlyWeb("api.tolerations does not give it the tolerations that it should have"),
		},
		{
			name: "a key that hides a fallback only once its neighbour is not marked",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{web: {tolerations: []}, api: {tolerations: []}}",
				templates: func(v values) []string {
					if v.has("web.tolerations") && !v.has("api.tolerations") {
						return []string{pod("web", "tolerations", v.at("web.tolerations"))}
					}
					return []string{pod("web", "tolerations", concat(tolerating("own"), v.at("web.tolerations")))}
				},
			}},
			want: wrote(
				"web.tolerations",
				"web: {tolerations: "+tolerating("own", "gpu")+"}",
			).warning(unread("api.tolerations")),
		},
		{
			name: "a key that places one of its two workloads",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				web := pod("web", "tolerations", v.at("tolerations"))
				if v.contains("tolerations", "gpu") {
					return []string{web, pod("api")}
				}
				return []string{web, pod("api", "tolerations", v.at("tolerations"))}
			}}},
			want: summary{
				Values:    "tolerations: " + gpu,
				Keys:      map[string][]string{"tolerations": {"web"}},
				Placed:    1,
				NotPlaced: map[string]string{"api": "tolerations does not give it the tolerations that it should have"},
			},
			renders: 5,
		},
		{
			name: "a key that reaches more once its neighbour is not marked",
			trial: trial{change: addGPU, pick: "web", chart: two(func(v values) string {
				return v.first("api.tolerations", "web.tolerations")
			})},
			want: notPlaced("web.tolerations also reaches Pod api, which is not picked"),
		},
		{
			name: "a field that does harm takes the others back with it",
			trial: trial{change: patch.Chain(addGPU, addSSD), chart: fakeChart{templates: func(v values) []string {
				if v.has("affinity") {
					return []string{pod("web", "tolerations", v.at("tolerations"), "affinity", v.at("affinity"))}
				}
				return []string{
					pod("web", "tolerations", v.at("tolerations"), "topologySpreadConstraints", "[{maxSkew: 1}]"),
				}
			}}},
			want: notPlaced("affinity would change more of Pod web than was asked for" + getsNone),
		},
		{
			name: "a field that differs or was empty is no loss",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				if v.has("tolerations") {
					return []string{pod("web", "tolerations", v.at("tolerations"), "hostname", "b")}
				}
				return []string{pod("web", "hostname", "a", "volumes", "[]", "affinity", "{podAffinity: {}}")}
			}}},
			want: wrote("tolerations", "tolerations: "+gpu),
		},
		{
			name: "a change that fails on what a key holds",
			trial: trial{
				chart: fakeChart{templates: func(v values) []string {
					return []string{pod("web", "tolerations", v.at("tolerations"), "nodeSelector", "{os: linux}")}
				}},
				change: func(p *patch.Placement) error {
					if len(p.NodeSelector) == 0 {
						return errors.New("no selector")
					}
					return addGPU(p)
				},
			},
			want: notPlaced("tolerations cannot take the change: no selector"),
		},
	})
}
