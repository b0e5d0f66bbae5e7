package pool

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/rule/entry"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// Pool is what an object says of the nodes that it makes.
type Pool struct {
	Name   string
	Labels nodeselector.Labels
	Taints toleration.Taints
	// Choices say what else the labels of a new node may be.
	Choices nodeselector.Requirements
	// Chooses is set if the pool picks a node to suit each pod, within its choices.
	Chooses bool
	// Cordoned is for a change that is being tried out; no object says so.
	Cordoned bool
}

// Read returns the pools of an object, and notes what is wrong with them.
func (k *Kind) Read(d *codec.Decoder, o manifest.Object) (pools []Pool) {
	if len(k.Lists) == 0 {
		return []Pool{reader{k, d, o, nil}.pool()}
	}
	for _, list := range k.Lists {
		for i := range o.Root.At(list).Items() {
			pools = append(pools, reader{k, d, o, []string{list, strconv.Itoa(i)}}.pool())
		}
	}
	return pools
}

// reader reads the pool at some steps of an object.
type reader struct {
	kind *Kind
	*codec.Decoder
	object manifest.Object
	steps  []string
}

func (r reader) at(dotted string) (*tree.Node, *field.Path) {
	steps := slices.Concat(r.steps, strings.Split(dotted, "."))
	if absolute, ok := strings.CutPrefix(dotted, "/"); ok {
		steps = strings.Split(absolute, ".")
	}
	n := r.object.Root.At(steps...)
	if r.kind.CoercesScalars {
		n = asText(n)
	}
	return n, manifest.FieldPath(steps)
}

func (r reader) pool() Pool {
	name, _ := r.at(r.kind.PoolName)
	p := Pool{Name: strings.Clone(name.TextAt()), Labels: nodeselector.Labels{}}
	for _, dotted := range r.kind.Labels {
		n, path := r.at(dotted)
		labels := r.Labels(n, path)
		r.ValidateLabels(n, path, labels)
		maps.Copy(p.Labels, labels)
	}
	p.Labels[r.kind.NameLabel] = p.Name
	p.Labels[r.kind.ObjectLabel] = r.object.Name
	if len(r.steps) > 0 {
		p.Labels[r.kind.ListLabels[r.steps[0]]] = p.Name
	}
	delete(p.Labels, "") // for a row that has no such label
	for _, dotted := range r.kind.Taints {
		p.Taints = p.Taints.Merge(r.ValidTaints(r.at(dotted)))
	}
	for _, dotted := range r.kind.StartupTaints {
		r.ValidTaints(r.at(dotted))
	}
	if r.kind.Requirements != "" {
		p.Chooses = true
		p.Choices = r.requirements(r.at(r.kind.Requirements))
	}
	for _, label := range slices.Sorted(maps.Keys(r.kind.Offers)) {
		if values := r.offered(label); len(values) > 0 {
			p.Choices = append(p.Choices, corev1.NodeSelectorRequirement{Key: label, Operator: corev1.NodeSelectorOpIn, Values: values})
		}
	}
	for _, choice := range p.Choices {
		if _, has := p.Labels[choice.Key]; !has && choice.Operator == corev1.NodeSelectorOpIn && len(choice.Values) == 1 {
			p.Labels[choice.Key] = choice.Values[0]
		}
	}
	return p
}

func (r reader) offered(label string) (values []string) {
	for _, dotted := range r.kind.Offers[label] {
		n, _ := r.at(dotted)
		for _, item := range entry.Items(n) {
			if item.Text != "" && item.Text != "mixed" { // which is how eksctl points to a distribution
				values = append(values, strings.Clone(item.Text))
			}
		}
	}
	return values
}

// requirements reads Karpenter's, which have Gte and Lte beside the operators of node affinity.
func (r reader) requirements(n *tree.Node, path *field.Path) nodeselector.Requirements {
	all := nodeselector.Requirements{}
	r.Expect(n, path, tree.Array)
	for i, item := range n.Items() {
		req := corev1.NodeSelectorRequirement{
			Key:      r.Text(item.At("key"), path.Index(i).Child("key")),
			Operator: corev1.NodeSelectorOperator(r.Text(item.At("operator"), path.Index(i).Child("operator"))),
		}
		for j, value := range item.At("values").Items() {
			req.Values = append(req.Values, r.Text(value, path.Index(i).Child("values").Index(j)))
		}
		req = exclusive(req)
		if !term.Parses(corev1.NodeSelectorTerm{MatchExpressions: nodeselector.Requirements{req}}) && !codec.HasVariable(item) {
			r.Note(item, path.Index(i), finding.Invalid, "is not a valid requirement; check its key, its operator and its values")
		}
		all = append(all, req)
	}
	return all
}

// exclusive respells Gte and Lte as Gt and Lt.
func exclusive(req corev1.NodeSelectorRequirement) corev1.NodeSelectorRequirement {
	bound, err := strconv.ParseInt(strings.Join(req.Values, " "), 10, 63)
	switch {
	case err != nil:
	case req.Operator == "Gte" && bound <= 0:
		return corev1.NodeSelectorRequirement{Key: req.Key, Operator: corev1.NodeSelectorOpExists} // a label has no sign
	case req.Operator == "Gte":
		return corev1.NodeSelectorRequirement{Key: req.Key, Operator: corev1.NodeSelectorOpGt, Values: []string{strconv.FormatInt(bound-1, 10)}}
	case req.Operator == "Lte":
		return corev1.NodeSelectorRequirement{Key: req.Key, Operator: corev1.NodeSelectorOpLt, Values: []string{strconv.FormatInt(bound+1, 10)}}
	}
	return req
}

// asText returns a copy of a tree in which every scalar but null is a string.
func asText(n *tree.Node) *tree.Node {
	if n.IsNull() {
		return n
	}
	if n.Kind == tree.Scalar {
		return tree.String(n.Name()).Between(n.Start, n.End)
	}
	copied := *n
	copied.Kids = slices.Clone(n.Kids)
	for i, kid := range n.Kids {
		if isKey := n.Kind == tree.Map && i%2 == 0; !isKey {
			copied.Kids[i] = asText(kid)
		}
	}
	return &copied
}
