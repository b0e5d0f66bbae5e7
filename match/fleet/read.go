package fleet

import (
	"io"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/codec"
	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/workload"
	"tolerate.example/tolerate/patch"
	"tolerate.example/tolerate/toleration"
)

// Read takes objects from a stream of YAML or JSON, as "kubectl get" prints
// them. JSON may be of any length. The name, such as a file's, is handed back in
// what is said of these workloads. An error in the text is a
// [*toleration.ParseError], and leaves the cluster as it was.
func (c *Cluster) Read(name string, r io.Reader, what Content) (patch.Report, error) {
	pass, err := workload.NewPass(c.scope())
	if err != nil {
		return patch.Report{}, err
	}
	nodes := len(c.nodes)
	pods := len(c.pods)
	for d := range pass.Documents(source.NewStream(r)) {
		for o := range d.Objects() {
			if fault := c.take(pass, name, o, what); fault != nil {
				pass.Fail(d, o.ID, fault)
				break
			}
		}
	}
	if pass.Err != nil {
		for _, node := range c.nodes[nodes:] {
			delete(c.byName, node.Name)
		}
		c.nodes = c.nodes[:nodes]
		c.pods = c.pods[:pods]
	}
	return reportOf(pass.Report()), pass.Err
}

func (c *Cluster) take(pass *workload.Pass, origin string, o manifest.Object, what Content) *source.Error {
	switch isNode := o.Is("", "Node"); {
	case isNode && what != Workloads:
		return c.takeNode(o)
	case isNode || what == Nodes:
		return nil
	}
	w, fault := pass.Pick(o)
	if fault != nil || len(w.Readings) == 0 {
		return fault
	}
	var why manifest.Faults
	switch {
	case isFinished(o):
		why.Warn(o.Root, nil, "finished", "has finished, and needs no node")
	case w.Fragment:
		why.Warn(o.Root, nil, "fragment", "looks like a kustomize patch, so it is not judged on its own")
	}
	pass.PassOver(o.ID, why...)
	for i := 0; i < len(w.Readings) && why == nil; i++ {
		r := &w.Readings[i]
		pass.Note(o.ID, doubts(w, r)...)
		c.pods = append(c.pods, newPod(origin, w, r, !pass.LeavesToCatalog(o)))
	}
	return nil
}

// doubts warns where a verdict may not be the cluster's, since the server would
// refuse the workload or has yet to see its values.
func doubts(w workload.Workload, r *workload.Reading) manifest.Faults {
	d := codec.Decoder{Faults: r.Doubts}
	if !w.IsLive() {
		d.Validate(&r.Place, r.Own, codec.EveryFeature())
	}
	return d.Faults
}

func (c *Cluster) takeNode(o manifest.Object) *source.Error {
	var d codec.Decoder
	at := func(steps ...string) (*tree.Node, *field.Path) {
		return d.Follow(o.Root, nil, steps), manifest.FieldPath(steps)
	}
	node := &corev1.Node{}
	node.Name = o.Name
	node.Labels = d.Labels(at("metadata", "labels"))
	cordon, path := at("spec", "unschedulable")
	node.Spec.Unschedulable = d.Expect(cordon, path, tree.Boolean) && cordon.IsTrue()
	taints, path := at("spec", "taints")
	node.Spec.Taints = d.Taints(taints, path)
	d.Invalid(taints, path, toleration.ValidateTaints(node.Spec.Taints, path))
	if c.byName[node.Name] != nil {
		d.Note(o.Root, nil, "", "it is given twice")
	}
	// An unknown field may be a newer server's, but a Node must be one that a server could have.
	for _, f := range d.Faults {
		if !f.Warning && f.Code != "unknown-field" {
			return f.AsError()
		}
	}
	c.nodes = append(c.nodes, node)
	if c.byName == nil {
		c.byName = map[string]*corev1.Node{}
	}
	if node.Name != "" {
		c.byName[node.Name] = node
	}
	return nil
}

func (c *Cluster) scope() workload.Scope {
	s := workload.Scope{ExcludeKinds: c.Scope.ExcludeKinds}
	if c.Scope.Origin == patch.PatchFile {
		s.Origin = workload.PatchFile
	}
	for _, t := range c.Scope.Targets {
		s.Targets = append(s.Targets, workload.Target(t))
	}
	return s
}

func reportOf(r workload.Report) patch.Report {
	return patch.Report{Workloads: r.Workloads, Findings: warningsOf(r.Findings), PassedOver: warningsOf(r.PassedOver), Unmatched: r.Unmatched}
}

func warningsOf(all []workload.Finding) (warnings []patch.Finding) {
	for _, f := range all {
		warnings = append(warnings, patch.Finding{
			Target: patch.Target(f.Target), Line: f.Line, Column: f.Column,
			Severity: patch.SeverityWarning, Code: f.Code, Field: f.Field, Message: f.Text(),
		})
	}
	return warnings
}
