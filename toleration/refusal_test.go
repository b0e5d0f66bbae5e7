package toleration_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/toleration"
)

// refusal is a text that a parser must refuse, and what its error must say.
type refusal struct {
	name       string
	syntax     toleration.Syntax
	text       string
	mentions   string
	suggestion string
}

func checkRefusals(t *testing.T, parse func(refusal) error, tests []refusal) {
	t.Helper()
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			err := parse(tt)
			require.ErrorContains(t, err, tt.mentions)
			require.Equal(t, tt.suggestion, parseError(t, err).Suggestion, err)
		})
	}
}

func asList(r refusal) error {
	_, err := r.syntax.Parse(r.text)
	return err
}

func asOne(r refusal) error {
	_, err := toleration.Parse(r.text)
	return err
}

func asTaints(r refusal) error {
	_, err := toleration.ParseTaints(r.text)
	return err
}

func asEdits(r refusal) error {
	_, _, err := toleration.ParseTaintEdits(r.text)
	return err
}

func TestLikelyMistakes(t *testing.T) {
	const ordinary = "would be an ordinary key"

	checkRefusals(t, asList, []refusal{
		{
			name:       "an effect as the value",
			text:       "gpu=NoSchedule",
			mentions:   "is written as the value",
			suggestion: "gpu:NoSchedule",
		},
		{name: "describe's wildcard", text: "op=Exists", mentions: `to tolerate every key, write "*"`},
		{name: "an effect as the key", text: "NoSchedule", mentions: `write "*:NoSchedule"`},
		{name: "all as the key", text: "all:NoExecute:5", mentions: `write "*:NoExecute:5"`},
		{name: "Exists as the key", text: "Exists:NoSchedule", mentions: `write "*:NoSchedule"`},
		{name: "all beside a wildcard", text: "*:NoExecute,all", mentions: ordinary, suggestion: "*"},
		{name: "Equal as the key", text: "*:NoExecute,Equal", mentions: ordinary},
		{name: "an effect as the key of a value", text: "*:NoExecute,NoSchedule=x", mentions: ordinary},
	})
}

func TestAmbiguousGroups(t *testing.T) {
	const neither = "neither clearly fields"

	checkRefusals(t, asList, []refusal{
		{
			name:       "a lone key",
			text:       "key=gpu",
			mentions:   `for the key "gpu" write gpu, and for the key "key" with that value write key=gpu:`,
			suggestion: "gpu",
		},
		{
			name:       "the manuals' example",
			text:       "key=value",
			mentions:   `for the key "value" write value`,
			suggestion: "key=value:",
		},
		{name: "a lone operator", text: "operator=Equal", mentions: neither, suggestion: "operator=Equal:"},
		{name: "Exists in another field", text: "value=Exists", mentions: neither, suggestion: "value=Exists:"},
		{name: "an unknown name", text: "key=a,colour=b", mentions: neither},
		{name: "a synonym", text: "key=a,op=Exists,effect=NoSchedule", mentions: neither, suggestion: "a:NoSchedule"},
		{name: "a synonym beside a bad effect", text: "name=a,effect=Never", mentions: neither},
		{name: "spaces before the signs", text: "name =a,value =b", mentions: neither, suggestion: "a=b"},
		{name: "spaces after the signs", text: "name= a,value= b", mentions: neither, suggestion: "a=b"},
		{name: "spaces after the colons", text: "value: b, name: a", mentions: neither, suggestion: "a=b"},
		{name: "colons between fields", text: "key=a:value=b:effect=NoSchedule", suggestion: "a=b:NoSchedule"},
		{name: "too many entries to suggest", text: strings.Repeat("key=a,", 12), mentions: neither},
	})

	// Only a lone key has the two readings spelt out.
	require.NotContains(t, asList(refusal{text: "key=a,key=b"}).Error(), "for the key")
	require.NotContains(t, asTaints(refusal{text: "key=a"}).Error(), "for the key")
}

func TestRegrouping(t *testing.T) {
	checkRefusals(t, asList, []refusal{
		{name: "a colon before a value", text: "pool:batch", suggestion: "pool=batch"},
		{
			name:       "a colon before a capitalised value and an effect",
			text:       "pool:Batch:NoSchedule",
			suggestion: "pool=Batch:NoSchedule",
		},
		{name: "a capitalised word may be an effect", text: "pool:Batch"},
		{name: "also before another key", text: "pool:Batch,gpu"},
		{name: "a guess that is only partly valid", text: "a|b/c/d"},
		{name: "so may a typo of one", text: "pool:noschedul", suggestion: "NoSchedule"},
		{name: "a doubled sign", text: "a==b|c", suggestion: "a=b,c"},
		{name: "an empty value", text: "pool=,NoSchedule", suggestion: "pool=:NoSchedule"},
		{name: "an effect after a bar", text: "pool|no_schedule", suggestion: "pool:NoSchedule"},
		{name: "an effect after a value and a doubled sign", text: "a=b==NoSchedule", suggestion: "a=b:NoSchedule"},
		{name: "seconds after a space", text: "a:NoExecute 300", suggestion: "a:NoExecute:300"},
		{name: "a number after another effect is a key", text: "a:NoSchedule 300", suggestion: "a:NoSchedule,300"},
		{
			name:       "a number before an effect is a key",
			text:       "a:NoExecute 3 NoSchedule",
			suggestion: "a:NoExecute,3:NoSchedule",
		},
		{name: "a word after NoExecute is a key", text: "a:NoExecute b", suggestion: "a:NoExecute,b"},
		{name: "a colon before an entry with a value", text: "a:NoSchedule:b=c", suggestion: "a:NoSchedule,b=c"},
		{
			name:       "a colon before an entry with an effect",
			text:       "a:NoSchedule:b:NoExecute",
			suggestion: "a:NoSchedule,b:NoExecute",
		},
		{name: "a colon before a lone word", text: "a:NoSchedule:b"},
		{name: "a colon before two lone words", text: "a:NoSchedule:b,c"},
		{name: "a colon after a value", text: "a=b:c=d"},
		{name: "a trailing separator", text: "a|b,", suggestion: "a,b"},
		{name: "a trailing sign", text: "a|b="},
		{name: "a leading separator", text: "|a"},
		{name: "two words with a space", text: "pool batch"},
		{name: "two pairs with a space", text: "a=b c=d", suggestion: "a=b,c=d"},
		{name: "two effects", text: "a|NoSchedule|NoExecute"},
		{name: "under Compact", syntax: toleration.Compact, text: "key:a|value:b", suggestion: "key=a,value=b"},
		{name: "under Keys", syntax: toleration.Keys, text: "a|b"},
	})
}

func TestInvalidEntries(t *testing.T) {
	checkRefusals(t, asList, []refusal{
		{name: "no key", text: "*=:NoSchedule", mentions: "missing key", suggestion: "*:NoSchedule"},
		{name: "a bad key", text: "a/b/c", mentions: `invalid key "a/b/c"`},
		{name: "a bad key beside a wildcard", text: "*,a/b/c", mentions: `invalid key "a/b/c"`},
		{name: "a key that starts with a hyphen", text: "-a", mentions: "invalid key"},
		{name: "a key of 64 letters", text: strings.Repeat("a", 64), mentions: "invalid key"},
		{name: "a bound that is no number", text: "a>x", mentions: `invalid value "x"`},
		{name: "a removal", text: "a=b-", mentions: "is a removal in kubectl"},
		{name: "a hyphen that ends only the key", text: "a-=b", mentions: "must consist of"},
		{name: "a sign after a comparison", text: "a>=5", mentions: `a second "="`},
		{name: "a third colon", text: "a:NoExecute:5:6", mentions: `unexpected ":6" after the seconds`},
		{name: "a second colon and nothing", text: "a:NoExecute:", mentions: "expected seconds"},
		{name: "a removal after a space", text: "gpu: NoSchedule-", mentions: "is a removal in kubectl"},
		{name: "an anchor with no key before it", text: "&a", mentions: "invalid key"},
		{name: "too long", text: "a:No" + strings.Repeat("_", 1<<20) + "Schedule", mentions: "1 MiB"},
	})

	checkRefusals(t, asTaints, []refusal{
		{name: "no effect", text: "gpu", mentions: "missing effect", suggestion: "gpu:NoSchedule"},
		{name: "no effect after a value", text: "a=b", mentions: "missing effect", suggestion: "a=b:NoSchedule"},
		{name: "no effect in a map", text: "{key: gpu}", mentions: "missing effect", suggestion: "gpu:NoSchedule"},
		{
			name:       "an effect as the value in a map",
			text:       "{key: a, value: NoExecute}",
			mentions:   "missing effect",
			suggestion: "a:NoExecute",
		},
		{name: "a repeat", text: "a=b:NoSchedule,a=c:NoSchedule", mentions: "repeated taint"},
		{name: "Gt", text: "a>5:NoSchedule", mentions: "not a comparison"},
		{name: "Lt", text: "a<5:NoSchedule", mentions: "not a comparison"},
		{name: "a field beside an item", text: "effect:NoSchedule,b", mentions: "neither clearly fields"},
		{
			name:       "a typo in eksctl's map",
			text:       `{os: "win:NoSchedul"}`,
			mentions:   "unknown effect",
			suggestion: "NoSchedule",
		},
		{name: "a map without effects", text: `{os: win}`, mentions: "this document is not a taint"},
		{name: "a map with a list", text: `{os: NoSchedule, more: []}`, mentions: "this document is not a taint"},
	})
}

func TestRefusalsOfNamedNotations(t *testing.T) {
	const helmShape = "expected path[0].field=value"

	checkRefusals(t, asList, []refusal{
		{"a bare word", toleration.Fields, "pool", "expected name=value", ""},
		{"an unknown field", toleration.Fields, "key=a,kye=b", `unknown field "kye"`, ""},
		{"the wildcard", toleration.Keys, "*", "is not a key", ""},
		{"a bad key", toleration.Keys, "a/b/c", "invalid key", ""},

		{"a second sign", toleration.Describe, "a=b=c", `a second "="`, ""},
		{"a bad effect", toleration.Describe, "a:Never", "unknown effect", ""},
		{"seconds twice", toleration.Describe, "a:NoExecute:5 for 6s", "given twice", ""},
		{"seconds without a unit", toleration.Describe, "a:NoExecute for 5", `unexpected "for 5"`, ""},
		{"a word for the seconds", toleration.Describe, "a:NoExecute for days", `unexpected "for days"`, ""},
		{"seconds after another word", toleration.Describe, "a:NoExecute after 5s", `unexpected "after 5s"`, ""},
		{"seconds alone", toleration.Describe, "for 5s", `invalid key "for 5s"`, ""},
		{"another mark", toleration.Describe, "a:NoSchedule op=Equal", `unexpected "op=Equal"`, ""},
		{"a mark glued to no effect", toleration.Describe, "a:Neverop=Exists", `unknown effect "Neverop=Exists"`, ""},
		{"a mark without its name", toleration.Describe, "a:NoExecute=Exists", "unknown effect", ""},
		{"entries before the header", toleration.Describe, "a\nTolerations: b", "must come before the entries", ""},

		{"no value", toleration.HelmSet, "t[0].key", helmShape, ""},
		{"no index", toleration.HelmSet, "0].key=a", helmShape, ""},
		{"no field", toleration.HelmSet, "t[0]=a", helmShape, ""},
		{"a word as the index", toleration.HelmSet, "t[x].key=a", helmShape, ""},
		{"a huge index", toleration.HelmSet, "t[99999999999999999999].key=a", "10,000", ""},
		{"two lists", toleration.HelmSet, "t[0].key=a,u[1].key=b", "is a second list", ""},
		{"a misspelt field", toleration.HelmSet, "t[0].kye=a", "unknown field", "key"},
		{"an invalid entry", toleration.HelmSet, "t[0].key=a/b/c", "invalid key", ""},
		{"a path with no sign is not Helm's", toleration.Auto, "t[0].key", "invalid key", ""},

		{"a plain string", toleration.YAML, "gpu", "but this is a string", ""},
		{"a blank item", toleration.YAML, `[" "]`, "but this is a string", ""},
		{"a number as an item", toleration.YAML, "[5]", "but this is a number", ""},
		{"a field's name over a map", toleration.YAML, "operator: {image: x}", `has no "tolerations" key`, ""},
		{
			"eksctl's map under the key",
			toleration.YAML,
			`tolerations: {os: "win:NoSchedule"}`,
			`unknown field "os"`,
			"",
		},
	})
}

// A suggestion must be one that the same notation reads.
func TestSuggestionsAreRespelt(t *testing.T) {
	const inJSON = `[{"key":"a","operator":"Equal","value":"b"}]`

	checkRefusals(t, asList, []refusal{
		{
			name:       "fields",
			syntax:     toleration.Fields,
			text:       "key=a,operator=Exists,value=b",
			suggestion: "key=a,operator=Equal,value=b",
		},
		{name: "YAML", syntax: toleration.YAML, text: "{key: a, operator: Exists, value: b}", suggestion: inJSON},
		{
			name:       "HCL",
			syntax:     toleration.HCL,
			text:       `{key = "a", operator = "Exists", value = "b"}`,
			suggestion: inJSON,
		},
		{
			name: "Go", syntax: toleration.Go, text: `{Key: "a", Operator: "Exists", Value: "b"}`,
			suggestion: `[]corev1.Toleration{{Key: "a", Operator: corev1.TolerationOpEqual, Value: "b"}}`,
		},
		{
			name:       "describe reads compact items",
			syntax:     toleration.Describe,
			text:       "a=b:NoSchedule for 5s",
			suggestion: "a=b:NoExecute:5",
		},
		{
			name:   "Helm would retype the value",
			syntax: toleration.HelmSet,
			text:   "t[0].key=a,t[0].operator=Exists,t[0].value=true",
		},
		{
			name:       "a key that the text spells otherwise",
			text:       `{"key":"\u0078", "operator":"Exists", "value":"b"}`,
			suggestion: "x=b",
		},
		{name: "a key that the text lacks", text: `{"key":"\u007a", "operator":"Exists", "value":"b"}`},
		{name: "a token beside such a key", text: `{"key":"\u007a", "effect":"NoSchedul"}`, suggestion: "NoSchedule"},
		{
			name:     "a token that would make a wildcard",
			text:     "operator=Exists,effect=NoSchedul",
			mentions: `the nearest is "NoSchedule"`,
		},
	})
}

func TestTaintsWhereTolerationsBelong(t *testing.T) {
	const (
		areTaints = "these are taints"
		printThem = `"tolerate parse --taints" prints`
		two       = "taints: [{key: a, effect: NoSchedule}, {key: b, value: c, effect: NoExecute}]"
	)
	prefix := strings.Repeat("a.", 120) + "io/"
	long := "taints: [" + prefix + "a:NoSchedule, " + prefix + "b:NoSchedule]"

	checkRefusals(t, asList, []refusal{
		{name: "a list", text: two, mentions: areTaints, suggestion: "a=:NoSchedule,b=c:NoExecute"},
		{name: "too long to suggest", text: long, mentions: printThem},
		{
			name:       "fields with a time",
			text:       "key=a,effect=NoExecute,timeAdded=2020-01-01T00:00:00Z",
			mentions:   areTaints,
			suggestion: "a=:NoExecute",
		},
		{
			name:       "as JSON",
			syntax:     toleration.JSON,
			text:       `{"taints":["a:NoSchedule"]}`,
			mentions:   areTaints,
			suggestion: `[{"key":"a","operator":"Equal","effect":"NoSchedule"}]`,
		},
		{
			name:       "as YAML",
			syntax:     toleration.YAML,
			text:       "taints: [a:NoSchedule]",
			mentions:   areTaints,
			suggestion: `[{"key":"a","operator":"Equal","effect":"NoSchedule"}]`,
		},
		{
			name:     "not in the notation that was named",
			syntax:   toleration.Fields,
			text:     "taints: [a:NoSchedule]",
			mentions: `unknown field "taints"`,
		},
		{name: "beside tolerations", text: "taints: [a:NoSchedule]\ntolerations: 5", mentions: "but this is a number"},
		{name: "an ambiguous item in a list", text: "- all:NoSchedule", mentions: "ambiguous"},
		{
			name:     "the scheduler's message",
			text:     "1 node(s) had untolerated taint {pool: batch}",
			mentions: "write pool=batch:NoSchedule or pool=batch:NoExecute",
		},
		{
			name:     "the scheduler's short message",
			text:     "1 node(s) had untolerated taint(s)",
			mentions: "does not say which taints",
		},
	})

	checkRefusals(t, asOne, []refusal{
		{
			name:       "one where one is wanted",
			text:       "taints: [a:NoSchedule]",
			mentions:   areTaints,
			suggestion: "a=:NoSchedule",
		},
		{name: "two where one is wanted", text: two, mentions: printThem},
		{name: "a second compact item", text: "a:NoSchedule,b:NoSchedule", mentions: "here is a second"},
	})

	_, err := toleration.ParseTaint(two)
	require.ErrorContains(t, err, "expected one taint")
}

func TestRefusedEdits(t *testing.T) {
	checkRefusals(t, asEdits, []refusal{
		{name: "not text", text: "a\xff", mentions: "not UTF-8"},
		{name: "a second sign", text: "a==b:NoSchedule", mentions: `a second "="`, suggestion: "a=b:NoSchedule"},
		{name: "a second sign in a removal", text: "a==b:NoSchedule-", suggestion: "a=b:NoSchedule-"},
		{name: "a word after the effect", text: "a:NoExecute:5 :x", mentions: `unexpected ":x"`},
		{name: "the wildcard as a removal", text: "*-", mentions: "invalid key"},
		{name: "a removal with a bad key", text: "a/b/c:NoSchedule-", mentions: "invalid key"},
		{name: "a removal with a bad value", text: "a=b!:NoExecute-", mentions: "invalid value"},
	})
}

func TestParseErrorMessage(t *testing.T) {
	tests := []struct {
		name              string
		err               toleration.ParseError
		position, message string
	}{
		{
			name:     "on the first line",
			err:      toleration.ParseError{Line: 1, Column: 3, Err: errors.New("bad")},
			position: "column 3: ",
			message:  "bad",
		},
		{
			name:     "on a later line, with a suggestion",
			err:      toleration.ParseError{Line: 2, Column: 3, Err: errors.New("bad"), Suggestion: "good"},
			position: "line 2, column 3: ",
			message:  `bad; did you mean "good"?`,
		},
		{
			name:     "with a line break in its cause",
			err:      toleration.ParseError{Line: 1, Column: 1, Err: errors.New("a\nb")},
			position: "column 1: ",
			message:  `a\nb`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			require.Equal(t, tt.message, tt.err.Message())
			require.Equal(t, tt.position+tt.message, tt.err.Error())
		})
	}
}
