package toleration_test

import (
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/toleration"
)

func ExampleParse() {
	t, err := toleration.Parse("drain:NoExecute:5m")
	if err != nil {
		panic(err)
	}
	fmt.Println(t.Key, t.Operator, t.Effect, t.Seconds.N)

	_, err = toleration.Parse("pool=batch:NoSchedul")
	fmt.Println(err)
	// Output:
	// drain Exists NoExecute 300
	// column 12: unknown effect "NoSchedul"; did you mean "NoSchedule"?
}

func ExampleParseList() {
	for _, text := range []string{
		"pool=batch:NoSchedule",
		"key=pool,value=batch,effect=NO_SCHEDULE",
		`[{"key": "pool", "value": "batch", "effect": "NoSchedule"}]`,
	} {
		fmt.Println(toleration.ParseList(text))
	}
	// Output:
	// pool=batch:NoSchedule <nil>
	// pool=batch:NoSchedule <nil>
	// pool=batch:NoSchedule <nil>
}

func ExampleSyntax_Format() {
	l := toleration.MustParseList("drain:NoExecute:300")
	fmt.Println(toleration.Describe.Format(l))
	_, err := toleration.Keys.Format(l)
	fmt.Println(err)
	// Output:
	// drain:NoExecute op=Exists for 300s <nil>
	// the keys notation cannot hold drain:NoExecute:300: it has only keys, each tolerated with any value and effect
}

func ExampleList_Merge() {
	spec := corev1.PodSpec{Tolerations: toleration.MustParseList("gpu,drain:NoExecute:60")}
	merged := toleration.List(spec.Tolerations).Merge(toleration.MustParseList("drain:NoExecute:300,pool=batch"))
	spec.Tolerations = merged
	fmt.Println(merged)
	// Output: gpu,drain:NoExecute:300,pool=batch
}

func ExampleList_Simplify() {
	// The first entry stays: it is what evicts the pod after a minute.
	fmt.Println(toleration.MustParseList("drain:NoExecute:60,gpu:NoSchedule,*").Simplify())
	// Output: drain:NoExecute:60,*
}

func ExampleList_Validate() {
	l := toleration.List{{Key: "gpu", Operator: toleration.Exists, Value: "yes"}}
	fmt.Println(l.Validate(field.NewPath("spec", "tolerations"), toleration.Features{}))
	// Output: [spec.tolerations[0].operator: Invalid value: "yes": the operator Exists takes no value]
}

func ExampleList_Lint() {
	for _, w := range toleration.MustParseList("*:NoExecute:300,pool=db:NoExecute").Lint() {
		fmt.Println(w.Index, w.Code)
	}
	// Output: 1 shadowed
}

func ExampleParseTaints() {
	taints, err := toleration.ParseTaints("pool=batch:NoSchedule gpu:NoSchedule")
	if err != nil {
		panic(err)
	}

	for _, taint := range toleration.MustParseList("pool").Untolerated(taints) {
		fmt.Println(toleration.FormatTaint(taint))
	}
	// Output: gpu:NoSchedule
}

func ExampleNewFlag() {
	var spec corev1.PodSpec
	flags := flag.NewFlagSet("tool", flag.ExitOnError)
	flags.Var(toleration.NewFlag(&spec.Tolerations, toleration.Auto), "toleration", "taints to tolerate")

	if err := flags.Parse([]string{"-toleration", "gpu", "-toleration", "key=pool,value=batch"}); err != nil {
		panic(err)
	}
	fmt.Println(toleration.List(spec.Tolerations))
	// Output: gpu,pool=batch
}

func ExampleSyntax_Parse() {
	fmt.Println(toleration.Compact.Parse("gpu:NoSchedule"))
	fmt.Println(toleration.Describe.Parse("gpu:NoSchedule"))
	// Output:
	// gpu:NoSchedule <nil>
	// gpu=:NoSchedule <nil>
}

func ExampleParseError() {
	_, err := toleration.ParseList("gpu\nname=dedicated,value=Group")
	var e *toleration.ParseError
	if errors.As(err, &e) {
		fmt.Println(e.Line, e.Suggestion, errors.Is(err, toleration.ErrAmbiguous))
	}
	// Output: 2 dedicated=Group true
}

func ExampleList_Without() {
	fmt.Println(toleration.MustParseList("gpu,drain:NoExecute:60").Without(toleration.MustParseList("drain:NoExecute")))
	// Output: gpu
}

func ExampleList_Equivalent() {
	list := toleration.MustParseList
	fmt.Println(list("gpu,pool").Equivalent(list("pool,gpu")))
	fmt.Println(list("drain:NoExecute:60,*").Equivalent(list("*,drain:NoExecute:60")))
	// Output:
	// true
	// false
}

func ExampleList_Covers() {
	allowed := toleration.MustParseList("drain:NoExecute:300")
	fmt.Println(
		allowed.Covers(toleration.MustParse("drain=soon:NoExecute:60")),
		allowed.Covers(toleration.MustParse("drain:NoExecute")),
	)
	// Output: true false
}

func ExampleList_ValidateUpdate() {
	fmt.Println(toleration.MustParseList("team=b").ValidateUpdate(toleration.MustParseList("team=a,team=b"), nil))
	// Output: [tolerations: Forbidden: a live Pod must keep team=a as it is; only its seconds may change]
}

func ExampleCompare() {
	var set []toleration.Toleration
	for _, t := range toleration.MustParseList("spot:NoSchedule,gpu=a100:NoSchedule,spot:NoSchedule").All() {
		set = append(set, t)
	}

	slices.SortFunc(set, toleration.Compare)
	fmt.Println(slices.Compact(set))
	// Output: [gpu=a100:NoSchedule spot:NoSchedule]
}

func ExampleList_Match() {
	list := toleration.MustParseList("drain:NoExecute:60,*:NoExecute")

	first, ok := list.Match(corev1.Taint{Key: "drain", Effect: toleration.NoExecute})
	fmt.Println(first.Seconds.N, ok)
	// Output: 60 true
}

func ExampleTaints_Find() {
	taints := toleration.Taints{{Key: "gpu", Value: "a100", Effect: toleration.NoSchedule}}

	taint, ok := taints.Find(corev1.Taint{Key: "gpu"})
	fmt.Println(taint.Value, ok)
	// Output: a100 true
}

func ExampleTaints_WithEffect() {
	taints := toleration.Taints{
		{Key: "gpu", Effect: toleration.NoSchedule},
		{Key: "spot", Effect: toleration.PreferNoSchedule},
		{Key: "drain", Effect: toleration.NoExecute},
	}

	fmt.Println(taints.WithEffect(toleration.NoSchedule, toleration.NoExecute))
	// Output: gpu:NoSchedule,drain:NoExecute
}

func ExampleTaints_Diff() {
	have := toleration.Taints{
		{Key: "gpu", Value: "t4", Effect: toleration.NoSchedule},
		{Key: "drain", Effect: toleration.NoExecute},
	}
	want := toleration.Taints{{Key: "gpu", Value: "a100", Effect: toleration.NoSchedule}}

	add, remove := have.Diff(want)
	fmt.Println("add", add)
	fmt.Println("remove", remove)
	// Output:
	// add gpu=a100:NoSchedule
	// remove drain:NoExecute
}

func ExampleTaints_Stamp() {
	taints := toleration.Taints{{Key: "drain", Effect: toleration.NoExecute}}
	noon := time.Date(2030, time.May, 1, 12, 0, 0, 0, time.UTC)

	taints = taints.Stamp(noon).Stamp(noon.Add(time.Hour))
	fmt.Println(taints[0].TimeAdded.Format(time.Kitchen))
	// Output: 12:00PM
}

func Example() {
	spec := corev1.PodSpec{Tolerations: []corev1.Toleration{{Key: "gpu", Operator: corev1.TolerationOpExists}}}

	extra, err := toleration.ParseList("pool=batch:NoSchedule,drain:NoExecute:5m")
	if err != nil {
		panic(err)
	}
	spec.Tolerations = toleration.List(spec.Tolerations).Merge(extra)

	fmt.Println(toleration.List(spec.Tolerations))
	// Output: gpu,pool=batch:NoSchedule,drain:NoExecute:300
}

func ExampleSyntax_Unread() {
	const values = `{"tolerations": ["gpu"], "worker": {"extraTolerations": ["spot"]}}`
	fmt.Println(toleration.MustParseList(values))

	unread, _ := toleration.Auto.Unread(values)
	fmt.Println("not read:", unread)
	// Output:
	// gpu
	// not read: [worker.extraTolerations]
}

func ExampleValidateTaints() {
	taints := []corev1.Taint{{Key: "gpu"}}
	fmt.Println(toleration.ValidateTaints(taints, field.NewPath("spec", "taints")))
	// Output: [spec.taints[0].effect: Required value: a taint needs an effect]
}
