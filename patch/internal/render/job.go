package render

import (
	"errors"
	"maps"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// Job is what is to be written for one target.
type Job struct {
	workload.Target
	Catalog   *site.Catalog
	Placement codec.Placement
	// Values has the fields to write. For one that is to be cleared it has an
	// empty list or map.
	Values map[site.Field]*tree.Node

	before codec.Placement // of the current object, if it was seen
}

var errKindsAlike = errors.New("this output is the same for every kind, so it cannot give some only the tolerations; " +
	"make one output for those kinds, and one for the rest")

// BlindJobs returns a job for each target, or an error if p is empty or invalid.
// Without targets there is one job, since some formats need none.
func BlindJobs(s workload.Scope, p codec.Placement) ([]Job, error) {
	if p.IsEmpty() {
		return nil, errors.New("the placement is empty; give tolerations, a node selector or node affinity")
	}

	targets := s.Targets
	if len(targets) == 0 {
		targets = []workload.Target{{}}
	}

	var jobs []Job
	for _, t := range targets {
		if t.Kind != "" && s.Excludes(t.Kind) {
			continue
		}

		part := p
		switch {
		case s.OnlyTolerates(t.Kind):
			part = codec.Placement{Tolerations: p.Tolerations}
		case t.Kind == "" && len(s.TolerateOnly) > 0:
			return nil, errKindsAlike
		}

		if !part.IsEmpty() {
			jobs = append(jobs, Job{Target: t, Catalog: s.Catalog, Placement: part, Values: valuesOf(part)})
		}
	}
	if len(jobs) == 0 {
		return nil, errors.New("every kind that is picked is also excluded")
	}
	return jobs, p.FirstError()
}

// checkKindsAlike is for a format that does not name the kind. It refuses two jobs that would
// write different fields to one place, as they do if only one of their kinds gets the whole placement.
func checkKindsAlike(jobs []Job, placeOf func(Job) string) error {
	first := map[string]Job{}
	for _, j := range jobs {
		other, isTaken := first[placeOf(j)]
		if !isTaken {
			first[placeOf(j)] = j
		} else if len(other.Values) != len(j.Values) {
			return errKindsAlike
		}
	}

	return nil
}

// valuesOf returns the fields of p that say anything, as trees.
func valuesOf(p codec.Placement) map[site.Field]*tree.Node {
	values := map[site.Field]*tree.Node{}
	for _, f := range codec.Fields() {
		if p.Has(f) {
			values[f] = p.Encode(f)
		}
	}
	return values
}

// valuesWithNulls returns the job's values for a tool that merges maps, as Helm
// and kustomize do. There a key that is left out stays, so each key that the
// current object is to lose gets a null.
func (j Job) valuesWithNulls() map[site.Field]*tree.Node {
	values := maps.Clone(j.Values)
	for _, f := range []site.Field{site.NodeSelector, site.NodeAffinity} {
		if values[f] == nil {
			continue
		}

		draft := tree.Draft{Root: values[f]}
		for key := range j.before.Encode(f).Pairs() {
			if values[f].At(key.Text) == nil {
				draft.Set([]string{key.Text}, tree.NewNull())
			}
		}
		values[f] = draft.Root
	}
	return values
}

// settle returns the job's values with the place where they go.
func (j Job) settle() (Entry, error) {
	d, err := destinationOf(j.Target, j.Catalog)
	if err != nil {
		return Entry{}, err
	}

	settings, err := d.settings(j.Values)
	return Entry{Destination: d, Settings: settings}, err
}
