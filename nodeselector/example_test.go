package nodeselector_test

import (
	"flag"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/nodeselector"
)

func ExampleParse() {
	selector, err := nodeselector.Parse("pool=batch,kubernetes.io/os=linux")
	if err != nil {
		panic(err)
	}
	fmt.Println(selector.Matches(map[string]string{"pool": "batch"}))

	_, err = nodeselector.Parse("pool=batch:NoSchedule")
	fmt.Println(err)
	// Output:
	// false
	// column 1: "pool=batch:NoSchedule" reads as a taint, but a node selector names labels, which have no effect; did you mean "pool=batch"?
}

func ExampleParseRequirements() {
	r, err := nodeselector.ParseRequirements("pool=batch,zone in (a,b),!spot")
	if err != nil {
		panic(err)
	}
	fmt.Println(r.Split())
	// Output: pool=batch zone in (a,b),!spot
}

func ExampleAnd() {
	required := func(s string) *corev1.NodeSelector {
		r, err := nodeselector.ParseRequirements(s)
		if err != nil {
			panic(err)
		}
		return r.Affinity().RequiredDuringSchedulingIgnoredDuringExecution
	}

	both, err := nodeselector.And(required("zone in (a)"), required("health notin (bad)"))
	if err != nil {
		panic(err)
	}
	for _, term := range both.NodeSelectorTerms {
		fmt.Println(nodeselector.Requirements(term.MatchExpressions))
	}
	// Output: zone in (a),health notin (bad)
}

func ExampleValidateAffinity() {
	affinity := nodeselector.Requirements{{Key: "zone", Operator: corev1.NodeSelectorOpIn}}.Affinity()
	fmt.Println(nodeselector.ValidateAffinity(affinity, nil)[0].Detail)
	// Output: In and NotIn need at least one value
}

func ExampleNewFlag() {
	var spec corev1.PodSpec
	flags := flag.NewFlagSet("tool", flag.ExitOnError)
	flags.Var(nodeselector.NewFlag(&spec.NodeSelector), "node-selector", "labels that nodes must have")
	if err := flags.Parse([]string{"-node-selector", "pool=batch", "-node-selector", "disk=ssd"}); err != nil {
		panic(err)
	}
	fmt.Println(spec.NodeSelector)
	// Output: map[disk:ssd pool:batch]
}

func ExampleLabels_Intersect() {
	_, err := nodeselector.MustParse("pool=batch").Intersect(nodeselector.MustParse("pool=web"))
	fmt.Println(err)
	// Output: conflicting values: no node has both pool=batch and pool=web
}

func ExampleOr() {
	pool := func(name string) *corev1.NodeSelector {
		requirements := nodeselector.Requirements{{Key: "pool", Operator: "In", Values: []string{name}}}
		return requirements.Affinity().RequiredDuringSchedulingIgnoredDuringExecution
	}

	for _, term := range nodeselector.Or(pool("batch"), pool("spot")).NodeSelectorTerms {
		fmt.Println(nodeselector.Requirements(term.MatchExpressions))
	}
	// Output:
	// pool in (batch)
	// pool in (spot)
}

func ExampleParseAffinity() {
	affinity, err := nodeselector.ParseAffinity(`
preferredDuringSchedulingIgnoredDuringExecution:
- weight: 50
  preference:
    matchExpressions: [{key: spot, operator: In, values: [true]}]
`)
	if err != nil {
		panic(err)
	}

	preferred := affinity.PreferredDuringSchedulingIgnoredDuringExecution[0]
	fmt.Println(preferred.Weight, nodeselector.Requirements(preferred.Preference.MatchExpressions))
	// Output: 50 spot in (true)
}

func ExampleParseEdits() {
	set, unset, err := nodeselector.ParseEdits("pool=batch spot-")
	if err != nil {
		panic(err)
	}
	fmt.Println(set, unset)
	// Output: pool=batch [spot]
}
