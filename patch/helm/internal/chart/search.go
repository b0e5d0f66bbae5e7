package chart

import (
	"fmt"

	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// Request is a chart, one user's values for it, and a change to its workloads.
type Request struct {
	Defaults *tree.Node // the chart's own values, or nil
	Values   *tree.Node // the user's values, or nil

	// Render returns the chart's manifests for the text of a values file.
	Render func(values []byte, upgrade bool) ([]byte, error)

	// Pass picks the workloads. Its catalog learns the CRDs that the chart renders.
	Pass   *workload.Pass
	Change workload.Change

	// Placeholders are texts that the renders have but the real release may not,
	// such as Helm's default name for a release. They are never copied into the values.
	Placeholders []string
}

// search is what has been learned about the chart of a request.
type search struct {
	Request

	specs          []*podSpec // of all the chart's workloads, in the order of the first render
	keys           []*key
	upgradeDiffers bool // some workloads are made only in an upgrade

	upgradeRefusal error // why the chart does not render as an upgrade with the user's values
	obstacles      []obstacle
}

// maxPlans bounds the renders. A chart needs a second plan only if its keys
// merge or fall back in a way that the probes did not show.
const maxPlans = 3

// Place returns the values that give the picked workloads as much of the change as
// they can get without harm. A workload that gets less is named, and is no error.
func Place(r Request) (Result, error) {
	s := &search{Request: r}
	if err := s.readPodSpecs(); err != nil {
		return Result{}, err
	}

	s.findKeys()
	if err := s.probeAll(); err != nil {
		return Result{}, err
	}

	best, err := s.bestPlan()
	if err != nil {
		return Result{}, err
	}

	return s.resultOf(best), nil
}

// bestPlan tries plans until one cannot be improved. It returns the last that did no
// harm, or else a plan that writes nothing.
func (s *search) bestPlan() (plan, error) {
	best := plan{values: s.Values}

	for range maxPlans {
		p := s.makePlan()
		if len(p.keys) == 0 {
			return p, nil
		}

		var err error
		p.outcome, err = s.renderPodSpecs(p.values)
		if err != nil {
			return plan{}, fmt.Errorf("with the new values: %w", err)
		}

		flaws := s.flawsOf(p)
		if isHarmless(flaws) {
			best = p
		} else {
			s.noteUnreadable("with the new values", p.outcome)
		}

		if len(flaws) == 0 || !s.learnFrom(p, flaws) {
			s.noteUnexplainedHarm(flaws)
			return best, nil
		}
	}

	s.noteObstacle(anyField, fmt.Sprintf("the search gave up after %d sets of keys, which is the limit", maxPlans))

	return best, nil
}
