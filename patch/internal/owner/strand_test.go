package owner_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/patch/internal/owner"
)

func TestStrandingIsRefused(t *testing.T) {
	noDisk := required("!disk")

	for name, c := range map[string]struct {
		before []step
		want   string
	}{
		"a label against the user's affinity":     {[]step{user(noDisk)}, ssd},
		"an affinity against the user's label":    {[]step{user(ssd)}, noDisk},
		"an affinity against the user's affinity": {[]step{user(required("disk"))}, noDisk},
		"a want that contradicts itself":          {nil, ssd + ", " + noDisk},
		"only together with another owner": {
			[]step{user(required("!disk", "!g")), {"b", ssd, ssd + ", " + required("!disk", "!g")}}, required("g"),
		},
		"an old want on the user's new placement": {[]step{{"a", ssd, ssd}, user(noDisk)}, ssd},
		"a new want where the old one has no node": {
			[]step{{"a", ssd, ssd}, user(ssd + ", " + noDisk)}, nvme,
		},
		"a new want where only the old one had a node": {
			[]step{{"a", ssd, ssd}, user(hdd + ", " + requiresSSD), {"a", ssd, ssd + ", " + requiresSSD}}, nvme,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := pod(t, "")
			s.play(t, c.before)

			err := s.own(t, "a", c.want)
			require.ErrorIs(t, err, nodeselector.ErrConflict)
			require.ErrorContains(t, err, "that the pods have")
			require.NoError(t, s.own(t, "a", ""), "a release")
		})
	}
}

const requiresSSD = "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: " +
	"{nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]}}}"

func TestWhatIsNoStranding(t *testing.T) {
	stuck := ssd + ", " + required("!disk")
	hopeless := hdd + ", " + requiresSSD

	for name, steps := range map[string][]step{
		"one of the user's terms is left": {user(required("!disk", "u")), {"a", ssd, ssd + ", " + required("!disk", "u")}},
		"the user's label is overridden":  {user(hdd), {"a", ssd + ", " + requiresSSD, ssd + ", " + requiresSSD}},
		"the want is unchanged":           {{"a", ssd, ssd}, user(stuck), {"a", ssd, stuck}, {"a", "", required("!disk")}},
		"only the tolerations change": {
			{"a", ssd, ssd}, user(stuck), {"a", ssd + ", " + tolerating("k"), stuck + ", " + tolerating("k")},
		},
		"a release gives back what has no node": {user(hopeless), {"a", ssd, ssd + ", " + requiresSSD}, {"a", "", hopeless}},
	} {
		t.Run(name, func(t *testing.T) { pod(t, "").play(t, steps) })
	}
}

func TestStrandingByInheritance(t *testing.T) {
	outer, inner := siteAt("spec"), siteAt("spec", "inner")
	inner.Outer = []site.Path{outer.Path}
	kind := site.Kind{Sites: []site.Site{outer, inner}}

	for name, c := range map[string]struct {
		spec   string
		picked site.Site
	}{
		"the picked place inherits the affinity":   {required("!disk") + ", inner: {n: 1}", inner},
		"a place that is not picked gets the want": {"inner: {" + required("!disk") + "}", outer},
	} {
		t.Run(name, func(t *testing.T) {
			sites := []site.Site{c.picked}
			w, fault := workload.Read(manifest.ObjectOf(pod(t, c.spec).root), kind, sites)
			require.Nil(t, fault)

			_, err := owner.Request{Owner: "a", Want: placement(t, ssd), Sites: sites}.Revise(w)
			require.ErrorIs(t, err, nodeselector.ErrConflict)
			require.ErrorContains(t, err, "spec.inner")
		})
	}
}
