package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// policyProgram is the CEL of one policy.
//
// Users' text enters it only through tree.Quote, whose escapes CEL shares. Its
// mutations touch nothing that another one reads, so it does not matter whether
// the server works the variables out once, or anew for each.
type policyProgram struct {
	conditions, variables []namedExpression
	mutations             []string
}

type namedExpression struct{ name, text string }

// programFor returns the CEL that gives p to the objects of a scope.
func programFor(s policyScope, p codec.Placement) policyProgram {
	var program policyProgram

	// Even with no tolerations there is a policy for DaemonSets, since it has to replace one that had some.
	if !s.isForPods() {
		program.pickDaemonSets(s.labels)
		program.addTolerations(s.kind, p.Tolerations, "")
		return program
	}

	if s.skipsDaemons {
		program.conditions = append(program.conditions, namedExpression{"no-daemon", "!" + isDaemonCEL})
	}
	program.define("daemon", isDaemonCEL)

	if len(p.Tolerations) > 0 {
		// The DaemonSet controller takes the seconds off not-ready and unreachable, so that its pods stay.
		program.addTolerations(s.kind, p.Tolerations, "!variables.daemon && ")
	}
	if len(p.NodeSelector) > 0 {
		program.addSelector(p.NodeSelector)
	}
	return program
}

func (p *policyProgram) define(name, text string) {
	p.variables = append(p.variables, namedExpression{name, text})
}

// longest returns the length of the longest expression that grows with the input.
func (p *policyProgram) longest() int {
	longest := 0
	for _, e := range slices.Concat(p.conditions, p.variables) {
		longest = max(longest, len(e.text)+len("\n"))
	}
	return longest
}

const isDaemonCEL = `object.metadata.?ownerReferences.orValue([]).exists(o, o.kind == "DaemonSet")`

// pickDaemonSets matches labels against those of a DaemonSet's pods, and against its own for a key that they lack.
// To try the two sets one by one would let "app!=dns" take a DaemonSet that has the label in only one.
func (p *policyProgram) pickDaemonSets(labels []metav1.LabelSelectorRequirement) {
	if len(labels) == 0 {
		return
	}

	var tests []string
	for _, r := range labels {
		test := fmt.Sprintf("object.spec.template.?metadata.?labels[?%[1]s].or(object.metadata.?labels[?%[1]s])",
			tree.Quote(r.Key))
		if len(r.Values) == 0 {
			test += ".hasValue()"
		} else {
			test += "\n  .optMap(v, v in " + celList(r.Values) + ").orValue(false)"
		}

		if r.Operator == metav1.LabelSelectorOpNotIn || r.Operator == metav1.LabelSelectorOpDoesNotExist {
			test = "!" + test
		}
		tests = append(tests, test)
	}

	const comment = "// A label is looked for in the template, and then on the DaemonSet itself.\n"
	p.conditions = append(p.conditions, namedExpression{"labels", comment + strings.Join(tests, " &&\n")})
}

// The CEL for [toleration.List.Merge]. It goes by way of numbers, since the server
// charges for a search among strings by their length.
const (
	identityCEL = `[t.?key.orValue(""), t.?operator.orValue("Equal"), t.?value.orValue(""), ` +
		`t.?effect.orValue("")].join(" ")`

	numbersCEL = `// Two tolerations are the same if they differ only in their seconds.
variables.wanted.transformMapEntry(i, t, {
  ` + identityCEL + `: i})`

	sameCEL = `// For each current toleration, the number of the wanted one that is the same, or -1.
variables.current.map(t, variables.numbers[?
  ` + identityCEL + `].orValue(-1))`

	atCEL = `// For each wanted toleration, where it first stands among the current ones, or -1.
variables.wanted.transformList(i, t, variables.same.indexOf(i))`

	// It takes a further condition, and the pointer to the list. CEL would write an int of 2^53 as a string.
	setSecondsCEL = `// Set the seconds of the tolerations that are there.
variables.at.transformList(i, at,
  %[1]sat >= 0 &&
    (has(variables.wanted[i].tolerationSeconds) || has(variables.current[at].tolerationSeconds)),
  has(variables.wanted[i].tolerationSeconds)
    ? JSONPatch{op: "add", path: "%[2]s/" + string(at) + "/tolerationSeconds",
        value: double(variables.wanted[i].tolerationSeconds)}
    : JSONPatch{op: "remove", path: "%[2]s/" + string(at) + "/tolerationSeconds"})`

	// It takes the pointer to the list, and its dotted path.
	appendCEL = `// Append the others.
(size(variables.current) == 0 ? [JSONPatch{op: "add", path: "%[1]s", value: []}] : []) +
variables.wanted.transformList(i, t, variables.at[i] < 0,
  JSONPatch{op: "add", path: "%[1]s/-", value: Object.%[2]s{
    ?key: t.?key, ?operator: t.?operator, ?value: t.?value, ?effect: t.?effect,
    ?tolerationSeconds: t.?tolerationSeconds.optMap(s, double(s))}})`
)

// addTolerations merges a list that has no duplicates. onlyIf goes before the condition for a change of seconds.
func (p *policyProgram) addTolerations(kind policyKind, wanted toleration.List, onlyIf string) {
	var entries []string
	for _, t := range wanted {
		// The values of a map in CEL have one type, so the seconds are text too.
		var fields []string
		for name, value := range shape.Toleration(t).Pairs() {
			fields = append(fields, celField(name.Text, value.Text))
		}
		entries = append(entries, "{"+strings.Join(fields, ", ")+"}")
	}

	p.define("wanted", celLines("[", entries, "]"))
	p.define("current", "object."+kind.podSpec+".?tolerations.orValue([])")
	p.define("numbers", numbersCEL)
	p.define("same", sameCEL)
	p.define("at", atCEL)

	path := kind.podSpec + ".tolerations"
	pointer := "/" + strings.ReplaceAll(path, ".", "/")
	p.mutations = append(
		p.mutations,
		fmt.Sprintf(setSecondsCEL, onlyIf, pointer),
		fmt.Sprintf(appendCEL, pointer, path),
	)
}

// The CEL for the node selector.
const (
	termsCEL = `// The terms of its required node affinity. An empty one selects no node, and so says nothing.
object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms
  .orValue([]).filter(t, has(t.matchExpressions) || has(t.matchFields))`

	chosenCEL = `// Whether the pod has chosen its nodes.
object.spec.?nodeName.orValue("") != "" ||
variables.daemon ||
"` + corev1.MirrorPodAnnotationKey + `" in object.metadata.?annotations.orValue({}) ||
variables.own.exists(key, !(key in variables.platform)) ||
variables.terms.exists(t, has(t.matchFields) || t.matchExpressions.exists(e, !(e.key in variables.platform)))`

	fitsCEL = `// Whether the pod allows the operating system and the architecture that the selector implies.
variables.implied.all(key, value, variables.own[?key].orValue(value) == value) &&
(!has(object.spec.os) ||
  variables.implied[?"` + corev1.LabelOSStable + `"].orValue(object.spec.os.name) == object.spec.os.name) &&
(size(variables.terms) == 0 || variables.terms.exists(t, t.?matchExpressions.orValue([]).all(e,
  !(e.key in variables.implied) ||
  e.operator == "Exists" ||
  e.operator == "In" && variables.implied[e.key] in e.values ||
  e.operator == "NotIn" && !(variables.implied[e.key] in e.values))))`

	// It takes the condition for leaving the pod alone.
	selectCEL = `// Add the node selector.
%s ? [] :
(size(variables.own) == 0 ? [JSONPatch{op: "add", path: "/spec/nodeSelector", value: {}}] : []) +
variables.selector.transformList(key, value,
  JSONPatch{op: "add", path: "/spec/nodeSelector/" + jsonpatch.escapeKey(key), value: value})`
)

// addSelector gives a node selector to the pods that have not chosen their nodes.
func (p *policyProgram) addSelector(selector map[string]string) {
	// Every node has these labels twice, under their names and their former ones.
	var platform []string
	implied := map[string]string{}
	for _, key := range []string{corev1.LabelOSStable, corev1.LabelArchStable} {
		former := "beta." + key
		platform = append(platform, key, former)

		value, hasKey := selector[key]
		formerValue, hasFormer := selector[former]
		if hasKey || hasFormer {
			implied[key] = cmp.Or(value, formerValue)
			implied[former] = cmp.Or(formerValue, value)
		}
	}

	p.define("selector", celMap(selector))
	p.define("platform", celList(platform))
	p.define("own", "object.spec.?nodeSelector.orValue({})")
	p.define("terms", termsCEL)
	p.define("chosen", chosenCEL)

	// A pod for Windows has not chosen its nodes, but a selector for Linux would still overrule it.
	leftAlone := "variables.chosen"
	if len(implied) > 0 {
		p.define("implied", celMap(implied))
		p.define("fits", fitsCEL)
		leftAlone += " || !variables.fits"
	}
	p.mutations = append(p.mutations, fmt.Sprintf(selectCEL, leftAlone))
}

func celField(key, value string) string {
	return tree.Quote(key) + ": " + tree.Quote(value)
}

func celList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = tree.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func celMap(m map[string]string) string {
	var fields []string
	for _, key := range slices.Sorted(maps.Keys(m)) {
		fields = append(fields, celField(key, m[key]))
	}
	return celLines("{", fields, "}")
}

// celLines puts each item of a list or a map on a line of its own.
func celLines(opening string, items []string, closing string) string {
	if len(items) == 0 {
		return opening + closing
	}
	return opening + "\n  " + strings.Join(items, ",\n  ") + "\n" + closing
}
