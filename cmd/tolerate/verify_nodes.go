package main

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"tolerate.example/tolerate/cmd/tolerate/internal/deploy"
	"tolerate.example/tolerate/match/fleet"
	"tolerate.example/tolerate/patch"
)

// seekNode gives the cluster the workload that was added last, under its index.
func (j *judge) seekNode(output deploy.Output, o deploy.Object, want patch.Placement) {
	if j.cluster == nil {
		needsLabels := len(want.NodeSelector) > 0 || want.NodeAffinity != nil
		if node := boundNode(o); node != "" && needsLabels {
			j.leave(output.Origin, &o.Target, "nodeName binds it to "+node+", which may lack the labels; give --nodes")
		}
		return
	}

	j.cluster.Scope = j.selected.scope
	index := strconv.Itoa(len(j.verdict.Workloads) - 1)

	report, err := j.cluster.Read(index, bytes.NewReader(o.JSON), fleet.OnlyWorkloads)
	if err != nil {
		j.leave(output.Origin, &o.Target, messageOf(err))
	}
	j.leavePassedOver(output, o, report.PassedOver)
}

// askCluster fails the workloads that have the placement, and no node.
func (j *judge) askCluster() {
	if j.cluster == nil {
		return
	}

	for e := range j.cluster.ExplainNearest(1) {
		// Any other source is a file of nodes.
		index, err := strconv.Atoi(e.Source)
		if err != nil || index >= len(j.verdict.Workloads) || e.Runs() {
			continue
		}

		w := &j.verdict.Workloads[index]
		w.Placed = false
		w.Reason = cmp.Or(w.Reason, whyNoNode(e))
	}
}

func whyNoNode(e fleet.Explanation) string {
	switch {
	case e.Refused != "":
		return "its pods would be refused: " + e.Refused
	case e.Pending:
		return "no node that it may run on has room for it"
	case len(e.Groups) > 0 && len(e.Groups[0].Reasons) > 0:
		return fmt.Sprintf("it has no node; on %s: %s", e.Groups[0].Nodes[0], e.Groups[0].Reasons[0])
	default:
		return `it has no node to stay on; "` + programName() + ` explain" says why`
	}
}
