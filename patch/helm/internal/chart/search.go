// Package chart finds the keys of a chart's values that place its workloads,
// by rendering it. The comment of patch/helm has the steps, and each has a file:
// pods.go reads a render, keys.go finds candidates, probe.go sees what each
// reaches, plan.go chooses among them, and review.go checks the result.
package chart

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// Lab is one chart with one user's values.
type Lab struct {
	Defaults, Values *tree.Node
	Render           func(values []byte, upgrade bool) ([]byte, error)
	Pass             *workload.Pass // picks the workloads; its catalog learns the chart's own CRDs
	Change           workload.Change
	// Guesses are texts that the renders have, but the real release may not, such as a default name.
	Guesses []string

	upgradeDiffers bool // some workloads are made only in an upgrade
	pods           []*pod
	keys           []*key
}

// Result is what came of a run.
type Result struct {
	Values               *tree.Node // the Lab's own if nothing is written
	Keys                 []Written
	Picked, Placed       int
	Changed              []manifest.ID
	Findings, PassedOver []workload.Finding
}

// Written is a key, with the workloads that it places.
type Written struct {
	Path      []string
	Workloads []manifest.ID
}

// mostPlans bounds the renders. A chart needs a second plan only if its keys
// merge or fall back in a way that the probes did not show.
const mostPlans = 3

// Run returns the values that give the workloads as much of the change as they can get without harm.
func (l *Lab) Run() (Result, error) {
	if err := l.readPods(); err != nil {
		return Result{}, err
	}
	l.findKeys()
	if err := l.probeAll(); err != nil {
		return Result{}, err
	}
	best := plan{values: l.Values}
	for range mostPlans {
		p := l.choose()
		if len(p.keys) == 0 {
			return l.result(p), nil
		}
		var err error
		p.views, _, err = l.look(p.values)
		if err != nil {
			return Result{}, fmt.Errorf("with the new values: %w", err)
		}
		harmless, canImprove := l.review(p)
		if harmless {
			best = p
		}
		if !canImprove {
			break
		}
	}
	return l.result(best), nil
}

func (l *Lab) result(p plan) Result {
	r := Result{Values: p.values}
	for _, k := range p.keys {
		r.Keys = append(r.Keys, Written{k.steps, l.placedBy(k, p)})
	}
	for first := 0; first < len(l.pods); {
		end := first + 1
		for end < len(l.pods) && l.pods[end].Root == l.pods[first].Root {
			end++
		}
		l.account(&r, p, first, end)
		first = end
	}
	report := l.Pass.Report()
	for _, f := range report.Findings {
		if slices.ContainsFunc(r.Changed, func(id manifest.ID) bool { return workload.TargetOf(id).String() == f.Target.String() }) {
			r.Findings = append(r.Findings, workload.Finding{Fault: f.Fault, Target: f.Target})
		}
	}
	for _, f := range report.PassedOver {
		r.PassedOver = append(r.PassedOver, workload.Finding{Fault: f.Fault, Target: f.Target})
	}
	return r
}

// account adds one workload to a result, given the range of its pods.
func (l *Lab) account(r *Result, p plan, first, end int) {
	var picked, changed bool
	var lacks []string
	for i := first; i < end; i++ {
		pod := l.pods[i]
		picked = picked || pod.picked
		for _, f := range codec.Fields() {
			switch {
			case !pod.needs(f):
			case p.views != nil && pod.isDone(f, p.views[i]):
				changed = true
			default:
				lacks = append(lacks, l.whyNot(pod, f))
			}
		}
	}
	id := l.pods[first].ID
	if picked {
		r.Picked++
	}
	if picked && len(lacks) == 0 {
		r.Placed++
	}
	if changed {
		r.Changed = append(r.Changed, id)
	}
	if len(lacks) > 0 {
		why := manifest.Fault{Code: finding.NoKey, Warning: true, Message: "is not placed: " + strings.Join(slices.Compact(lacks), "; ") + "; a post-renderer can place it"}
		r.PassedOver = append(r.PassedOver, workload.Finding{Fault: why, Target: workload.TargetOf(id)})
	}
}

func (l *Lab) whyNot(p *pod, f site.Field) string {
	for _, k := range l.keys {
		if k.reaches(p) && k.field == f {
			return site.Dotted(k.steps) + " " + cmp.Or(k.unfit, fallsShort(f))
		}
	}
	return "no key of the values reaches its " + string(f)
}
