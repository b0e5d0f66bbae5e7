package chart

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/internal/kube/bridge"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch"
)

// fakeChart is a chart whose templates are a Go function.
type fakeChart struct {
	defaults  string
	subcharts [][]string
	apis      []string
	// templates returns a manifest for each object. It calls refuse as a chart calls "fail".
	templates func(v values) []string
}

// values are what a template sees: the user's on top of the defaults.
type values struct {
	all       map[string]any
	isUpgrade bool
	release   Release
}

// at returns the value at a dotted path as JSON, which is "null" if there is none.
func (v values) at(path string) string {
	var found any = v.all
	for step := range strings.SplitSeq(path, ".") {
		parent, _ := found.(map[string]any)
		found = parent[step]
	}

	return toJSON(found)
}

// has reports whether a template's "if" takes a value as true.
func (v values) has(path string) bool {
	text := v.at(path)
	return text != "null" && text != "[]" && text != "{}" && text != `""`
}

// contains reports whether a text is anywhere in a value.
func (v values) contains(path, text string) bool {
	return strings.Contains(v.at(path), text)
}

// first is a template's "default": the first of some values that is set.
func (v values) first(paths ...string) string {
	for _, path := range paths {
		if v.has(path) {
			return v.at(path)
		}
	}

	return "null"
}

// or returns a value, or a text of the template's own if that is not set.
func (v values) or(path, fallback string) string {
	if v.has(path) {
		return v.at(path)
	}

	return fallback
}

// concat is a template's "concat", for lists in JSON or in YAML's brackets.
func concat(lists ...string) string {
	var all []any
	for _, list := range lists {
		all = append(all, fromYAML[[]any](list)...)
	}

	return toJSON(all)
}

func toJSON(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}

	return string(text)
}

func fromYAML[T any](text string) T {
	var v T
	if err := yaml.Unmarshal([]byte(text), &v); err != nil {
		panic(err)
	}

	return v
}

// overlay merges as Helm does, and without the package's own Merge.
func overlay(defaults, users map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, defaults)

	for name, value := range users {
		inner, isMap := value.(map[string]any)
		innerDefaults, _ := merged[name].(map[string]any)

		switch {
		case value == nil:
			delete(merged, name)
		case isMap:
			merged[name] = overlay(innerDefaults, inner)
		default:
			merged[name] = value
		}
	}

	return merged
}

// refusal is the error of a chart that does not render.
type refusal string

func (r refusal) Error() string {
	return string(r)
}

// refuse is what templates return to make the render fail.
func refuse(why string) []string {
	return []string{"fail: " + why}
}

func (c fakeChart) render(text []byte, r Release) ([]byte, error) {
	all := overlay(fromYAML[map[string]any](c.defaults), fromYAML[map[string]any](string(text)))
	manifests := strings.Join(c.templates(values{all: all, isUpgrade: r.Upgrade, release: r}), "\n---\n")
	if why, refused := strings.CutPrefix(manifests, "fail: "); refused {
		return nil, refusal(why)
	}

	return []byte("# rendered\n" + manifests + "\n"), nil
}

// pod returns a manifest, given the fields of its spec as names and values in turn.
func pod(name string, fields ...string) string {
	var spec []string
	for i := 0; i < len(fields); i += 2 {
		spec = append(spec, fields[i]+": "+fields[i+1])
	}

	return object("v1", "Pod", name, "{"+strings.Join(spec, ", ")+"}")
}

func object(apiVersion, kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {name: %s}\nspec: %s", apiVersion, kind, name, spec)
}

// tolerating returns a list of tolerations for some keys, as YAML.
func tolerating(keys ...string) string {
	var entries []string
	for _, key := range keys {
		entries = append(entries, "{key: "+key+", operator: Exists}")
	}

	return "[" + strings.Join(entries, ", ") + "]"
}

// requiring returns a node affinity that requires a label, as YAML.
func requiring(label string) string {
	return "{requiredDuringSchedulingIgnoredDuringExecution: " +
		"{nodeSelectorTerms: [{matchExpressions: [{key: " + label + ", operator: Exists}]}]}}"
}

// preferring returns a node affinity with some preferred terms, as YAML.
func preferring(terms ...string) string {
	return "{preferredDuringSchedulingIgnoredDuringExecution: [" + strings.Join(terms, ", ") + "]}"
}

// zones returns a preferred term for the zones in a list, as YAML.
func zones(weight int, list string) string {
	return fmt.Sprintf(
		"{weight: %d, preference: {matchExpressions: [{key: zone, operator: In, values: %s}]}}",
		weight,
		list,
	)
}

func add(placement string) patch.Change {
	return patch.Add(fromYAML[patch.Placement](placement))
}

func remove(placement string) patch.Change {
	return patch.Remove(fromYAML[patch.Placement](placement))
}

var (
	addGPU  = add("tolerations: " + tolerating("gpu"))
	addPool = add("nodeSelector: {pool: batch}")
	addSSD  = add("nodeAffinity: " + requiring("ssd"))
)

func parse(t *testing.T, text string) *tree.Node {
	t.Helper()

	d, fault := tree.Parse(text)
	require.Nil(t, fault)
	if d == nil {
		return nil
	}

	return d.Root
}

// trial is one call of Place.
type trial struct {
	chart        fakeChart
	values       string
	change       patch.Change
	parsed       *tree.Node // the values, if the test needs the very nodes
	tolerateOnly []string
	pick         string   // the name of the one workload to place, or "" for all
	path         []string // where the target says that its placement is
}

func (tr trial) run(t *testing.T) (result Result, renders int, err error) {
	t.Helper()

	scope := workload.Scope{Catalog: new(site.Catalog), TolerateOnly: tr.tolerateOnly}
	if tr.pick != "" {
		scope.Targets = []workload.Target{{Name: tr.pick, Path: tr.path}}
	}
	pass, err := workload.NewPass(scope)
	require.NoError(t, err)

	result, err = Place(Request{
		Defaults: parse(t, tr.chart.defaults),
		Values:   cmp.Or(tr.parsed, parse(t, tr.values)),
		Render: func(values *tree.Node, r Release) ([]byte, error) {
			renders++
			return tr.chart.render(new(Host).ForHelm(values, nil), r)
		},
		Text:         tr.values,
		Subcharts:    tr.chart.subcharts,
		APIVersions:  tr.chart.apis,
		Pass:         pass,
		Change:       bridge.Change(tr.change),
		Placeholders: []string{"release-name"},
	})

	return result, renders, err
}

// summary is a Result, with its workloads by their names.
type summary struct {
	Values    string // as YAML, or "" if there are none
	Keys      map[string][]string
	Placed    int
	NotPlaced map[string]string // why
	Warnings  []string          // each with its code in front
}

func summarize(r Result) summary {
	s := summary{Placed: r.Placed}
	if r.Values != nil {
		s.Values = r.Values.JSON()
	}

	for _, k := range r.Keys {
		var names []string
		for _, target := range k.Workloads {
			names = append(names, target.Name)
		}
		s.Keys = with(s.Keys, strings.Join(k.Path, "."), names)
	}
	for _, f := range r.PassedOver {
		why := strings.TrimPrefix(f.Message, "is not placed: ")
		s.NotPlaced = with(s.NotPlaced, f.Target.Name, strings.TrimSuffix(why, "; a post-renderer can place it"))
	}
	for _, f := range r.Findings {
		message := strings.TrimSuffix(f.Message, "; a post-renderer can place what is left")
		s.Warnings = append(s.Warnings, f.Code+": "+message)
	}

	return s
}

func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value

	return m
}

// placeCase is a row of the tables that test Place.
type placeCase struct {
	name string
	trial
	want    summary
	renders int // 0 if the number is not the point
}

func runCases(t *testing.T, cases []placeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			result, renders, err := c.run(t)
			require.NoError(t, err)

			got := summarize(result)
			require.YAMLEq(t, c.want.Values, got.Values)

			got.Values = c.want.Values
			require.Equal(t, c.want, got)

			if c.renders > 0 {
				require.Equal(t, c.renders, renders)
			}
		})
	}
}

// warning returns the summary with some warnings.
func (s summary) warning(lines ...string) summary {
	s.Warnings = lines
	return s
}

const getsNone = "; so it gets none of the change"

func unread(keys string) string {
	return "other-key: these keys were left alone, since the chart does not use them with your values: " + keys +
		"; set them by hand if you enable those parts of the chart"
}
