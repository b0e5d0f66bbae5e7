package workload

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
)

const cutOff = "storage: {onlyApplyOSDPlacement: true}"

func object(kind, spec string) string {
	return "{kind: " + kind + ", spec: {" + spec + "}}"
}

func TestInForce(t *testing.T) {
	ceph := func(all, daemon, own string) string {
		return "placement: {all: {" + all + "}, " + daemon + ": {" + own + "}}"
	}
	osd := func(all, own string) string {
		return ceph("nodeAffinity: {"+all+"}", "osd", "nodeAffinity: {"+own+"}")
	}

	for _, c := range []struct{ name, kind, spec, path, want string }{
		{"its own", "Pod", "TOLERATES(a)", "spec", "TOLERATES(a)"},
		{"inherited", "Workflow", "TOLERATES(a), nodeSelector: {k: v}, templates: [{TOLERATES(b)}]", "spec.templates.0", "TOLERATES(b), nodeSelector: {k: v}"},
		{"any affinity hides", "Workflow", "affinity: {nodeAffinity: {REQUIRES(a)}}, templates: [{affinity: {podAffinity: {}}}]", "spec.templates.0", ""},
		{"a role adds to its template", "SparkApplication", "driver: {TOLERATES(b), nodeSelector: {k: role}, template: {spec: {TOLERATES(a), nodeSelector: {k: template, l: v}}}}", "spec.driver", "TOLERATES(a b), nodeSelector: {k: role, l: v}"},
		{"Spark shares its selector alone", "SparkApplication", "nodeSelector: {k: v}, TOLERATES(a), executor: {}", "spec.executor", "nodeSelector: {k: v}"},
		{"which wins over a template's", "SparkApplication", "nodeSelector: {k: app}, driver: {template: {spec: {nodeSelector: {k: template, l: v}}}}", "spec.driver.template.spec", "nodeSelector: {k: app, l: v}"},
		{"a monitor's affinity replaces", "CephCluster", ceph("TOLERATES(a), nodeAffinity: {REQUIRES(a)}", "mon", "TOLERATES(b), nodeAffinity: {REQUIRES(b)}"), "spec.placement.mon", "TOLERATES(a b), nodeAffinity: {REQUIRES(b)}"},
		{"an OSD's is joined", "CephCluster", osd("REQUIRES(a c), PREFERS(p)", "REQUIRES(b c), PREFERS(q)"), "spec.placement.osd", "nodeAffinity: {REQUIRES(a c b), PREFERS(p q)}"},
		{"only the first terms are", "CephCluster", osd("REQUIRES(a|b)", "REQUIRES(c|d)"), "spec.placement.osd", "nodeAffinity: {REQUIRES(a c|d)}"},
		{"an OSD that only prefers", "CephCluster", osd("REQUIRES(a|b)", "PREFERS(p)"), "spec.placement.osd", "nodeAffinity: {REQUIRES(a|b), PREFERS(p)}"},
		{"all only prefers", "CephCluster", osd("PREFERS(p)", "REQUIRES(a)"), "spec.placement.osd", "nodeAffinity: {REQUIRES(a), PREFERS(p)}"},
		{"all has no terms", "CephCluster", osd("REQUIRES()", "REQUIRES(a)"), "spec.placement.osd", "nodeAffinity: {REQUIRES(a)}"},
		{"an OSD has no terms", "CephCluster", osd("REQUIRES(a)", "REQUIRES()"), "spec.placement.osd", "nodeAffinity: {REQUIRES(a)}"},
		{"an OSD that is cut off", "CephCluster", cutOff + ", " + ceph("TOLERATES(a)", "osd", "TOLERATES(b)"), "spec.placement.osd", "TOLERATES(b)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := pick(t, at(c.path), object(c.kind, c.spec))
			require.Equal(t, placement(t, c.want), w.Readings[0].InForce())
		})
	}
}

func TestFaultsOfOtherPlaces(t *testing.T) {
	const workflow = "{kind: Workflow, spec: {tolerations: [{Key: a}], templates: [{}, {}]}}"

	doubts := func(w Workload) []int {
		var counts []int
		for _, reading := range w.Readings {
			counts = append(counts, len(reading.Doubts))
		}

		return counts
	}
	require.Equal(t, []int{1, 0, 0}, doubts(pick(t, Scope{}, workflow)), "a picked place has its own")
	require.Equal(t, []int{1, 0}, doubts(pick(t, at("spec.templates.*"), workflow)), "the first heir has them")

	pass, file := start(t, at("spec.templates.0"), "kind: Workflow\nspec:\n  tolerations: 5\n  templates: [{}]")
	pass.Edit(file, add(t, "TOLERATES(a)"))
	requireParseError(t, pass.Err, 3, "spec.tolerations: must be a list")

	require.Empty(
		t,
		pick(t, Scope{ExcludeKinds: []string{"SparkApplication"}}, "{kind: SparkApplication, spec: 5}").Readings,
	)
}

func TestRevise(t *testing.T) {
	const (
		needsA  = "nodeAffinity: {REQUIRES(a)}"
		needsB  = "nodeAffinity: {REQUIRES(b)}"
		needsAB = "nodeAffinity: {REQUIRES(a b)}"
	)

	for _, c := range []struct {
		name, kind, spec, path string
		change                 Change
		want                   string
		withheld               []string
	}{
		{
			name: "a field that nobody sets goes everywhere but into defaults", kind: "Workflow", change: add(t, "TOLERATES(x)"),
			spec: "templateDefaults: {}, templates: [{}]", want: "TOLERATES(x), templateDefaults: {}, templates: [{TOLERATES(x)}]",
		},
		{
			name: "an heir goes on inheriting", kind: "Workflow", change: add(t, "TOLERATES(x)"),
			spec: "TOLERATES(a), templates: [{}, {TOLERATES(b)}]", want: "TOLERATES(a x), templates: [{}, {TOLERATES(b x)}]",
		},
		{
			name: "an heir alone starts from a copy", kind: "Workflow", path: "spec.templates.0", change: add(t, needsB),
			spec: "affinity: {podAffinity: {}, " + needsA + "}, templates: [{}]",
			want: "affinity: {podAffinity: {}, " + needsA + "}, templates: [{affinity: {podAffinity: {}, " + needsAB + "}}]",
		},
		{
			name: "and cannot be emptied", kind: "Workflow", path: "spec.templates.0", change: set(t, "tolerations: []"),
			spec: "TOLERATES(a), templates: [{}]", withheld: []string{"inherits its tolerations from spec"},
		},
		{
			name: "an equal value is not copied", kind: "Workflow", path: "spec.templates.0", change: set(t, "TOLERATES(a)"),
			spec: "TOLERATES(a), templates: [{}]",
		},
		{
			name: "added tolerations are not repeated", kind: "CephCluster", change: add(t, "TOLERATES(x)"),
			spec: "placement: {mon: {}}", want: "placement: {all: {TOLERATES(x)}, mon: {}}",
		},
		{
			name: "a new requirement is", kind: "CephCluster", change: add(t, needsA),
			spec: "placement: {osd: {}}", want: "placement: {all: {" + needsA + "}, osd: {" + needsA + "}}",
		},
		{
			name: "an OSD gets no copy", kind: "CephCluster", path: "spec.placement.osd", change: add(t, needsB),
			spec: "placement: {all: {" + needsA + "}, osd: {}}", want: "placement: {all: {" + needsA + "}, osd: {" + needsB + "}}",
		},
		{
			name: "an OSD that is cut off gets its own", kind: "CephCluster", change: add(t, "TOLERATES(x)"),
			spec: cutOff + ", placement: {osd: {}}", want: cutOff + ", placement: {all: {TOLERATES(x)}, osd: {TOLERATES(x)}}",
		},
		{
			name: "an added toleration is beyond reach", kind: "CephCluster", path: "spec.placement.mon", change: set(t, "tolerations: []"),
			spec: "placement: {all: {TOLERATES(a)}, mon: {}}", withheld: []string{"also gets the tolerations of spec.placement.all"},
		},
		{
			name: "so is a requirement", kind: "CephCluster", path: "spec.placement.osd", change: set(t, needsB),
			spec: "placement: {all: {" + needsA + "}, osd: {" + needsB + "}}", withheld: []string{"also gets the nodeAffinity"},
		},
		{
			name: "and a preference", kind: "CephCluster", path: "spec.placement.osd", change: set(t, "nodeAffinity: null"),
			spec: "placement: {all: {nodeAffinity: {PREFERS(a)}}, osd: {}}", withheld: []string{"also gets the nodeAffinity"},
		},
		{
			name: "unless that place is picked", kind: "CephCluster", change: set(t, "tolerations: []"),
			spec: "placement: {all: {TOLERATES(a)}, mon: {}}", want: "placement: {mon: {}}",
		},
		{
			name: "a shared selector is named once", kind: "SparkApplication", change: set(t, "nodeSelector: {}"),
			spec: "nodeSelector: {k: v}", withheld: []string{"also gets the nodeSelector of spec,"},
		},
		{
			name: "and only if it would lose", kind: "SparkApplication", change: add(t, "TOLERATES(x)"),
			spec: "nodeSelector: {k: v}", want: "nodeSelector: {k: v}, driver: {TOLERATES(x)}, executor: {TOLERATES(x)}",
		},
		{
			name: "its path reaches it", kind: "SparkApplication", path: "spec", change: set(t, "nodeSelector: {k: w}"),
			spec: "nodeSelector: {k: v}", want: "nodeSelector: {k: w}",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, report := edit(t, at(c.path), object(c.kind, c.spec), c.change)
			requireSaid(t, report.PassedOver, c.withheld...)

			if c.want == "" {
				require.Equal(t, expand(object(c.kind, c.spec)), out)
				require.Empty(t, report.Changed)
			} else {
				requireSameObject(t, object(c.kind, c.want), out)
				require.Equal(t, []Target{{Kind: c.kind}}, report.Changed)
			}
		})
	}
}

func TestOutcomesSayWhatWasWritten(t *testing.T) {
	w := pick(t, Scope{}, object("Workflow", "TOLERATES(a), templates: [{}]"))

	revision, err := w.Revise(add(t, "TOLERATES(x)"))
	require.Nil(t, err)
	require.Equal(t, [][]string{{"spec", "tolerations"}}, revision.Fields())
	require.Equal(t, []site.Field{site.Tolerations}, revision.Outcomes[0].Assigned)
	require.Empty(t, revision.Outcomes[1].Assigned)
	require.Empty(t, revision.Outcomes[1].After.Tolerations)

	again, err := w.Reread(revision.Next)
	require.Nil(t, err)
	require.Equal(t, placement(t, "TOLERATES(a x)"), again.Readings[1].InForce())
	require.Equal(t, Target{Kind: "Workflow", Path: []string{"spec", "templates", "0"}}, w.TargetAt(&w.Readings[1]))

	w.PointAt(revision.Next)
	require.Same(t, revision.Next, w.Readings[1].Near)
}

func TestReviseRefuses(t *testing.T) {
	failsWithLabels := func(p *codec.Placement) error {
		if p.Has(site.NodeSelector) {
			return errors.New("no")
		}

		return nil
	}

	for _, c := range []struct {
		name, text string
		change     Change
		want       string
	}{
		{"a field that the site lacks", object("Klusterlet", ""), add(t, "nodeAffinity: {REQUIRES(a)}"), "Klusterlet: spec.nodePlacement cannot hold nodeAffinity"},
		{"the change's own error", object("Pod", "nodeSelector: {k: v}"), failsWithLabels, "Pod: spec: no"},
		{"at a shared place too", object("SparkApplication", "nodeSelector: {k: v}"), failsWithLabels, "SparkApplication: spec: no"},
		{"no change", object("Pod", ""), nil, "the change is nil"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass, file := start(t, Scope{}, c.text)
			pass.Edit(file, c.change)
			requireParseError(t, pass.Err, 1, c.want)
		})
	}
}

func TestApply(t *testing.T) {
	const (
		whole       = "TOLERATES(a), nodeSelector: {k: v}, nodeAffinity: {REQUIRES(a)}"
		badEntry    = "{key: a, effect: Never}"
		badAffinity = "nodeAffinity: {REQUIRES(a_)}"
	)

	for _, c := range []struct {
		name, before string
		change       Change
		assigned     []site.Field
		wantErr      string
	}{
		{name: "left alone", before: whole, change: set(t, "")},
		{name: "set to the same", before: whole, change: set(t, whole), assigned: []site.Field{site.Tolerations, site.NodeSelector, site.NodeAffinity}},
		{name: "nothing for nothing", change: set(t, "tolerations: [], nodeSelector: {}")},
		{name: "altered in place", change: add(t, "nodeSelector: {k: v}"), assigned: []site.Field{site.NodeSelector}},
		{name: "a bad label", change: set(t, "nodeSelector: {k: a b}"), wantErr: "a b"},
		{name: "a bad requirement", change: set(t, badAffinity), wantErr: "nodeAffinity"},
		{name: "an old fault may move", before: "tolerations: [" + badEntry + "]", change: set(t, "tolerations: [{operator: Exists}, "+badEntry+"]"), assigned: []site.Field{site.Tolerations}},
		{name: "but not double", before: "tolerations: [" + badEntry + "]", change: add(t, "tolerations: ["+badEntry+"]"), wantErr: "tolerations[1].effect"},
		{name: "except in terms", before: badAffinity, change: add(t, "nodeAffinity: {REQUIRES(a|b)}"), assigned: []site.Field{site.NodeAffinity}},
	} {
		t.Run(c.name, func(t *testing.T) {
			outcome, err := c.change.Apply(placement(t, c.before))
			if c.wantErr != "" {
				require.ErrorContains(t, err, c.wantErr)

				return
			}

			require.NoError(t, err)
			require.Equal(t, c.assigned, outcome.Assigned)
		})
	}
}

func TestFragments(t *testing.T) {
	const (
		needsA = "affinity: {nodeAffinity: {REQUIRES(a)}}"
		all    = "TOLERATES(x), nodeSelector: {k: v}, nodeAffinity: {REQUIRES(b)}"
	)

	for _, c := range []struct {
		name, kind, spec string
		change           Change
		want             string
		isWithheld       bool
	}{
		{"nothing is created", "Pod", "", add(t, all), "", true},
		{"a selector joins tolerations", "Pod", "TOLERATES(a)", add(t, all), "TOLERATES(a x), nodeSelector: {k: v}", true},
		{"a selector is edited", "Pod", "nodeSelector: {a: b}", add(t, "nodeSelector: {k: v}"), "nodeSelector: {a: b, k: v}", false},
		{"and deleted", "Pod", "nodeSelector: {a: b}", set(t, "nodeSelector: {}"), "", false},
		{"an affinity is narrowed", "Pod", needsA, add(t, "nodeAffinity: {REQUIRES(b)}"), "affinity: {nodeAffinity: {REQUIRES(a b)}}", false},
		{"an emptied list stays", "Pod", "TOLERATES(a)", set(t, "tolerations: []"), "tolerations: []", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, report := edit(t, Scope{Origin: PatchFile}, object(c.kind, c.spec), c.change)
			requireSameObject(t, object(c.kind, c.want), out)

			if c.isWithheld {
				requireSaid(t, report.PassedOver, "fragment:")
			} else {
				requireSaid(t, report.PassedOver)
			}
		})
	}
}

func TestFragmentAtASiteWithoutTolerations(t *testing.T) {
	scope := at("spec")
	scope.Origin = PatchFile

	_, report := edit(t, scope, object("SparkApplication", "type: Java"), add(t, "nodeSelector: {k: v}"))
	requireSaid(t, report.PassedOver, "fragment:")
}

func TestIsFragment(t *testing.T) {
	for _, c := range []struct {
		name, text string
		origin     Origin
		want       bool
	}{
		{"no containers", object("Pod", ""), FoundFile, true},
		{"no image", object("Pod", "containers: [{image: a}, {name: b}]"), FoundFile, true},
		{"whole", object("Pod", "containers: [{image: a}]"), FoundFile, false},
		{"named", object("Pod", ""), NamedFile, false},
		{"a custom resource", object("Prometheus", ""), FoundFile, false},
		{"no pods", object("Service", ""), FoundFile, false},
	} {
		require.Equal(t, c.want, pick(t, Scope{Origin: c.origin}, c.text).Fragment, c.name)
	}
}

func TestLearnedPlacesHideNothing(t *testing.T) {
	const preset = "tolerations: {x-kubernetes-preserve-unknown-fields: true, default: [{}]}"

	for _, c := range []struct{ name, schema, spec, want, hidden string }{
		{"nothing to hide", "tolerations: LIST, web: POD", "web: {}", "TOLERATES(x), web: {TOLERATES(x)}", ""},
		{"an outer place", "tolerations: LIST, web: POD", "TOLERATES(a), web: {}", "TOLERATES(a x), web: {}", "what spec has"},
		{"hidden already", "tolerations: LIST, web: POD", "TOLERATES(a), web: {TOLERATES(b)}", "TOLERATES(a x), web: {TOLERATES(b x)}", ""},
		{"a sibling part", "db: POD, web: POD", "db: {TOLERATES(a)}, web: {}", "db: {TOLERATES(a x)}, web: {TOLERATES(x)}", ""},
		{"a place inside", "tolerations: LIST, pod: POD", "pod: {TOLERATES(a)}", "TOLERATES(x), pod: {TOLERATES(a x)}", ""},
		{"defaults inside", "tolerations: LIST, defaults: POD", "defaults: {TOLERATES(a)}", "defaults: {TOLERATES(a x)}", "what spec.defaults has"},
		{"a deeper place beside", "web: POD, pod: {properties: {spec: POD}}", "web: {}, pod: {spec: {TOLERATES(a)}}", "web: {}, pod: {spec: {TOLERATES(a x)}}", "what spec.pod.spec has"},
		{"a default", preset, "", "", "the default in its schema"},
		{"a default that is off", preset, "tolerations: []", "TOLERATES(x)", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			out, report := edit(
				t,
				Scope{Catalog: catalogWith(t, c.schema)},
				object("Fleet", c.spec),
				add(t, "TOLERATES(x)"),
			)
			requireSameObject(t, object("Fleet", c.want), out)

			if c.hidden == "" {
				requireSaid(t, report.PassedOver)
			} else {
				requireSaid(t, report.PassedOver, "may hide "+c.hidden)
			}
		})
	}
}

func TestCheckMutable(t *testing.T) {
	const (
		gated     = "schedulingGates: [{}], "
		suspended = "spec: {suspend: true}, status: "
		x         = "TOLERATES(x)"
	)

	pod := func(spec string) string { return "kind: Pod, spec: {" + spec + "}" }
	needs := func(terms string) string { return "nodeAffinity: {REQUIRES(" + terms + ")}" }
	gatedOn := func(terms string) string { return pod(gated + "affinity: {" + needs(terms) + "}") }

	for _, c := range []struct{ name, object, fields, want string }{
		{"a Deployment", "kind: Deployment", x, ""},
		{"a running Job", "kind: Job", x, "only while it is suspended"},
		{"a Job that stays as it is", "kind: Job", "", ""},
		{"a Job that never ran", "kind: Job, " + suspended + "{}", x, ""},
		{"a Job with active pods", "kind: Job, " + suspended + "{active: 1}", x, "no active pods"},
		{"a stopped Job", "kind: Job, " + suspended + "{active: 0, startTime: t, conditions: [{type: Suspended, status: 'True'}]}", x, ""},
		{"a Job that has yet to stop", "kind: Job, " + suspended + "{startTime: t, conditions: [{type: Suspended, status: 'False'}, {type: Failed, status: 'True'}]}", x, "suspended"},
		{"a Pod gains a toleration", pod("TOLERATES(a)"), "TOLERATES(a x)", ""},
		{"a Pod loses one", pod("TOLERATES(a)"), x, "spec.tolerations"},
		{"a Pod gains a label", pod(""), "nodeSelector: {k: v}", "unless it has a scheduling gate"},
		{"a Pod gains an affinity", pod(""), needs("a"), "unless it has a scheduling gate"},
		{"a gated Pod gains both", pod(gated), "nodeSelector: {k: v}, " + needs("a"), ""},
		{"a gated Pod's label changes", pod(gated + "nodeSelector: {k: v}"), "nodeSelector: {k: w}", "only gain keys"},
		{"a requirement at the end", gatedOn("a"), needs("a b"), ""},
		{"a first term", gatedOn(""), needs("a"), ""},
		{"a requirement at the start", gatedOn("a"), needs("b a"), "keeps its terms"},
		{"no affinity left", gatedOn("a"), "nodeAffinity: null", "keeps its terms"},
		{"an empty term is filled", gatedOn(" "), needs("a"), "keeps its terms"},
	} {
		t.Run(c.name, func(t *testing.T) {
			revision, fault := pick(t, Scope{}, "{metadata: {uid: u}, "+c.object+"}").Revise(set(t, c.fields))
			require.Nil(t, fault)

			if c.want == "" {
				require.NoError(t, revision.CheckMutable())

				return
			}

			require.ErrorIs(t, revision.CheckMutable(), ErrImmutable)
			require.ErrorContains(t, revision.CheckMutable(), c.want)

			custom := revision
			custom.Known.Builtin = false
			require.NoError(t, custom.CheckMutable(), "a custom resource of that name")

			revision.Root = revision.Root.With([]string{"metadata"}, nil)
			require.NoError(t, revision.CheckMutable(), "not stored yet")
		})
	}

	elsewhere := []site.Site{site.At(site.ParsePath([]string{"other"}))}
	w, fault := Read(
		manifest.ObjectOf(parse(t, "{metadata: {uid: u}}")),
		site.Kind{Name: "Pod", Builtin: true},
		elsewhere,
	)
	require.Nil(t, fault)

	revision, fault := w.Revise(set(t, "nodeSelector: {k: v}"))
	require.Nil(t, fault)
	require.NoError(t, revision.CheckMutable(), "the rules are about a Pod's spec")
}
