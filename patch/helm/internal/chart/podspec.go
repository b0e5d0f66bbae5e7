package chart

import (
	"errors"
	"fmt"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// renderedSpec is a pod spec as one render shows it. In a custom resource, it is
// whichever map holds the fields of a placement.
type renderedSpec struct {
	object    manifest.Object
	place     string // tells the pod specs of one object apart
	placement codec.Placement
	site      site.Place
	fields    *tree.Node // all of them, since new values may take others away too
}

// podSpec is a pod spec of the chart's workloads, as it is with the user's values.
type podSpec struct {
	renderedSpec

	picked bool            // its workload is to get the change
	want   codec.Placement // what it should have, which is what it has if it is not picked
	change workload.Change

	// lacks has the fields that no plan could give it, if its workload gets none of the change for that reason.
	lacks []site.Field
	// whyWithheld says why that is so. It is the same for all the pod specs of a workload.
	whyWithheld []string
	// unfit is set if the reason is that its kind has no field for a part of the change.
	unfit bool
	// partial is set if the change itself was made only in part, which the pass has named.
	partial bool
}

// rendering is what the chart makes of other values than the user's.
type rendering struct {
	// specs has what became of each pod spec. One that is gone has no entry.
	specs map[*podSpec]*renderedSpec
	// added are the pod specs that the user's values do not make.
	added []*renderedSpec
	// others are the objects in which no pod spec was read.
	others []manifest.Object
	// unreadable has an error for each workload among those.
	unreadable []error
}

// readPodSpecs renders the chart with the user's values, and works out what each pod spec should have.
func (s *search) readPodSpecs() error {
	objects, err := s.renderAsGiven()
	if err != nil {
		return err
	}

	for _, o := range objects {
		if err := s.addPodSpecs(o); err != nil {
			return err
		}
	}

	return nil
}

// addPodSpecs adds the pod specs of one object, if it has any.
func (s *search) addPodSpecs(o manifest.Object) error {
	before, err := s.specsIn(o)
	if err != nil {
		return err
	}

	if len(before) == 0 {
		s.others = append(s.others, o)
	}

	picked, fault := s.Pass.Pick(o)
	if fault != nil {
		return errorInObject(o, fault)
	}

	revision, fault := s.Pass.Revise(picked, s.Change)
	if fault != nil && errors.Is(fault.Err, errors.ErrUnsupported) {
		s.addUnfit(before, fault.Err)
		return nil
	}
	if fault != nil {
		return errorInObject(o, fault)
	}

	o.Root = revision.Next
	after, err := s.specsIn(o)
	if err != nil {
		return err
	}

	var specs []*podSpec
	for _, rendered := range before {
		specs = append(specs, &podSpec{
			renderedSpec: *rendered,
			picked:       len(picked.Readings) > 0,
			change:       s.Change,
			partial:      len(revision.Withheld) > 0,
		})
	}
	for spec, revised := range pairUp(specs, after) {
		spec.want = revised.placement
	}
	s.specs = append(s.specs, specs...)

	return nil
}

// specsIn returns the pod specs of an object, whether or not it is picked.
func (s *search) specsIn(o manifest.Object) ([]*renderedSpec, error) {
	// An unknown kind has no sites. If it is in scope and looks like a workload, Pass.Pick names it.
	kind, _ := s.Pass.Catalog.Lookup(o.APIVersion, o.Kind)

	// A fault that leaves a field readable, such as a misspelt name, is for Check to report.
	w, fault := workload.Read(o, kind, kind.Sites)
	if fault != nil {
		return nil, errorInObject(o, fault)
	}

	var specs []*renderedSpec
	for _, r := range w.Readings {
		specs = append(specs, &renderedSpec{
			object:    o,
			place:     r.Key(),
			placement: r.InForce(),
			site:      r.Place,
			fields:    r.Node,
		})
	}

	return specs, nil
}

func errorInObject(o manifest.Object, fault *source.Error) error {
	return fmt.Errorf("the rendered %s: %w", workload.TargetOf(o.ID), fault.Err)
}

// renderPodSpecs renders the chart with other values than the user's.
func (s *search) renderPodSpecs(values *tree.Node, skipSchema bool) (rendering, error) {
	objects, err := s.render(values, skipSchema)
	if err != nil {
		return rendering{}, err
	}

	var r rendering
	var all []*renderedSpec
	for _, o := range objects {
		specs, err := s.specsIn(o)
		if err != nil {
			// A key that breaks a workload makes it look gone, and so is not used.
			r.unreadable = append(r.unreadable, err)
		}
		if len(specs) == 0 {
			r.others = append(r.others, o)
		}
		all = append(all, specs...)
	}
	r.specs = pairUp(s.specs, all)

	paired := map[*renderedSpec]bool{}
	for _, now := range r.specs {
		paired[now] = true
	}
	r.added = filter(all, func(now *renderedSpec) bool { return !paired[now] })

	return r, nil
}

// noteUnreadable records the workloads that some values break. cause says which values those are.
func (s *search) noteUnreadable(cause string, r rendering) {
	for _, err := range r.unreadable {
		s.noteObstacle(anyField, fmt.Sprintf("%s, a workload cannot be read (%s)", cause, brief(err)))
	}
}

// specIdentity is what a pod spec is known by in another render.
type specIdentity struct {
	object manifest.ID
	place  string
}

func byName(spec *renderedSpec) specIdentity {
	return specIdentity{object: spec.object.ID, place: spec.place}
}

func byKind(spec *renderedSpec) specIdentity {
	return specIdentity{object: manifest.ID{Kind: spec.object.Kind}, place: spec.place}
}

// pairUp finds each pod spec in another render. Hooks often have a random name, so
// those that no name matches pair up by their kind and their order.
func pairUp(specs []*podSpec, rendered []*renderedSpec) map[*podSpec]*renderedSpec {
	pairs := map[*podSpec]*renderedSpec{}
	taken := map[*renderedSpec]bool{}

	for _, identify := range []func(*renderedSpec) specIdentity{byName, byKind} {
		free := map[specIdentity][]*renderedSpec{}
		for _, r := range rendered {
			if !taken[r] {
				id := identify(r)
				free[id] = append(free[id], r)
			}
		}

		for _, spec := range specs {
			id := identify(&spec.renderedSpec)
			if pairs[spec] != nil || len(free[id]) == 0 {
				continue
			}

			match := free[id][0]
			free[id] = free[id][1:]
			pairs[spec] = match
			taken[match] = true
		}
	}

	return pairs
}
