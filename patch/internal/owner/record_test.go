package owner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/patch/internal/owner"
)

// Clusters hold these bytes, so they must not change.
func TestTheFormatOfARecord(t *testing.T) {
	inner := siteAt("spec", "inner")
	inner.Outer = []site.Path{site.ParsePath([]string{"spec"})}

	for _, c := range []struct {
		name, spec, want string
		at               site.Site
		record           string
	}{
		{
			"tolerations and labels", hdd + ", tolerations: []", ssd + ", " + tolerating("k:5"), siteAt("spec"),
			`"path":["spec"],` +
				`"tolerations":[{"want":{"key":"k","operator":"Exists","effect":"NoExecute","tolerationSeconds":5}}],` +
				`"nodeSelector":[{"want":{"key":"disk","value":"ssd"},"had":{"key":"disk","value":"hdd"}}],` +
				`"was":{"empty":{"tolerations":"[]"}}`,
		},
		{
			"a preference", "", preferred(2), siteAt("spec"),
			`"path":["spec"],"preferred":[{"want":{"weight":2,"preference":{"matchExpressions":[{"key":"p","operator":"Exists"}]}}}]`,
		},
		{
			"an inherited affinity", required("u"), required("g"), inner,
			`"path":["spec","inner"],"required":{"want":` + selector("g") + `,"had":` + selector("u") + `},` +
				`"was":{"created":1,"inherited":["nodeAffinity"]}`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := pod(t, c.spec)
			s.sites = []site.Site{c.at}
			require.NoError(t, s.own(t, "a", c.want))
			require.Equal(t, `{"version":1,"sites":[{`+c.record+`}]}`, s.record())
		})
	}
}

func TestOtherSpacingIsNoChange(t *testing.T) {
	const spaced = `{"version": 1, "sites": [{"path": ["spec"], "nodeSelector": [{"want": {"key": "disk", "value": "ssd"}}]}]}`

	s := pod(t, ssd)
	s.annotate("a/owned-placement", spaced)
	s.annotate("unrelated", "text")
	require.NoError(t, s.own(t, "a", ssd))
	require.Equal(t, spaced, s.record())
}

func TestADamagedRecordIsAnErrorForEveryOwner(t *testing.T) {
	const (
		claim     = `"nodeSelector":[{"want":{"key":"a"}}]`
		good      = `{"path":["spec"],` + claim + "}"
		malformed = "empty, repeated or malformed"
	)
	sites := func(text string) string { return `{"version":1,"sites":[` + text + "]}" }
	oneSite := func(fields string) string { return sites(`{"path":["spec"],` + fields + "}") }
	preference := func(key string) string {
		return `{"weight":1,"preference":{"matchExpressions":[{"key":"` + key + `","operator":"Exists"}]}}`
	}

	for _, c := range []struct{ name, record, want string }{
		{"no JSON", "{", "unexpected end"},
		{"no version", "{}", "no version"},
		{"a newer version", `{"version":2,"new":1}`, "version 2, from a newer version"},
		{"an unknown field", `{"version":1,"new":1}`, "unknown field"},
		{"no sites", sites(""), "does not hold what its name says"},
		{"taints too", `{"version":1,"sites":[` + good + `],"taints":[{}]}`, "does not hold what its name says"},
		{"a null site", sites("null"), malformed},
		{"an empty site", sites("{}"), malformed},
		{"a repeated site", sites(good + "," + good), malformed},
		{"an affinity without a want", oneSite(`"required":{}`), malformed},
		{"too many steps created", oneSite(claim + `,"was":{"created":2}`), malformed},
		{"fewer than no steps created", oneSite(claim + `,"was":{"created":-1}`), malformed},
		{"an empty field that is not", oneSite(claim + `,"was":{"empty":{"tolerations":"1"}}`), malformed},
		{"an invalid want", oneSite(`"nodeSelector":[{"want":{"key":"a b"}}]`), "Invalid value"},
		{
			"another label in had", oneSite(`"nodeSelector":[{"want":{"key":"a","value":"1"},"had":{"key":"b","value":"2"}}]`),
			"the node selector a=1 cannot have replaced the node selector b=2",
		},
		{"another toleration in had", oneSite(`"tolerations":[{"want":{"key":"a"},"had":{"key":"b"}}]`), "cannot have replaced the toleration"},
		{
			"another preference in had", oneSite(`"preferred":[{"want":` + preference("a") + `,"had":` + preference("b") + "}]"),
			"the weight 1 for a cannot have replaced the weight 1 for b",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := pod(t, "")
			s.annotate("a/owned-placement", c.record)

			for _, name := range []string{"a", "b"} {
				err := s.own(t, name, "")
				require.ErrorContains(t, err, c.want)
				require.ErrorContains(t, err, `"kubectl annotate KIND NAME a/owned-placement-"`)
			}
		})
	}
}

func TestARecordMustFitTheAnnotations(t *testing.T) {
	s := pod(t, "")
	s.annotate("long", strings.Repeat("x", 256<<10))

	require.ErrorContains(t, s.own(t, "a", ssd), "does not fit the object")
	require.NoError(t, s.own(t, "a", ""), "nothing is written")
}

func TestCheckName(t *testing.T) {
	require.NoError(t, owner.CheckName("gpu.example.com"))
	require.ErrorContains(t, owner.CheckName("GPU/owner"), "not a DNS name")
}
