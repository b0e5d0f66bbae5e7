package main

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// judge holds what was built against a placement.
type judge struct {
	*app
	want     patch.Placement
	selected *selection
	cluster  *fleet.Cluster // nil if no nodes were given
	verdict  verdict
}

func (j *judge) judge(built deploy.Result) verdict {
	j.verdict = verdict{Workloads: []judgedWorkload{}, Unverified: []unverified{}}

	for _, gap := range built.Gaps {
		j.leave(gap.Origin, nil, gapText(gap))
	}

	// A CRD, a Namespace or a RuntimeClass also counts for what was built before it.
	for _, output := range built.Outputs {
		for _, o := range output.Objects {
			j.learn(output, o)
		}
	}

	for i, output := range built.Outputs {
		j.progress.show("judged %d of %d builds", i, len(built.Outputs))
		for _, o := range output.Objects {
			if !o.IsRelease && o.Kind != "CustomResourceDefinition" {
				j.judgeObject(output, o)
			}
		}
	}

	j.askCluster()
	j.verdict.tidy()

	return j.verdict
}

// gapText gives a position in the source itself as editors take it.
func gapText(gap deploy.Gap) string {
	if parseErr, ok := gap.Err.(*toleration.ParseError); ok { //nolint:errorlint // a wrapped one is in another file
		return blame(gap.Source, parseErr).Error()
	}

	return gap.Err.Error()
}

// messageOf leaves out a position, since that is in an object which nobody has written.
func messageOf(err error) string {
	var parseErr *toleration.ParseError
	if errors.As(err, &parseErr) {
		return parseErr.Message()
	}

	return err.Error()
}

// leave lists something as unverified.
func (j *judge) leave(origin deploy.Origin, object *patch.Target, why string) {
	if object != nil && object.Kind == "" {
		object = nil
	}
	if object != nil {
		why = object.String() + ": " + why
	}

	entry := unverified{Source: displayName(origin.Source), Release: origin.Release, Object: object, Reason: why}
	j.verdict.Unverified = append(j.verdict.Unverified, entry)
}

func (j *judge) learn(output deploy.Output, o deploy.Object) {
	var err error
	switch {
	case o.Kind == "CustomResourceDefinition":
		err = j.selected.scope.Catalog.Learn(o.JSON)
	case j.cluster != nil && (o.Kind == "Namespace" || o.Kind == "RuntimeClass"):
		_, err = j.cluster.Read(output.Source, bytes.NewReader(o.JSON), fleet.OnlyWorkloads)
	}

	if err != nil {
		j.leave(output.Origin, &o.Target, messageOf(err))
	}
}

// judgeObject asks the library to add what a workload lacks. So it passes what "add" would leave
// alone, with the library's rules for which places a kind has, and which inherits from which.
func (j *judge) judgeObject(output deploy.Output, o deploy.Object) {
	scope := j.selected.scope
	check := placementCheck{want: j.want}
	if slices.ContainsFunc(scope.TolerateOnly, func(kind string) bool { return strings.EqualFold(kind, o.Kind) }) {
		check.want = patch.Placement{Tolerations: j.want.Tolerations}
	}

	_, report, err := scope.EditYAML(o.JSON, check.addLacking)
	j.selected.record(report)

	isHidden := strings.HasPrefix(o.Kind, "ENC[") || o.IsEncrypted && (report.Picked > 0 || err != nil)
	switch {
	case isHidden:
		j.leave(output.Origin, nil, "it has an object that is encrypted with SOPS; verify a decrypted copy")
		return
	case report.Picked == 0 && err != nil:
		j.leave(output.Origin, &o.Target, messageOf(err))
		return
	}

	isNamed := j.leavePassedOver(output, o, report.PassedOver)
	if report.Picked == 0 {
		if !isNamed {
			j.judgeOtherKind(output, o)
		}
		return
	}

	reasons := check.conflicts
	if len(report.Changed) > 0 || err != nil {
		reasons = slices.Concat(check.lacks, reasons)
	}
	if err != nil {
		reasons = append(reasons, messageOf(err))
	}
	if len(reasons) == 0 {
		reasons = j.refusals(o)
	}

	j.addWorkload(output, o, reasons)
	if len(reasons) == 0 {
		j.seekNode(output, o, check.want)
	}
}

// leavePassedOver lists what seems to make pods beyond the places that were judged, and reports whether there was any.
func (j *judge) leavePassedOver(output deploy.Output, o deploy.Object, findings []patch.Finding) bool {
	for _, f := range findings {
		if f.Code == finding.Finished || f.Code == finding.NotForPods {
			continue
		}

		advice := ""
		if f.Code == finding.UnknownKind {
			advice = j.adviceFor(output.Source, f)
		}
		if f.Code == finding.NoKind {
			f.Message = "it looks like a chart's values, and no release here uses it; " +
				"verify the chart with them, or --exclude it"
		}

		j.leave(output.Origin, &o.Target, f.Message+advice)
	}

	return len(findings) > 0
}

// refusals returns why the API server would refuse a workload's placement, or ignore a part of it.
func (j *judge) refusals(o deploy.Object) []string {
	report, err := j.selected.scope.Check(o.JSON, j.features)
	if err != nil {
		return []string{messageOf(err)}
	}

	var reasons []string
	for _, f := range slices.Concat(report.Findings, report.PassedOver) {
		if f.Severity == patch.SeverityError || f.Code == finding.Variable {
			reasons = append(reasons, strings.TrimPrefix(f.Field+": "+f.Message, ": "))
		}
	}

	return reasons
}

func (j *judge) addWorkload(output deploy.Output, o deploy.Object, reasons []string) {
	var distinct []string
	for _, why := range reasons {
		if !slices.Contains(distinct, why) {
			distinct = append(distinct, why)
		}
	}

	why := strings.Join(distinct, "; ")
	if why != "" && output.Condition != "" {
		why += " (" + output.Condition + ")"
	}

	j.verdict.Workloads = append(j.verdict.Workloads, judgedWorkload{
		Workload: patch.Target{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name},
		Source:   displayName(output.Source),
		Release:  output.Release,
		Placed:   why == "",
		Reason:   why,
	})
}
