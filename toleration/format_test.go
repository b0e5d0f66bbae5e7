package toleration_test

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/testkit/law"
	"tolerate.example/tolerate/toleration"
	"tolerate.example/tolerate/toleration/tolerationtest"
)

func requireRoundTrip(t *testing.T, l toleration.List) {
	t.Helper()
	for _, one := range l.All() {
		got, err := toleration.Parse(one.String())
		require.NoError(t, err, one)
		require.Equal(t, one, got)
	}
	for _, s := range append(toleration.Syntaxes(), toleration.Auto) {
		text, err := s.Format(l)
		if err != nil {
			require.ErrorIs(t, err, errors.ErrUnsupported)
			require.Contains(t, []toleration.Syntax{toleration.Keys, toleration.Describe, toleration.HelmSet}, s)
			continue
		}
		got, err := s.Parse(text)
		require.NoError(t, err, "%s: %s", s, text)
		requireEqual(t, l, got)
		if s == toleration.HCL || s == toleration.Go {
			requireEqual(t, l, list(text))
		}
	}
}

// Law 1: parsing inverts printing.
func FuzzRoundTrip(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed, "pool", "batch")
	}
	f.Fuzz(func(t *testing.T, seed uint64, key, value string) {
		g := tolerationtest.NewGenerator(seed)
		g.Features = allGates
		l := g.Tolerations()
		requireRoundTrip(t, l)

		one := g.Toleration()
		if one.Key = key; one.Operator != toleration.Exists {
			one.Value = value
		}
		if len(toleration.From(one).Validate(nil, allGates)) == 0 {
			requireRoundTrip(t, append(l, one))
			requireRoundTrip(t, toleration.List{one})
		}
		taint := g.Taint()
		got, err := toleration.ParseTaint(toleration.FormatTaint(taint))
		require.NoError(t, err)
		require.Equal(t, taint, got)
	})
}

func TestRoundTripOfGrammarWords(t *testing.T) {
	words := []string{
		"key", "value", "effect", "operator", "tolerationSeconds", "all", "Exists", "Equal", "NoSchedule",
		"null", "y", "op", "for", "tolerations", "Tolerations", "5s",
	}
	for _, key := range words {
		for _, effect := range []toleration.Effect{"", toleration.NoSchedule} {
			requireRoundTrip(t, toleration.List{{Key: key, Operator: toleration.Exists, Effect: effect}})
			for _, value := range append(words, "") {
				one := corev1.Toleration{Key: key, Value: value, Effect: effect}
				requireRoundTrip(t, toleration.List{one})
				requireRoundTrip(t, toleration.List{{Key: "a", Operator: toleration.Exists}, one})
			}
		}
	}
}

// An invalid entry must not print as some other, valid one.
func FuzzInvalidStaysInvalid(f *testing.F) {
	law.Check(f, 300, func(t *testing.T, g *tolerationtest.Generator, _ uint64) {
		g.NearlyValid = true
		if one := toleration.From(g.Toleration()); len(one.Validate(nil, allGates)) > 0 {
			_, err := one.MarshalText()
			require.Error(t, err)
			// The letter case of effects and operators is forgiven, which changes no meaning.
			if got, err := toleration.Parse(one.String()); err == nil {
				require.Equal(t, []string{one.Key, one.Value}, []string{got.Key, got.Value})
			}
		}
	})
}

// Users store these texts, so every later release must read them as this one does.
func TestStoredTexts(t *testing.T) {
	for text, want := range map[string]toleration.Toleration{
		"*":                                 {Operator: "Exists"},
		"gpu:NoSchedule":                    {Key: "gpu", Operator: "Exists", Effect: "NoSchedule"},
		"pool=":                             {Key: "pool", Operator: "Equal"},
		"a.io/b=c:NoExecute:-1":             {Key: "a.io/b", Operator: "Equal", Value: "c", Effect: "NoExecute", Seconds: toleration.For(-1)},
		"tier>5":                            {Key: "tier", Operator: "Gt", Value: "5"},
		"tier<-5":                           {Key: "tier", Operator: "Lt", Value: "-5"},
		"key=all,operator=Exists":           {Key: "all", Operator: "Exists"},
		"key=key,operator=Equal,value=pool": {Key: "key", Operator: "Equal", Value: "pool"},
	} {
		require.Equal(t, text, want.String())
		require.Equal(t, want, toleration.MustParse(text))
	}
}

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		syntax      toleration.Syntax
		input, want string // no want means a refusal
	}{
		{toleration.Fields, "a=b,c", "key=a,operator=Equal,value=b;key=c,operator=Exists"},
		{toleration.Keys, "a,b", "a,b"},
		{toleration.Keys, "a=b", ""},
		{toleration.Keys, "a:NoSchedule", ""},
		{toleration.Keys, "*", ""},
		{toleration.Describe, "d:NoExecute:300,a=b", "d:NoExecute op=Exists for 300s\na=b"},
		{toleration.Describe, "a=:NoSchedule", "Tolerations:  a:NoSchedule"},
		{toleration.Describe, "a>5", ""},
		{toleration.HelmSet, "a=010", "tolerations[0].key=a,tolerations[0].operator=Equal,tolerations[0].value=010"},
		{toleration.HelmSet, "a=True", ""},
		{toleration.HelmSet, "a=10", ""},
		{toleration.HelmSet, "", ""},
		{toleration.JSON, "", "[]"},
		{toleration.YAML, "y=on", "- key: \"y\"\n  operator: Equal\n  value: \"on\"\n"},
	} {
		got, err := c.syntax.Format(list(c.input))
		require.Equal(t, c.want, got)
		require.Equal(t, c.want == "", errors.Is(err, errors.ErrUnsupported), c)
	}
	_, err := toleration.Compact.Format(toleration.List{{Key: "a,b"}})
	require.ErrorContains(t, err, "tolerations[0].key")
}

func TestJSON(t *testing.T) {
	drain := toleration.MustParse("drain:NoExecute:9007199254740993")
	text, err := json.Marshal(map[toleration.Toleration]toleration.Toleration{drain: drain})
	require.NoError(t, err)
	require.Equal(
		t,
		`{"drain:NoExecute:9007199254740993":{"key":"drain","operator":"Exists","effect":"NoExecute","tolerationSeconds":9007199254740993}}`,
		string(text),
	)
	var back map[toleration.Toleration]toleration.Toleration
	require.NoError(t, json.Unmarshal(text, &back))
	require.Equal(t, drain, back[drain])

	var got []toleration.Toleration
	require.NoError(t, json.Unmarshal([]byte(`["a=b", {"key":"a","value":"b"}, null]`), &got))
	require.Equal(t, []toleration.Toleration{toleration.MustParse("a=b"), toleration.MustParse("a=b"), {}}, got)

	for _, bad := range []string{`"a:b"`, `5`, `{"kye":"a","operator":"Exists"}`, `{"key":"a","key":"b"}`, `{"toleration_seconds":5}`} {
		kept := drain
		require.Error(t, json.Unmarshal([]byte(bad), &kept), bad)
		require.Equal(t, drain, kept)
	}
}

func TestFlag(t *testing.T) {
	spec := corev1.PodSpec{Tolerations: list("default")}
	value := toleration.NewFlag(&spec.Tolerations, toleration.Auto)
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Var(value, "t", "")
	require.Equal(t, "default", flags.Lookup("t").DefValue)

	require.ErrorContains(t, flags.Parse([]string{"-t", "a:NoSchedul"}), `did you mean "NoSchedule"`)
	require.NoError(t, flags.Parse([]string{"-t", "key=a,value=b", "-t", "d:NoExecute:5,a=b", "-t", "d:NoExecute:9"}))
	require.Equal(t, "a=b,d:NoExecute:9", value.String())
	require.Len(t, spec.Tolerations, 2)

	require.Empty(t, new(toleration.Flag).String())
	require.Error(t, toleration.NewFlag[toleration.List](nil, toleration.Auto).Set("a"))
}
