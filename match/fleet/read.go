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
)

// Read takes objects from a stream of YAML or JSON, as "kubectl get" prints
// them. JSON may be of any length. The name, such as a file's, is handed back in
// what is said of these workloads. An error in the text is a
// [*toleration.ParseError].
func (c *Cluster) Read(name string, r io.Reader, what Content) (patch.Report, error) {
	pass, err := workload.NewPass(c.scope())
	if err != nil {
		return patch.Report{}, err
	}
	for d := range pass.Documents(source.NewStream(r)) {
		for o := range d.Objects() {
			if fault := c.take(pass, name, o, what); fault != nil {
				pass.Fail(d, o.ID, fault)
				break
			}
		}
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
	for i := range w.Readings {
		c.pods = append(c.pods, newPod(origin, w, &w.Readings[i]))
	}
	return fault
}

func (c *Cluster) takeNode(o manifest.Object) *source.Error {
	var d codec.Decoder
	at := func(steps ...string) (*tree.Node, *field.Path) {
		return d.Follow(o.Root, nil, steps), manifest.FieldPath(steps)
	}
	node := &corev1.Node{}
	node.Name = o.Name
	node.Labels = d.Labels(at("metadata", "labels"))
	node.Spec.Taints = d.Taints(at("spec", "taints"))
	cordon, path := at("spec", "unschedulable")
	node.Spec.Unschedulable = d.Expect(cordon, path, tree.Boolean) && cordon.IsTrue()
	c.nodes = append(c.nodes, node)
	return d.FirstFatal()
}

func (c *Cluster) scope() workload.Scope {
	s := workload.Scope{ExcludeKinds: c.Scope.ExcludeKinds}
	for _, t := range c.Scope.Targets {
		s.Targets = append(s.Targets, workload.Target(t))
	}
	return s
}

func reportOf(r workload.Report) patch.Report {
	report := patch.Report{Workloads: r.Workloads, Unmatched: r.Unmatched}
	for _, f := range r.PassedOver {
		report.PassedOver = append(report.PassedOver, patch.Finding{
			Target: patch.Target(f.Target), Line: f.Line, Column: f.Column,
			Severity: patch.SeverityWarning, Code: f.Code, Field: f.Field, Message: f.Text(),
		})
	}
	return report
}
