package chart

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// view is what one render shows at one place of a workload.
type view struct {
	manifest.Object
	place     string
	placement codec.Placement
	spec      *tree.Node // with the other fields, which a new value may hide too
}

// pod is a place in the chart's workloads, as it is with the user's values.
type pod struct {
	view
	picked bool
	want   codec.Placement
}

func (p *pod) needs(f site.Field) bool { return !alike(f, p.placement, p.want) }

// isDone reports whether a view, which is nil if the workload is gone, has the wanted field.
func (p *pod) isDone(f site.Field, v *view) bool {
	return v != nil && alike(f, v.placement, p.want) && p.keepsPodAffinities(v)
}

// isHarmed reports whether a field is neither what it was nor what it should be.
func (p *pod) isHarmed(f site.Field, v *view) bool {
	if v == nil || f == site.NodeAffinity && !p.keepsPodAffinities(v) {
		return true
	}
	return !alike(f, v.placement, p.want) && !alike(f, v.placement, p.placement)
}

func (p *pod) keepsPodAffinities(v *view) bool {
	return !slices.ContainsFunc(codec.PodAffinities(), func(name string) bool {
		was := p.spec.At("affinity", name)
		now := v.spec.At("affinity", name)
		return (!was.IsEmpty() || !now.IsEmpty()) && !tree.Equal(was, now)
	})
}

// losesOtherField reports whether a field that is no part of the placement is gone, as
// when a template spreads its pods only if they have no affinity.
func (p *pod) losesOtherField(v *view) bool {
	for key, value := range p.spec.Pairs() {
		if f, _, _ := site.FieldNamed(key.Text); f == "" && v != nil && !value.IsEmpty() && v.spec.At(key.Text).IsEmpty() {
			return true
		}
	}
	return false
}

// alike allows for a template that puts a list together in an order of its own.
func alike(f site.Field, a, b codec.Placement) bool {
	switch f {
	case site.Tolerations:
		return len(a.Tolerations.Without(b.Tolerations))+len(b.Tolerations.Without(a.Tolerations)) == 0 && a.Tolerations.Equivalent(b.Tolerations)
	case site.NodeAffinity:
		return nodeselector.Equal(term.Required(a.NodeAffinity), term.Required(b.NodeAffinity)) &&
			equality.Semantic.DeepEqual(term.Preferred(a.NodeAffinity), term.Preferred(b.NodeAffinity))
	}
	return a.Same(f, b)
}

func (l *Lab) viewsOf(o manifest.Object) (views []view, _ error) {
	kind, _ := l.Pass.Catalog.Lookup(o.APIVersion, o.Kind)
	w, fault := workload.Read(o, kind, kind.Sites)
	if fault != nil {
		return nil, fmt.Errorf("the rendered %s: %w", workload.TargetOf(o.ID), fault.Err)
	}
	for _, r := range w.Readings {
		views = append(views, view{o, r.Key(), r.InForce(), r.Node})
	}
	return views, nil
}

// readPods renders the chart as the user has it, and works out what each place should have.
func (l *Lab) readPods() error {
	objects, err := l.render(l.Values, true)
	if err != nil {
		return err
	}
	for _, o := range objects {
		l.Pass.Catalog.Learn(o)
	}
	for _, o := range objects {
		if err := l.addPods(o); err != nil {
			return err
		}
	}
	return nil
}

func (l *Lab) addPods(o manifest.Object) error {
	before, err := l.viewsOf(o)
	if err != nil {
		return err
	}
	var rev workload.Revision
	w, fault := l.Pass.Pick(o)
	if fault == nil {
		rev, fault = l.Pass.Revise(w, l.Change)
	}
	if fault != nil {
		return fmt.Errorf("the rendered %s: %w", workload.TargetOf(o.ID), fault.Err)
	}
	o.Root = rev.Next
	after, err := l.viewsOf(o)
	for i, v := range matchViews(before, after) {
		l.pods = append(l.pods, &pod{view: before[i], picked: len(w.Readings) > 0, want: cmp.Or(v, &view{}).placement})
	}
	return err
}

// look returns what each pod has with some other values, and the objects that are no workloads.
func (l *Lab) look(values *tree.Node) (_ []*view, rest []manifest.Object, _ error) {
	objects, err := l.render(values, false)
	if err != nil {
		return nil, nil, err
	}
	var before, after []view
	for _, p := range l.pods {
		before = append(before, p.view)
	}
	for _, o := range objects {
		// A key that breaks a workload makes it look gone, and so is not used.
		views, _ := l.viewsOf(o)
		after = append(after, views...)
		if len(views) == 0 {
			rest = append(rest, o)
		}
	}
	return matchViews(before, after), rest, nil
}

// matchViews returns the new view for each old one, or nil. Hooks often have a
// random name, so those that are left over pair up by their order.
func matchViews(old, next []view) []*view {
	matched := make([]*view, len(old))
	taken := map[*view]bool{}
	for _, identity := range []func(*view) string{
		func(v *view) string { return fmt.Sprint(v.ID, v.place) },
		func(v *view) string { return v.Kind + " " + v.place },
	} {
		free := map[string][]*view{}
		for i := range next {
			if v := &next[i]; !taken[v] {
				free[identity(v)] = append(free[identity(v)], v)
			}
		}
		for i := range old {
			if id := identity(&old[i]); matched[i] == nil && len(free[id]) > 0 {
				matched[i] = free[id][0]
				taken[matched[i]] = true
				free[id] = free[id][1:]
			}
		}
	}
	return matched
}
