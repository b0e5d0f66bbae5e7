package chart

import (
	"errors"
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// maxSpareRenders bounds the renders that are spent on finding which keys a chart refuses.
// One such key among a thousand takes twenty.
const maxSpareRenders = 40

// isolate finds the keys that are to blame for the error that try gave for all of them together,
// by trying ever smaller halves. If the renders run out, all that are still in doubt take the blame.
func (s *search) isolate(keys []*key, refusal error, try func([]*key) error, blame func(*key, error)) {
	if len(keys) == 1 {
		blame(keys[0], refusal)
		return
	}

	if s.spareRenders <= 0 {
		s.noteObstacle(anyField, fmt.Sprintf("some keys were not tried, since the chart refused them (%s), "+
			"and the limit of %d renders for finding the one at fault was reached", brief(refusal), maxSpareRenders))
		for _, k := range keys {
			k.ruledOut = "was among keys that the chart refused"
		}

		return
	}

	s.spareRenders -= 2
	middle := len(keys) / 2
	for _, half := range [][]*key{keys[:middle], keys[middle:]} {
		if err := try(half); err != nil {
			s.isolate(half, err, try, blame)
		}
	}
}

// addedWorkloadError says that some values make a workload which the user's do not. Nobody asked for that.
type addedWorkloadError struct {
	id manifest.ID
}

func (e addedWorkloadError) Error() string {
	return "would also add " + workload.TargetOf(e.id).String()
}

// renderPlan renders values that may be written.
func (s *search) renderPlan(values *tree.Node) (rendering, error) {
	r, err := s.renderPodSpecs(values, false)
	if err == nil && len(r.added) > 0 {
		return rendering{}, addedWorkloadError{id: r.added[0].object.ID}
	}

	return r, err
}

// ruleOutRefused rules out the keys that keep a plan from being rendered.
func (s *search) ruleOutRefused(p plan, refusal error) {
	try := func(keys []*key) error {
		_, err := s.renderPlan(s.valuesWith(p, keys))
		return err
	}
	blame := func(k *key, err error) {
		k.ruledOut = fmt.Sprintf("makes the chart fail (%s)", brief(err))
		if errors.As(err, new(addedWorkloadError)) {
			k.ruledOut = err.Error()
		}
	}

	s.isolate(p.keys, refusal, try, blame)

	// The chart may take each key alone, and refuse them together.
	if !slices.ContainsFunc(p.keys, func(k *key) bool { return k.ruledOut != "" }) {
		blame(p.keys[len(p.keys)-1], refusal)
	}
}
