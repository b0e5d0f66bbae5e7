package chart

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// Request is a chart, one user's values for it, and a change to its workloads.
type Request struct {
	Defaults *tree.Node // the chart's own values, or nil
	Values   *tree.Node // the user's values, or nil

	// Subcharts are the paths to the values of each subchart, at any depth.
	Subcharts [][]string
	// Text is what Values were read from.
	Text string

	// Render returns the chart's manifests for some values, which may be nil.
	Render  func(values *tree.Node, r Release) ([]byte, error)
	Release Release
	// APIVersions are those that the chart asks about, and that the cluster may or may not have.
	APIVersions []string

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

	merged   *tree.Node        // the user's values on top of the defaults
	specs    []*podSpec        // of all the chart's workloads, in the order of the first render
	others   []manifest.Object // the rest of that render
	keys     []*key
	markers  int       // how many have been given out
	variants []variant // that make workloads which an install does not

	probesSkipSchema bool // the chart's schema refuses the markers
	spareRenders     int  // how many are left for finding the keys that the chart refuses

	// interruption is an error that says nothing about the values, and so ends the search.
	interruption error

	unseen    []string // says of each variant that the chart refuses to render
	obstacles []obstacle
}

// maxPlans bounds the renders. A chart needs a second plan only if its keys
// merge or fall back in a way that the probes did not show.
const maxPlans = 3

// Place returns the values that give the change to as many of the picked workloads as
// can get all of it without harm. The others get none of it. They are named, and are no error.
func Place(r Request) (Result, error) {
	s := &search{Request: r, spareRenders: maxSpareRenders}
	if err := s.readPodSpecs(); err != nil {
		return Result{}, err
	}

	s.findKeys()
	s.probeAll()
	s.probeGuesses(slices.Concat(s.guessOwnKeys(), s.guessPassedThrough()))

	// Each round withholds the change from one workload at least, so the rounds end.
	best := s.bestPlan()
	for s.withholdFromHalfPlaced(best) {
		best = s.bestPlan()
	}

	best = s.tidy(best)
	if s.interruption != nil {
		return Result{}, s.interruption
	}

	return s.resultOf(best), nil
}

// bestPlan tries plans until one cannot be improved. It returns the last that did no
// harm, or else a plan that writes nothing.
func (s *search) bestPlan() plan {
	best := plan{values: s.Values}

	for range maxPlans {
		p := s.makePlan()
		if len(p.keys) == 0 {
			return p
		}

		var err error
		p.outcome, err = s.renderPlan(p.values)
		if err != nil {
			s.ruleOutRefused(p, err)
			continue
		}

		flaws := s.flawsOf(p)
		if isHarmless(flaws) {
			best = p
		} else {
			s.noteUnreadable("with the new values", p.outcome)
		}

		if len(flaws) == 0 || !s.learnFrom(p, flaws) {
			s.noteUnexplainedHarm(flaws)
			return best
		}
	}

	s.noteObstacle(anyField, fmt.Sprintf("the search gave up after %d sets of keys, which is the limit", maxPlans))

	return best
}
