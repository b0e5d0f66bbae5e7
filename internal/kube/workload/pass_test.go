package workload

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

func TestTargetString(t *testing.T) {
	for want, target := range map[string]Target{
		"*":                       {},
		"apps/v1":                 {APIVersion: "apps/v1"},
		"Pod web":                 {APIVersion: "v1", Kind: "Pod", Name: "web"},
		"Pod shop/*":              {Kind: "Pod", Namespace: "shop"},
		`Pod "a\nb"`:              {Kind: "Pod", Name: "a\nb"},
		"with labels a=b at x[0]": {LabelSelector: "a=b", Path: []string{"x", "0"}},
	} {
		require.Equal(t, want, target.String())
	}
}

func TestPicking(t *testing.T) {
	const (
		pod    = "{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop, labels: {a: b}}}"
		widget = "{kind: Widget, spec: {}}"
	)

	one := func(target Target) Scope { return Scope{Targets: []Target{target}} }
	top := func(origin Origin) Scope { return Scope{Targets: []Target{{Path: []string{"."}}}, Origin: origin} }
	path := []string{"spec", "pod"}

	for _, c := range []struct {
		name, text string
		scope      Scope
		want       string
	}{
		{"no target", pod, Scope{}, "spec"},
		{"all of a target", pod, one(Target{APIVersion: "v1", Kind: "pod", Namespace: "shop", Name: "web", LabelSelector: "a=b"}), "spec"},
		{"another version", pod, one(Target{APIVersion: "v2"}), ""},
		{"another kind", pod, one(Target{Kind: "Job"}), ""},
		{"another namespace", pod, one(Target{Namespace: "x"}), ""},
		{"another name", pod, one(Target{Name: "x"}), ""},
		{"other labels", pod, one(Target{LabelSelector: "a=c"}), ""},
		{"two targets, one place", pod, Scope{Targets: []Target{{Name: "web"}, {Kind: "Pod"}}}, "spec"},
		{"an excluded kind", pod, Scope{ExcludeKinds: []string{"pod"}}, ""},
		{"a kind vouches for a path", widget, one(Target{Kind: "Widget", Path: path}), "spec.pod"},
		{"without one it must exist", widget, one(Target{Path: path}), ""},
		{"as it does here", widget, at("spec"), "spec"},
		{"naming the file is not enough", widget, Scope{Targets: []Target{{Path: path}}, Origin: NamedFile}, ""},
		{"except for values", "{a: b}", Scope{Targets: []Target{{Path: path}}, Origin: NamedFile}, "spec.pod"},
		{"an item is no values file", "[{a: b}]", Scope{Targets: []Target{{Path: path}}, Origin: NamedFile}, ""},
		{"values that were not named", "{a: b}", one(Target{Path: path}), ""},
		{"the top level of values", "{a: b}", top(AnyOrigin), "."},
		{"of an object", widget, top(AnyOrigin), ""},
		{"of any file in a folder", "{a: b}", top(FoundFile), ""},
		{"of one with a field", "{tolerations: []}", top(FoundFile), "."},
		{"a prefix in a known kind", pod, Scope{Targets: []Target{{Path: path}}, PathsArePrefixes: true}, "spec"},
		{"in an unknown one", widget, Scope{Targets: []Target{{Kind: "Widget", Path: path}}, PathsArePrefixes: true}, "spec.pod"},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass, file := start(t, c.scope, c.text)

			var got []string
			for d := range pass.Documents(file.Stream()) {
				for w := range pass.Workloads(d) {
					require.Len(t, w.Readings, 1)
					got = append(got, site.Dotted(w.Readings[0].Steps))
				}
			}

			require.NoError(t, pass.Err)
			require.Equal(t, c.want, strings.Join(got, " "))
			require.Equal(t, len(got), pass.Report().Picked)
			require.Equal(t, c.want == "", errors.Is(pass.NothingPicked(), ErrNoMatch))
		})
	}
}

func TestOwnersCount(t *testing.T) {
	pod := manifest.ObjectOf(parse(t, "{kind: Pod}"))
	pod.Owners = []manifest.ID{{Kind: "Job"}}

	for _, c := range []struct {
		name               string
		scope              Scope
		isTaken, byCatalog bool
	}{
		{name: "its owner is a target", scope: Scope{Targets: []Target{{Kind: "Job"}}}, isTaken: true, byCatalog: true},
		{name: "its owner is excluded", scope: Scope{Targets: []Target{{}}, ExcludeKinds: []string{"Job"}}},
		{name: "a path has yet to match", scope: at("spec"), isTaken: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass, err := NewPass(c.scope)
			require.NoError(t, err)
			require.Equal(t, c.isTaken, pass.TakesIn(pod))
			require.Equal(t, c.byCatalog, pass.LeavesToCatalog(pod))
			require.Equal(t, c.byCatalog, pass.Report().TargetErrors[0] == nil)
		})
	}
}

func TestTargetErrors(t *testing.T) {
	const text = "{kind: Pod}\n---\n{apiVersion: app/v1, kind: Deployment, metadata: {name: web}}"

	for _, c := range []struct {
		name      string
		target    Target
		want      string
		isUnknown bool
	}{
		{name: "a match", target: Target{Kind: "Pod"}},
		{name: "a known kind", target: Target{Kind: "Job"}, want: "no workload matches Job"},
		{name: "a name", target: Target{Name: "web"}, want: "no workload matches web"},
		{name: "a path", target: Target{Kind: "Widget", Path: []string{"a"}}, want: "no workload matches Widget at a"},
		{name: "an unknown kind", target: Target{Kind: "Widget"}, want: "not known to place pods", isUnknown: true},
		{name: "the object's version", target: Target{Kind: "Deployment"}, want: "usually apps/v1", isUnknown: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass, file := start(t, Scope{Targets: []Target{c.target}}, text)
			pass.Edit(file, set(t, ""))

			err := pass.Report().TargetErrors[0]
			switch {
			case c.want == "":
				require.NoError(t, err)
			case c.isUnknown:
				require.ErrorIs(t, err, site.ErrUnknownKind)
				require.ErrorContains(t, pass.NothingPicked(), c.want)
			default:
				require.ErrorIs(t, err, ErrNoMatch)
				require.EqualError(t, err, c.want)
			}
		})
	}

	_, report := edit(t, Scope{Targets: []Target{{Kind: "Job"}}, TargetsAreDestinations: true}, text, set(t, ""))
	require.Equal(t, []error{nil}, report.TargetErrors)

	_, err := NewPass(Scope{Targets: []Target{{LabelSelector: "a in"}}})
	require.ErrorContains(t, err, `invalid label selector "a in"`)
}

func TestEditKeepsOtherDocuments(t *testing.T) {
	const (
		secret = "kind: Secret # a\nsops: {mac: x}\n---\n"
		list   = "{kind: List, items: [{kind: Secret}, {kind: Pod, spec: {%s}}]}\n"
	)

	out, _ := edit(t, Scope{}, secret+strings.Replace(list, "%s", "", 1), add(t, "nodeSelector: {k: v}"))
	require.True(t, strings.HasPrefix(out, secret))
	requireSameObject(t, strings.Replace(list, "%s", "nodeSelector: {k: v}", 1), strings.TrimPrefix(out, secret))

	const encrypted = "{kind: Pod, sops: {mac: x}}"
	out, _ = edit(t, Scope{}, encrypted, set(t, ""))
	require.Equal(t, encrypted, out)
}

func TestEmptyFile(t *testing.T) {
	for _, c := range []struct {
		name, text string
		origin     Origin
		want       int
	}{
		{"named", "# a\n", NamedFile, 1},
		{"found", "# a\n", FoundFile, 0},
		{"named, and not empty", "a: b\n", NamedFile, 1},
	} {
		pass, file := start(t, Scope{Origin: c.origin}, c.text)

		documents := 0
		for range pass.Documents(file.Stream()) {
			documents++
		}

		require.Equal(t, c.want, documents, c.name)
	}
}

func TestErrorsEndThePass(t *testing.T) {
	const (
		pod = "{kind: Pod, spec: {}}"
		bad = "{kind: Pod, spec: {tolerations: 5}}"
	)

	for _, c := range []struct {
		name, text, path string
		line             int
		want             string
		changed          int
	}{
		{name: "broken YAML", text: pod + "\n---\na: b: c\n", line: 3, changed: 1},
		{name: "a wrong type", text: bad + "\n---\n" + pod, line: 1, want: "Pod: spec.tolerations: must be a list"},
		{name: "in a list", text: "[" + pod + ", " + bad + ", " + pod + "]", line: 1, want: "must be a list", changed: 1},
		{name: "encryption is the cause", text: "{kind: Pod, sops: {mac: x}, spec: {tolerations: ENC}}", line: 1, want: "SOPS"},
		{name: "a splice fails", text: "\n{kind: Pod, sops: {mac: x}}", line: 2, want: "SOPS", changed: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			pass, file := start(t, Scope{}, c.text)
			pass.Edit(file, add(t, "TOLERATES(x)"))
			requireParseError(t, pass.Err, c.line, c.want)
			require.Len(t, pass.Report().Changed, c.changed)
		})
	}

	pass, file := start(t, at("a"), "a: {tolerations: 5}")
	pass.Edit(file, set(t, ""))
	require.EqualError(
		t,
		errors.Unwrap(pass.Err),
		"a.tolerations: must be a list, but is a number",
		"values have no name",
	)

	_, err := Open([]byte{0xff, 0xfe, 'a'})
	require.Error(t, err)
}

func TestLoopsMayStopEarly(t *testing.T) {
	pass, file := start(t, Scope{}, "[{kind: Pod}, {kind: Pod}]\n---\n{kind: Pod}")
	for d := range pass.Documents(file.Stream()) {
		for range pass.Revisions(d, set(t, "")) {
			break
		}

		break
	}

	require.Equal(t, 1, pass.Report().Picked)
}

func TestFindingsGetPositions(t *testing.T) {
	pass, file := start(t, Scope{}, "{kind: Rollout}\n---\n\n{kind: Rollout}\n")
	pass.Edit(file, set(t, ""))
	pass.NoteIn(
		file.Stream().Piece,
		manifest.ID{Name: "a"},
		manifest.Fault{Node: &tree.Node{Start: len("{kind: Rollout}\n")}},
	)

	report := pass.Report()
	require.Equal(
		t,
		[]int{1, 4, 2},
		[]int{report.PassedOver[0].Line, report.PassedOver[1].Line, report.Findings[0].Line},
	)
	require.Nil(t, report.PassedOver[0].Node)
}

func TestUnplaced(t *testing.T) {
	const (
		widget = "apiVersion: a.io/v1, kind: Widget, "
		fleet  = "kind: Fleet, spec: "
		stray  = "unknown-kind: spec.other the kind Fleet of  is not known to have a pod spec here"
	)

	for _, c := range []struct {
		name, fields, schema string
		want                 []string
	}{
		{name: "a workload", fields: "kind: Pod"},
		{name: "no pods", fields: "kind: ConfigMap, data: {tolerations: []}"},
		{name: "a site with advice", fields: "kind: Rollout", want: []string{"has no spec.template.spec, so place the workload"}},
		{name: "which is there", fields: "kind: Rollout, spec: {template: {}}"},
		{name: "beside another", fields: "kind: RayJob, spec: {rayClusterSpec: {headGroupSpec: {}}}", want: []string{"submits the job"}},
		{name: "no site at all", fields: "kind: Kafka", want: []string{"has no spec.kafka.template.pod, which is not safe to create"}},
		{name: "a doubled spec", fields: "kind: Kafka, spec: {spec: {kafka: {tolerations: []}}}", want: []string{"not safe to create", "belongs at spec.kafka"}},
		{name: "a place that the table lacks", fields: "kind: Kafka, spec: {other: {tolerations: []}}", want: []string{"not safe to create"}},
		{name: "a doubled spec beside a place", fields: "kind: Prometheus, spec: {spec: {containers: []}}"},

		{name: "a release", fields: "apiVersion: argoproj.io/v1alpha1, kind: Application", want: []string{"from a chart or from other files"}},
		{name: "inflated charts", fields: "helmCharts: []", want: []string{"release:"}},
		{name: "a chart of k3s", fields: "apiVersion: helm.cattle.io/v1, kind: HelmChart", want: []string{"or in a HelmChartConfig of the same name"}},

		{name: "values", fields: "a: {containers: []}, b: {tolerations: []}, c: {tolerations: []}", want: []string{"give the path b"}},
		{name: "values without a list", fields: "tolerations: true"},

		{name: "an unknown kind", fields: widget + "spec: {pod: {containers: []}}", want: []string{"spec; to use it, give its CRD, or its kind and the path spec.pod"}},
		{name: "a mistyped version", fields: "apiVersion: app/v1, kind: Job, spec: {tolerations: []}", want: []string{"usually batch/v1"}},
		{name: "a custom kind's name", fields: "apiVersion: a.io/v1, kind: Kafka, spec: {tolerations: []}", want: []string{"spec; to use it"}},
		{name: "doubled in an unknown kind", fields: widget + "spec: {spec: {tolerations: []}}", want: []string{`"spec" is doubled`}},
		{name: "not doubled", fields: widget + "pod: {spec: {tolerations: []}}", want: []string{"spec; to use it"}},
		{name: "the top level", fields: widget + "containers: []"},
		{name: "another list", fields: widget + "spec: {items: []}"},
		{name: "a kind without pods", fields: "kind: Event, spec: {tolerations: []}"},

		{name: "a part is missing", schema: "web: POD, db: POD", fields: fleet + "{db: {}}", want: []string{"has no spec.web, and its schema"}},
		{name: "all parts are", schema: "web: POD, db: POD", fields: fleet + "{}", want: []string{"has no spec.web or spec.db"}},
		{name: "text", schema: "web: {properties: {tolerations: {type: string}}}", fields: fleet + "{web: {}}", want: []string{"spec.web.tolerations is text"}},
		{name: "text in a missing part", schema: "web: {properties: {tolerations: {type: string}}}", fields: fleet + "{}"},
		{name: "outside the schema", schema: "web: POD", fields: fleet + "{other: {containers: []}}", want: []string{stray}},
		{name: "inside it", schema: "web: POD, other: {properties: {containers: {}}}", fields: fleet + "{web: {containers: []}, other: {containers: []}}"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, report := edit(t, Scope{Catalog: catalogWith(t, c.schema)}, "{"+c.fields+"}", set(t, ""))
			requireSaid(t, report.PassedOver, c.want...)
		})
	}

	_, report := edit(t, Scope{}, "{apiVersion: helm.cattle.io/v1, kind: HelmChartConfig}", set(t, ""))
	require.True(
		t,
		strings.HasSuffix(report.PassedOver[0].Message, "a chart; set the chart's values in spec.valuesContent"),
	)

	_, report = edit(t, at("a"), "{kind: Rollout}", set(t, ""))
	require.Empty(t, report.PassedOver, "a path says where to look")
}

func TestPodSpecsThatNeedNoWord(t *testing.T) {
	for _, text := range []string{
		"{a: {tolerations: []}}",
		"{apiVersion: argoproj.io/v1alpha1, kind: Application, spec: {tolerations: []}}",
	} {
		require.Empty(t, UnknownKind(manifest.ObjectOf(parse(t, text)), nil), text)
	}

	o := manifest.ObjectOf(parse(t, "{kind: Fleet, spec: {tolerations: []}}"))
	key, _ := o.Root.At("spec").Lookup("tolerations")
	kind := site.Kind{Taught: true}

	require.Empty(t, StrayPodSpec(o, kind, nil, manifest.Faults{{Node: key}}), "it has an error already")
	require.Len(t, StrayPodSpec(o, kind, nil, manifest.Faults{{Node: key, Warning: true}}), 1)
}
