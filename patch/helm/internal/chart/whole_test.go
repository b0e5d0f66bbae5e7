package chart

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
)

func TestAWorkloadGetsAllOrNothing(t *testing.T) {
	gpu := tolerating("gpu")
	both := patch.Chain(addGPU, addPool)
	const noSelector = "no key of the values was found that sets its nodeSelector" + getsNone

	// The job has no key for a selector.
	withJob := func(defaults string) fakeChart {
		return fakeChart{defaults: defaults, templates: func(v values) []string {
			own := v.at("tolerations")
			if defaults != "" {
				own = v.first("web.tolerations", "tolerations")
			}
			return []string{
				pod("web", "tolerations", own, "nodeSelector", v.at("nodeSelector")),
				pod("job", "tolerations", v.at("tolerations")),
			}
		}}
	}
	withAgent := func(selector string) fakeChart {
		return fakeChart{templates: func(v values) []string {
			spec := "{template: {spec: {tolerations: " +
				v.at("tolerations") +
				", nodeSelector: " +
				v.at(selector) + "}}}"
			return []string{
				pod("web", "tolerations", v.at("tolerations"), "nodeSelector", v.at("nodeSelector")),
				object("apps/v1", "DaemonSet", "agent", spec),
			}
		}}
	}

	runCases(t, []placeCase{
		{
			name:  "a narrower key serves the other workload",
			trial: trial{chart: withJob("web: {tolerations: []}"), change: both},
			want: summary{
				Values:    "{web: {tolerations: " + gpu + "}, nodeSelector: {pool: batch}}",
				Keys:      map[string][]string{"web.tolerations": {"web"}, "nodeSelector": {"web"}},
				Placed:    1,
				NotPlaced: map[string]string{"job": noSelector},
			},
		},
		{
			name:  "without one, neither gets anything",
			trial: trial{chart: withJob(""), change: both},
			want: summary{NotPlaced: map[string]string{
				"job": noSelector,
				"web": "tolerations also reaches Pod job, which cannot get all of the change" + getsNone,
			}},
		},
		{
			name: "a kind that has no selector",
			trial: trial{change: both, chart: fakeChart{templates: func(v values) []string {
				return []string{
					pod("web", "tolerations", v.at("tolerations"), "nodeSelector", v.at("nodeSelector")),
					object("ceph.rook.io/v1", "CephCluster", "ceph", "{}"),
				}
			}}},
			want: summary{
				Values: "{tolerations: " + gpu + ", nodeSelector: {pool: batch}}",
				Keys:   map[string][]string{"tolerations": {"web"}, "nodeSelector": {"web"}},
				Placed: 1,
				NotPlaced: map[string]string{
					"ceph": "spec.placement.all cannot hold nodeSelector; use node affinity instead; " +
						"give this kind only the tolerations",
				},
			},
		},
		{
			name:  "a kind that only tolerates",
			trial: trial{chart: withAgent("other"), change: both, tolerateOnly: []string{"DaemonSet"}},
			want: summary{
				Values: "{tolerations: " + gpu + ", nodeSelector: {pool: batch}}",
				Keys:   map[string][]string{"tolerations": {"web", "agent"}, "nodeSelector": {"web"}},
				Placed: 2,
			},
		},
		{
			name:  "a selector that reaches it too",
			trial: trial{chart: withAgent("nodeSelector"), change: addPool, tolerateOnly: []string{"DaemonSet"}},
			want: summary{Placed: 1, NotPlaced: map[string]string{
				"web": "nodeSelector also reaches DaemonSet agent, whose nodeSelector is to stay as it is",
			}},
		},
		{
			name:  "what cut the search short is still named",
			trial: trial{change: both, chart: reading("{tolerations: [], nodeSelector: 5}", "tolerations")},
			want: notPlaced(noSelector).warning("no-key: nodeSelector was not tried, since its value cannot be read " +
				"as nodeSelector (nodeSelector: must be a map, but is a number)"),
		},
	})
}

func TestKeysThatTheChartRefuses(t *testing.T) {
	gpu := tolerating("gpu")

	// two has a key for each of its Pods, and may refuse or add to them.
	two := func(trap func(v values) []string) fakeChart {
		return fakeChart{
			defaults: "{web: {tolerations: []}, api: {tolerations: []}}",
			templates: func(v values) []string {
				more := trap(v)
				if len(more) > 0 && strings.HasPrefix(more[0], "fail") {
					return more
				}
				return append(
					more,
					pod("web", "tolerations", v.at("web.tolerations")),
					pod("api", "tolerations", v.at("api.tolerations")),
				)
			},
		}
	}
	when := func(is func(v values) bool, then []string) fakeChart {
		return two(func(v values) []string {
			if is(v) {
				return then
			}
			return nil
		})
	}
	onlyWeb := func(why string) summary {
		s := wrote("web.tolerations", "web: {tolerations: "+gpu+"}")
		s.NotPlaced = map[string]string{"api": why}

		return s
	}
	no := []string{"fail: no"}
	apiHasGPU := func(v values) bool { return v.contains("api", "gpu") }

	runCases(t, []placeCase{
		{
			name: "a schema that takes no marker",
			trial: trial{change: addGPU, pick: "web", chart: when(func(v values) bool {
				return v.contains("web", markerPrefix) && !v.release.SkipSchemaValidation
			}, no)},
			want:    wrote("web.tolerations", "web: {tolerations: "+gpu+"}"),
			renders: 6,
		},
		{
			name:  "a key that breaks its template",
			trial: trial{change: addGPU, chart: when(func(v values) bool { return v.has("api.tolerations") }, no)},
			want: onlyWeb(noTolerationsKey).warning(
				"no-key: api.tolerations was not written, since the chart does not render with it (no)"),
		},
		{
			name:  "a value that is refused",
			trial: trial{change: addGPU, chart: when(apiHasGPU, no)},
			want:  onlyWeb("api.tolerations makes the chart fail (no)"),
		},
		{
			name: "two that are refused together",
			trial: trial{change: addGPU, chart: when(func(v values) bool {
				return apiHasGPU(v) && v.contains("web", "gpu")
			}, no)},
			want: onlyWeb("api.tolerations makes the chart fail (no)"),
		},
		{
			name:  "a value that adds a workload",
			trial: trial{change: addGPU, chart: when(apiHasGPU, []string{pod("prepull")})},
			want:  onlyWeb("api.tolerations would also add Pod prepull"),
		},
	})
}

func TestFindingRefusedKeysHasALimit(t *testing.T) {
	var defaults strings.Builder
	for i := range 100 {
		fmt.Fprintf(&defaults, "p%d: {tolerations: []}\n", i)
	}
	chart := fakeChart{defaults: defaults.String(), templates: func(v values) []string {
		if strings.Contains(toJSON(v.all), markerPrefix) {
			return []string{"fail: no"}
		}
		return []string{pod("web")}
	}}

	result, renders, err := trial{chart: chart, change: addGPU}.run(t)

	require.NoError(t, err)
	require.Less(t, renders, maxSpareRenders+12)
	require.Contains(t, fmt.Sprint(summarize(result).Warnings), "the limit of 40 renders")
}

func TestAnInterruptionEndsTheSearch(t *testing.T) {
	for _, interruption := range []error{context.Canceled, context.DeadlineExceeded} {
		pass, err := workload.NewPass(workload.Scope{Catalog: new(site.Catalog)})
		require.NoError(t, err)

		renders := 0
		_, err = Place(
			Request{Pass: pass, Change: bridge.Change(addGPU), Render: func(*tree.Node, Release) ([]byte, error) {
				renders++
				if renders > 2 {
					return nil, interruption
				}
				return []byte(pod("web")), nil
			}},
		)

		require.ErrorIs(t, err, interruption)
		require.Equal(t, 3, renders)
	}
}

func TestWhatIsNoWorkloadIsNamed(t *testing.T) {
	placed := wrote("tolerations", "tolerations: "+tolerating("gpu"))
	beside := func(defaults string, other func(v values) string) fakeChart {
		return fakeChart{defaults: defaults, templates: func(v values) []string {
			return []string{pod("web", "tolerations", v.at("tolerations")), other(v)}
		}}
	}
	configMap := func(path string) func(v values) string {
		return func(v values) string { return object("v1", "ConfigMap", "op", toJSON("list="+v.at(path))) }
	}
	fixed := func(apiVersion string) fakeChart {
		return beside("", func(values) string { return object(apiVersion, "Thing", "a", "{}") })
	}
	setting := func(object string) string {
		return "other-key: these keys were left alone, since no workload reads them, but an operator may use them for its pods: " +
			"csi.tolerations (in " + object + "); set them by hand if those pods should move too"
	}
	const csi = "csi: {tolerations: []}"
	operator := beside(csi, configMap("csi.tolerations"))

	runCases(t, []placeCase{
		{
			name:  "an operator's setting",
			trial: trial{chart: operator, change: addGPU},
			want:  placed.warning(setting("ConfigMap op")),
		},
		{
			name:  "in a second run",
			trial: trial{chart: operator, change: addGPU, values: placed.Values},
			want:  summary{Values: placed.Values, Placed: 1}.warning(setting("ConfigMap op")),
		},
		{
			name:  "not if one workload is asked for",
			trial: trial{chart: operator, change: addGPU, pick: "web"},
			want:  placed,
		},
		{
			name: "not if it has the change",
			trial: trial{
				chart:  beside("csi: {tolerations: "+tolerating("gpu")+"}", configMap("csi.tolerations")),
				change: addGPU,
			},
			want: placed,
		},
		{
			name: "in a Secret",
			trial: trial{change: addGPU, chart: beside(csi, func(v values) string {
				return "{apiVersion: v1, kind: Secret, metadata: {name: op}, data: {a: " +
					base64.StdEncoding.EncodeToString([]byte(v.at("csi"))) + "}}"
			})},
			want: placed.warning(setting("Secret op")),
		},
		{
			name: "in a flag",
			trial: trial{change: addGPU, chart: fakeChart{defaults: csi, templates: func(v values) []string {
				return []string{
					pod("web", "tolerations", v.at("tolerations"), "containers", "[{args: ["+toJSON(v.at("csi"))+"]}]"),
				}
			}}},
			want: placed.warning(setting("Pod web")),
		},
		{
			name: "keys that nothing reads",
			trial: trial{
				change: addGPU,
				chart: reading("{a: {enabled: true, tolerations: []}, b: {enabled: false, tolerations: []}, "+
					"c: {enabled: auto, tolerations: []}, tests: {tolerations: []}, global: {tolerations: []}}", "tolerations"),
			},
			want: placed.warning(unread("a.tolerations, c.tolerations")),
		},
		{
			name:  "a key that also changes a ConfigMap",
			trial: trial{chart: beside("", configMap("tolerations")), change: addGPU, pick: "web"},
			want:  placed.warning("shared-key: tolerations also changes ConfigMap op; check that you want that"),
		},
		{
			name: "a known kind without a pod spec",
			trial: trial{change: addGPU, chart: beside("", func(values) string {
				return object("cluster.open-cluster-management.io/v1beta1", "Placement", "a", "{}")
			})},
			want: placed,
		},
		{
			name: "one object is named once, however many probes show the key",
			trial: trial{change: addGPU, chart: beside("", func(v values) string {
				return object("v1", "ConfigMap", "op", toJSON(v.at("tolerations")+v.at("tolerations")))
			})},
			want: placed.warning("shared-key: tolerations also changes ConfigMap op; check that you want that"),
		},
		{
			name:  "a kind that only configures",
			trial: trial{chart: fixed("monitoring.coreos.com/v1"), change: addGPU},
			want:  placed,
		},
		{
			name:  "a kind of Kubernetes",
			trial: trial{chart: fixed("networking.k8s.io/v1"), change: addGPU},
			want:  placed,
		},
		{
			name:  "an unknown kind out of scope",
			trial: trial{chart: fixed("a.io/v1"), change: addGPU, pick: "web"},
			want:  placed,
		},
	})
}

func TestLaterGuesses(t *testing.T) {
	gpu := tolerating("gpu")
	library := func(paths ...string) fakeChart {
		return fakeChart{
			defaults:  "common: {pod: {tolerations: []}}",
			subcharts: [][]string{{"common"}, {"other"}},
			templates: func(v values) []string { return []string{pod("web", "tolerations", v.first(paths...))} },
		}
	}
	both := library("pod.tolerations", "common.pod.tolerations")
	passing := func(defaults, apiVersion, kind string) fakeChart {
		return fakeChart{defaults: defaults, templates: func(v values) []string {
			name, _, _ := strings.Cut(defaults, ":")
			return []string{object(apiVersion, kind, "web", v.at(name))}
		}}
	}

	runCases(t, []placeCase{
		{
			name:  "the chart's own key",
			trial: trial{chart: both, change: addGPU},
			want:  wrote("pod.tolerations", "pod: {tolerations: "+gpu+"}"),
		},
		{
			name:  "the chart's own key, beside one of the user's",
			trial: trial{chart: both, change: addGPU, values: "pod: {nodeSelector: {}}"},
			want:  wrote("pod.tolerations", "pod: {nodeSelector: {}, tolerations: "+gpu+"}"),
		},
		{
			name:  "the key that the user has",
			trial: trial{chart: both, change: addGPU, values: "common: {pod: {tolerations: []}}"},
			want:  wrote("common.pod.tolerations", "common: {pod: {tolerations: "+gpu+"}}"),
		},
		{
			name:  "a subchart's key, if the chart has none",
			trial: trial{chart: library("common.pod.tolerations"), change: addGPU},
			want:  wrote("common.pod.tolerations", "common: {pod: {tolerations: "+gpu+"}}"),
		},
		{
			name:    "no guess for a key that reaches nothing",
			trial:   trial{chart: library("tolerations"), change: addGPU, pick: "web"},
			want:    wrote("tolerations", "tolerations: "+gpu),
			renders: 4,
		},
		{
			name: "no guess for a key of no subchart",
			trial: trial{change: addGPU, chart: fakeChart{
				defaults:  "a: {pod: {tolerations: []}}",
				subcharts: both.subcharts,
				templates: reading("", "a.pod.tolerations").templates,
			}},
			want:    wrote("a.pod.tolerations", "a: {pod: {tolerations: "+gpu+"}}"),
			renders: 5,
		},
		{
			name: "a key of the chart's that reaches something else",
			trial: trial{change: addGPU, pick: "web", chart: fakeChart{
				defaults:  "{global: {tolerations: []}, common: {tolerations: []}, tolerations: []}",
				subcharts: both.subcharts,
				templates: func(v values) []string {
					return []string{
						pod("web", "tolerations", v.first("common.tolerations", "global.tolerations")),
						pod("api", "tolerations", v.at("tolerations")),
					}
				},
			}},
			want: wrote("common.tolerations", "common: {tolerations: "+gpu+"}"),
		},
		{
			name:  "a value is in the way",
			trial: trial{chart: both, change: addGPU, values: "pod: 5"},
			want:  wrote("common.pod.tolerations", "{pod: 5, common: {pod: {tolerations: "+gpu+"}}}"),
		},
		{
			name:  "a map that is passed through",
			trial: trial{chart: passing("cluster: {dir: a}", "ceph.rook.io/v1", "CephCluster"), change: addGPU},
			want:  wrote("cluster.placement.all.tolerations", "cluster: {placement: {all: {tolerations: "+gpu+"}}}"),
		},
		{
			name:  "an empty one",
			trial: trial{chart: passing("podSpec: {}", "v1", "Pod"), change: addGPU},
			want:  wrote("podSpec.tolerations", "podSpec: {tolerations: "+gpu+"}"),
		},
		{
			name: "one with a list",
			trial: trial{
				chart:  passing("es: {nodeSets: [{name: a}]}", "elasticsearch.k8s.elastic.co/v1", "Elasticsearch"),
				change: addGPU,
			},
			want: wrote("es.nodeSets.0.podTemplate.spec.tolerations",
				"es: {nodeSets: [{name: a, podTemplate: {spec: {tolerations: "+gpu+"}}}]}"),
		},
		{
			name:    "no guess where a key is known",
			trial:   trial{chart: reading("{podSpec: {}, tolerations: []}", "tolerations"), change: addGPU},
			want:    wrote("tolerations", "tolerations: "+gpu),
			renders: 4,
		},
		{
			name:    "maps that are not cost no render",
			trial:   trial{chart: reading("{a: {b: 1}, c: {}, spec: 1}", "none"), change: addGPU},
			want:    notPlaced(noTolerationsKey),
			renders: 3,
		},
		{
			name: "a workload that needs an API",
			trial: trial{
				change: addGPU,
				chart: fakeChart{apis: []string{"a.io/v1"}, templates: func(v values) []string {
					if v.release.APIVersions == "" {
						return nil
					}
					return []string{pod("web", "tolerations", v.at("tolerations"))}
				}},
			},
			want: wrote("tolerations", "tolerations: "+gpu),
		},
	})
}

func TestIsFree(t *testing.T) {
	s := search{merged: parse(t, "{list: [{a: 1}], none: null}")}

	for path, want := range map[string]bool{
		"new.a": true, "none.a": true, "list.0.b": true,
		"list.0.a": false, "list.0.a.b": false, "list.1.a": false, "list.a": false, "new.0.a": false,
	} {
		require.Equal(t, want, s.isFree(strings.Split(path, ".")), path)
	}
}

func TestAChartThatRefusesGuessesAndNeedsText(t *testing.T) {
	chart := fakeChart{
		defaults: "{web: {tolerations: null}, job: {resources: {}}}",
		templates: func(v values) []string {
			text, isText := v.all["web"].(map[string]any)["tolerations"].(string)
			if v.has("job.tolerations") || v.has("web.tolerations") && !isText {
				return refuse("no")
			}
			return []string{pod("web", "tolerations", concat(text))}
		},
	}

	runCases(t, []placeCase{{
		name:  "the null becomes a string",
		trial: trial{chart: chart, change: addGPU},
		want:  wrote("web.tolerations", `web: {tolerations: "- key: \"gpu\"\n  operator: Exists\n"}`),
	}})
}
