package chart

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/patch"
)

// shop is the chart of the package's example.
var shop = fakeChart{
	defaults: "{global: {tolerations: " + tolerating("shared") + "}, web: {tolerations: []}, api: {tolerations: []}}",
	templates: func(v values) []string {
		return []string{
			pod("web", "tolerations", v.first("web.tolerations", "global.tolerations")),
			pod("api", "tolerations", v.first("api.tolerations", "global.tolerations")),
		}
	},
}

// single has one Pod, which takes the usual keys at the top level.
func single(defaults string) fakeChart {
	return fakeChart{defaults: defaults, templates: func(v values) []string {
		return []string{pod("web",
			"tolerations", v.at("tolerations"),
			"nodeSelector", v.at("nodeSelector"),
			"affinity", v.at("affinity"),
		)}
	}}
}

// reading has one Pod, which takes its tolerations from one key.
func reading(defaults, path string) fakeChart {
	return fakeChart{defaults: defaults, templates: func(v values) []string {
		return []string{pod("web", "tolerations", v.first(path))}
	}}
}

// wrote is the summary of a plan in which one key places the Pod web.
func wrote(key, values string) summary {
	return summary{Values: values, Keys: map[string][]string{key: {"web"}}, Placed: 1}
}

// notPlaced is the summary of a plan that writes nothing, and says why the Pod web is left.
func notPlaced(why string) summary {
	return summary{NotPlaced: map[string]string{"web": why}}
}

func TestPlaceChoosesKeys(t *testing.T) {
	gpu := tolerating("gpu")
	merging := func(defaults string, paths ...string) fakeChart {
		return fakeChart{defaults: defaults, templates: func(v values) []string {
			var lists []string
			for _, path := range paths {
				lists = append(lists, v.at(path))
			}
			return []string{pod("web", "tolerations", concat(lists...))}
		}}
	}

	runCases(t, []placeCase{
		{
			name:  "one key for all",
			trial: trial{chart: shop, change: addGPU},
			want: summary{
				Values: "global: {tolerations: " + tolerating("shared", "gpu") + "}",
				Keys:   map[string][]string{"global.tolerations": {"web", "api"}},
				Placed: 2,
			},
			renders: 6, // as given, as an upgrade, a probe for each breadth, and the plan
		},
		{
			name:  "a workload's own key, with a copy of the fallback",
			trial: trial{chart: shop, change: addGPU, pick: "api"},
			want: summary{
				Values: "api: {tolerations: " + tolerating("shared", "gpu") + "}",
				Keys:   map[string][]string{"api.tolerations": {"api"}},
				Placed: 1,
			},
		},
		{
			name:    "nothing to do",
			trial:   trial{chart: shop, change: add("tolerations: " + tolerating("shared"))},
			want:    summary{Placed: 2},
			renders: 3, // one shows that the empty keys are no operator's settings
		},
		{
			name:  "a workload that has the change already needs no key",
			trial: trial{chart: shop, change: addGPU, values: "web: {tolerations: " + gpu + "}"},
			want: summary{
				Values: "{web: {tolerations: " + gpu + "}, global: {tolerations: " + tolerating("shared", "gpu") + "}}",
				Keys:   map[string][]string{"global.tolerations": {"api"}},
				Placed: 2,
			},
		},
		{
			name: "a template that has the change itself needs no key",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults: "{web: {tolerations: []}, api: {tolerations: []}}",
				templates: func(v values) []string {
					return []string{
						pod("web", "tolerations", v.at("web.tolerations")),
						pod("api", "tolerations", concat(gpu, v.at("api.tolerations"))),
					}
				},
			}},
			want: summary{
				Values: "web: {tolerations: " + gpu + "}",
				Keys:   map[string][]string{"web.tolerations": {"web"}},
				Placed: 2,
			},
		},
		{
			name:  "a key for each field",
			trial: trial{chart: single(""), change: patch.Chain(addGPU, addPool, addSSD)},
			want: summary{
				Values: "{tolerations: " + gpu + ", nodeSelector: {pool: batch}, " +
					"affinity: {nodeAffinity: " + requiring("ssd") + "}}",
				Keys:   map[string][]string{"tolerations": {"web"}, "nodeSelector": {"web"}, "affinity": {"web"}},
				Placed: 1,
			},
			renders: 4,
		},
		{
			name: "of equals, the one that the user has",
			trial: trial{
				chart:  merging("{a: {tolerations: []}}", "a.tolerations", "b.tolerations"),
				change: addGPU,
				values: "b: {tolerations: []}",
			},
			want: wrote("b.tolerations", "b: {tolerations: "+gpu+"}"),
		},
		{
			name: "of equals, the one that is no guess",
			trial: trial{
				chart:  merging("{a: {resources: {}}, b: {tolerations: []}}", "a.tolerations", "b.tolerations"),
				change: addGPU,
			},
			want: wrote("b.tolerations", "b: {tolerations: "+gpu+"}"),
		},
		{
			name: "of equals, the narrower",
			trial: trial{
				chart:  merging("{tolerations: [], b: {tolerations: []}}", "tolerations", "b.tolerations"),
				change: addGPU,
			},
			want: wrote("b.tolerations", "b: {tolerations: "+gpu+"}"),
		},
		{
			name: "of equals, the first",
			trial: trial{
				chart:  merging("{a: {tolerations: []}, b: {tolerations: []}}", "a.tolerations", "b.tolerations"),
				change: addGPU,
			},
			want: wrote("a.tolerations", "a: {tolerations: "+gpu+"}"),
		},
		{
			name: "a key that the change does not alter is not written",
			trial: trial{
				chart:  merging("{a: {tolerations: []}, b: {tolerations: "+gpu+"}}", "a.tolerations", "b.tolerations"),
				change: remove("tolerations: " + gpu),
			},
			want:    wrote("b.tolerations", "b: {tolerations: []}"),
			renders: 5,
		},
		{
			name: "both of two keys that the chart merges",
			trial: trial{
				chart: merging(
					"{a: {tolerations: "+gpu+"}, b: {tolerations: "+gpu+"}}",
					"a.tolerations",
					"b.tolerations",
				),
				change: remove("tolerations: " + gpu),
			},
			want: summary{
				Values: "{a: {tolerations: []}, b: {tolerations: []}}",
				Keys:   map[string][]string{"a.tolerations": {"web"}, "b.tolerations": {"web"}},
				Placed: 1,
			},
		},
	})
}

func TestPlaceFindsKeys(t *testing.T) {
	gpu := tolerating("gpu")
	asYAMLText := fakeChart{defaults: "tolerations:", templates: func(v values) []string {
		if !v.has("tolerations") {
			return []string{pod("web")}
		}
		text, isText := v.all["tolerations"].(string)
		if !isText {
			return refuse("wrong type for value; expected string")
		}
		return []string{pod("web", "tolerations", concat(text))}
	}}
	inAList := fakeChart{
		defaults: "pods: [{name: web, nodeSelector: {os: linux}}, {name: api, nodeSelector: {}}]",
		templates: func(v values) []string {
			var manifests []string
			for _, item := range fromYAML[[]map[string]any](v.at("pods")) {
				name, _ := item["name"].(string)
				manifests = append(manifests, pod(name, "nodeSelector", toJSON(item["nodeSelector"])))
			}
			return manifests
		},
	}

	runCases(t, []placeCase{
		{
			name: "a name that ends in the field's",
			trial: trial{
				chart:  reading("agent: {pluginTolerations: []}", "agent.pluginTolerations"),
				change: addGPU,
			},
			want: wrote("agent.pluginTolerations", "agent: {pluginTolerations: "+gpu+"}"),
		},
		{
			name:  "a guess beside resources",
			trial: trial{chart: reading("web: {resources: {}}", "web.tolerations"), change: addGPU},
			want:  wrote("web.tolerations", "web: {tolerations: "+gpu+"}"),
		},
		{
			name:  "a guess beside another field",
			trial: trial{chart: reading("web: {nodeSelector: {}}", "web.tolerations"), change: addGPU},
			want:  wrote("web.tolerations", "web: {tolerations: "+gpu+"}"),
		},
		{
			name:  "no guess elsewhere",
			trial: trial{chart: reading("web: {taints: []}", "web.tolerations"), change: addGPU},
			want:  notPlaced(noTolerationsKey),
		},
		{
			name:  "braces for an empty list",
			trial: trial{chart: reading("tolerations: {}", "tolerations"), change: addGPU},
			want:  wrote("tolerations", "tolerations: "+gpu),
		},
		{
			name: "a node affinity on its own",
			trial: trial{
				change: addSSD,
				chart: fakeChart{
					defaults: "nodeAffinity: " + preferring(zones(1, "[a]")),
					templates: func(v values) []string {
						return []string{pod("web", "affinity", "{nodeAffinity: "+v.at("nodeAffinity")+"}")}
					},
				},
			},
			want: wrote("nodeAffinity", "nodeAffinity: "+requiring("ssd")),
		},
		{
			name: "a key below one that only has the name",
			trial: trial{
				chart:  reading("tolerations: {webTolerations: []}", "tolerations.webTolerations"),
				change: addGPU,
			},
			want: wrote("tolerations.webTolerations", "tolerations: {webTolerations: "+gpu+"}"),
		},
		{
			name:  "a null that is meant to be text",
			trial: trial{chart: asYAMLText, change: addGPU},
			want:  wrote("tolerations", `tolerations: "- key: \"gpu\"\n  operator: Exists\n"`),
		},
		{
			name:    "empty text",
			trial:   trial{chart: asYAMLText, change: addGPU, values: "tolerations: ''"},
			want:    wrote("tolerations", `tolerations: "- key: \"gpu\"\n  operator: Exists\n"`),
			renders: 4,
		},
		{
			name: "text that is emptied",
			trial: trial{
				chart:  asYAMLText,
				change: remove("tolerations: " + gpu),
				values: "tolerations: '" + gpu + "'",
			},
			want: wrote("tolerations", "{}"),
		},
		{
			name:  "a list of the defaults is copied whole",
			trial: trial{chart: inAList, change: remove("nodeSelector: {os: linux}"), pick: "web"},
			want:  wrote("pods.0.nodeSelector", "pods: [{name: web, nodeSelector: {}}, {name: api, nodeSelector: {}}]"),
		},
		{
			name:  "a list of the user's stays theirs",
			trial: trial{chart: inAList, change: addPool, values: "pods: [{name: web, nodeSelector: {}}]"},
			want:  wrote("pods.0.nodeSelector", "pods: [{name: web, nodeSelector: {pool: batch}}]"),
		},
	})
}

func TestPlaceLosesNothing(t *testing.T) {
	const spread = "podAntiAffinity: {x: 1}"
	withFallback := func(field, fallback string) fakeChart {
		return fakeChart{templates: func(v values) []string {
			return []string{pod("web", field, v.or(field, fallback))}
		}}
	}

	runCases(t, []placeCase{
		{
			name:  "a default label is not repeated",
			trial: trial{chart: single("nodeSelector: {os: linux}"), change: addPool},
			want:  wrote("nodeSelector", "nodeSelector: {pool: batch}"),
		},
		{
			name:  "a default label is removed by a null",
			trial: trial{chart: single("nodeSelector: {os: linux}"), change: remove("nodeSelector: {os: linux}")},
			want:  wrote("nodeSelector", "nodeSelector: {os: null}"),
		},
		{
			name: "a label that the user has removed stays so",
			trial: trial{
				chart:  single("nodeSelector: {os: linux}"),
				change: addPool,
				values: "nodeSelector: {os: null}",
			},
			want: wrote("nodeSelector", "nodeSelector: {os: null, pool: batch}"),
		},
		{
			name:  "a pod affinity in the same key",
			trial: trial{chart: single(""), change: addSSD, values: "affinity: {" + spread + "}"},
			want:  wrote("affinity", "affinity: {"+spread+", nodeAffinity: "+requiring("ssd")+"}"),
		},
		{
			name: "a pod affinity, when the node affinity goes",
			trial: trial{
				chart:  single(""),
				change: remove("nodeAffinity: " + preferring(zones(1, "[a]"))),
				values: "affinity: {" + spread + ", nodeAffinity: " + preferring(zones(1, "[a]")) + "}",
			},
			want: wrote("affinity", "affinity: {"+spread+"}"),
		},
		{
			name:  "a template's own labels",
			trial: trial{chart: withFallback("nodeSelector", "{os: linux}"), change: addPool},
			want:  wrote("nodeSelector", "nodeSelector: {os: linux, pool: batch}"),
		},
		{
			name:  "a template's own pod affinity",
			trial: trial{chart: withFallback("affinity", "{"+spread+", podAffinity: {}}"), change: addSSD},
			want:  wrote("affinity", "affinity: {"+spread+", nodeAffinity: "+requiring("ssd")+"}"),
		},
		{
			name: "a template's own preference",
			trial: trial{
				chart:  withFallback("affinity", "{nodeAffinity: "+preferring(zones(1, "[a]"))+"}"),
				change: add("nodeAffinity: " + preferring(zones(2, "[b]"))),
			},
			want: wrote("affinity", "affinity: {nodeAffinity: "+preferring(zones(1, "[a]"), zones(2, "[b]"))+"}"),
		},
		{
			name: "a template's own requirement",
			trial: trial{
				chart:  withFallback("affinity", "{nodeAffinity: "+requiring("os")+"}"),
				change: add("nodeAffinity: " + preferring(zones(2, "[b]"))),
			},
			want: wrote("affinity", "affinity: {nodeAffinity: "+
				strings.TrimSuffix(requiring("os"), "}")+", "+strings.TrimPrefix(preferring(zones(2, "[b]")), "{")+"}"),
		},
		{
			name: "what a template always adds is not copied",
			trial: trial{
				change: add("nodeAffinity: " + preferring(zones(2, "[b]"))),
				chart: fakeChart{templates: func(v values) []string {
					preferred := concat(
						v.at("affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution"),
						"["+zones(1, "[a]")+"]",
					)
					required := strings.TrimSuffix(requiring("os"), "}")
					nodeAffinity := required + ", preferredDuringSchedulingIgnoredDuringExecution: " + preferred + "}"
					return []string{pod("web", "affinity", "{"+spread+", nodeAffinity: "+nodeAffinity+"}")}
				}},
			},
			want: wrote("affinity", "affinity: {nodeAffinity: "+preferring(zones(2, "[b]"))+"}"),
		},
		{
			name:  "a fallback with a name that the real release may not have",
			trial: trial{chart: withFallback("nodeSelector", "{app: release-name}"), change: addPool},
			want: notPlaced("nodeSelector must keep a default that contains the release's name or namespace, " +
				"which is not known; name the release as namespace/name"),
		},
		{
			name: "fallbacks that differ",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				return []string{
					pod("web", "tolerations", v.or("tolerations", tolerating("a"))),
					pod("api", "tolerations", v.or("tolerations", tolerating("b"))),
				}
			}}},
			want: summary{NotPlaced: map[string]string{
				"web": "tolerations is shared by workloads with different defaults, and one value cannot keep them all",
				"api": "tolerations is shared by workloads with different defaults, and one value cannot keep them all",
			}},
		},
	})
}

func TestPlaceStaysInScope(t *testing.T) {
	beside := func(other func(v values) string) fakeChart {
		return fakeChart{templates: func(v values) []string {
			return []string{
				pod("web", "tolerations", v.at("tolerations"), "nodeSelector", v.at("nodeSelector")),
				other(v),
			}
		}}
	}
	api := beside(func(v values) string { return pod("api", "tolerations", v.at("tolerations")) })
	widget := beside(func(v values) string {
		return object(
			"example.com/v1",
			"Widget",
			"w",
			"{all: "+v.at("tolerations")+", labels: "+v.at("nodeSelector")+"}",
		)
	})

	runCases(t, []placeCase{
		{
			name:    "another workload",
			trial:   trial{chart: api, change: addGPU, pick: "web"},
			want:    notPlaced("tolerations also reaches Pod api, which is not picked"),
			renders: 3,
		},
		{
			name:  "an unknown kind, by a value",
			trial: trial{chart: widget, change: addGPU, pick: "web"},
			want:  notPlaced("tolerations also reaches Widget w, which is not picked"),
		},
		{
			name:  "an unknown kind, by a name",
			trial: trial{chart: widget, change: addPool, pick: "web"},
			want:  notPlaced("nodeSelector also reaches Widget w, which is not picked"),
		},
		{
			name:  "an unknown kind that is in scope",
			trial: trial{chart: widget, change: addGPU},
			want: wrote("tolerations", "tolerations: "+tolerating("gpu")).warning(
				"shared-key: tolerations also changes Widget w; check that you want that",
				"unknown-kind: the chart also renders kinds that are not known: Widget.example.com; "+
					"if they make pods, give their CRDs, or the kind and the path of their tolerations",
			),
		},
		{
			name: "a test of the chart's",
			trial: trial{change: addGPU, chart: beside(func(values) string {
				return pod("smoke, annotations: {helm.sh/hook: test}")
			})},
			want: wrote("tolerations", "tolerations: "+tolerating("gpu")),
		},
	})
}

func TestPlaceFollowsWorkloads(t *testing.T) {
	gpu := tolerating("gpu")
	suffix := 'a'
	const crd = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {group: example.com, names: {kind: Fleet},
  versions: [{name: v1, schema: {openAPIV3Schema: {properties: {spec: {properties: {tolerations:
  {type: array, items: {type: object, properties: {key: {}, operator: {}, effect: {}}}}}}}}}}]}}`

	runCases(t, []placeCase{
		{
			name: "one that only an upgrade makes",
			trial: trial{
				change: addGPU,
				chart: fakeChart{defaults: "{migrate: {tolerations: []}}", templates: func(v values) []string {
					if !v.isUpgrade {
						return nil
					}
					return []string{pod("web", "tolerations", v.at("migrate.tolerations"))}
				}},
			},
			want: wrote("migrate.tolerations", "migrate: {tolerations: "+gpu+"}"),
		},
		{
			name: "an upgrade that adds no workload is rendered once",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				manifests := []string{pod("web", "tolerations", v.at("tolerations"))}
				if v.isUpgrade {
					manifests = append(manifests, object("v1", "Secret", "old", "{}"))
				}
				return manifests
			}}},
			want:    wrote("tolerations", "tolerations: "+gpu),
			renders: 4,
		},
		{
			name: "one with a random name",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				name := "hook-" + string(suffix)
				suffix++
				return []string{pod("web"), pod(name, "tolerations", v.at("tolerations"))}
			}}},
			want: summary{
				Values:    "tolerations: " + gpu,
				Keys:      map[string][]string{"tolerations": {"hook-a"}},
				Placed:    1,
				NotPlaced: map[string]string{"web": noTolerationsKey},
			},
		},
		{
			name: "two that change places",
			trial: trial{change: addGPU, pick: "web", chart: fakeChart{templates: func(v values) []string {
				web := pod("web", "tolerations", v.at("tolerations"))
				if v.has("tolerations") {
					return []string{pod("api"), web}
				}
				return []string{web, pod("api")}
			}}},
			want: wrote("tolerations", "tolerations: "+gpu),
		},
		{
			name: "one of the chart's own kind",
			trial: trial{change: addGPU, chart: fakeChart{templates: func(v values) []string {
				return []string{
					object("example.com/v1", "Fleet", "web", "{tolerations: "+v.or("tolerations", "[]")+"}"),
					crd,
				}
			}}},
			want: wrote("tolerations", "tolerations: "+gpu),
		},
	})
}

func TestAWorkloadWithTwoPodSpecsCountsOnce(t *testing.T) {
	chart := fakeChart{templates: func(v values) []string {
		group := "{template: {spec: {tolerations: " + v.at("tolerations") + "}}}"
		return []string{
			object("ray.io/v1", "RayCluster", "ray", "{headGroupSpec: "+group+", workerGroupSpecs: ["+group+"]}"),
		}
	}}
	ray := []workload.Target{{APIVersion: "ray.io/v1", Kind: "RayCluster", Name: "ray"}}

	result, _, err := trial{chart: chart, change: addGPU}.run(t)
	require.NoError(t, err)

	require.Equal(t, 1, result.Picked)
	require.Equal(t, 1, result.Placed)
	require.Equal(t, ray, result.Changed)
	require.Equal(t, []WrittenKey{{Path: []string{"tolerations"}, Workloads: ray}}, result.Keys)
}

func TestPlaceErrors(t *testing.T) {
	rendering := func(manifest string) fakeChart {
		return fakeChart{templates: func(values) []string { return []string{manifest} }}
	}
	refusing := func(text string) fakeChart {
		return fakeChart{defaults: "tolerations: []", templates: func(v values) []string {
			if v.contains("tolerations", text) {
				return refuse("no")
			}
			return []string{pod("web", "tolerations", v.at("tolerations"))}
		}}
	}
	fails := func(*patch.Placement) error { return errors.New("the change fails") }

	for _, c := range []struct {
		name string
		trial
		want    string
		renders int
	}{
		{"the chart does not render", trial{chart: refusing(""), change: addGPU}, "no", 1},
		{"its output is no YAML", trial{chart: rendering("a: b: c"), change: addGPU}, "line 2 of the rendered chart: ", 1},
		{"its output is no text", trial{chart: rendering("a: \xff"), change: addGPU}, "line 2 of the rendered chart: ", 1},
		{"a workload cannot be read", trial{chart: rendering(pod("web", "tolerations", "5")), change: addGPU, pick: "other"}, "the rendered Pod web: spec.tolerations: must be a list", 2},
		{"a target's path cannot be read", trial{chart: rendering(pod("web", "own", "{tolerations: 5}")), change: addGPU, pick: "web", path: []string{"spec", "own"}}, "the rendered Pod web: spec.own.tolerations: must be a list", 2},
		{"the change fails", trial{chart: single(""), change: fails}, "the rendered Pod web: spec: the change fails", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, renders, err := c.run(t)

			require.Error(t, err)
			require.True(t, strings.HasPrefix(err.Error(), c.want), err)
			require.Equal(t, c.renders, renders)
		})
	}
}
