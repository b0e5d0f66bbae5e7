package pool

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/rule/term"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
)

// Read returns the pools of an object, and notes in d what is wrong with them.
func (k *Kind) Read(d *codec.Decoder, o manifest.Object) []Pool {
	r := reader{Decoder: d, kind: k, object: o}
	if len(k.lists) == 0 {
		return []Pool{r.pool()}
	}

	var pools []Pool
	for _, list := range k.lists {
		d.Expect(o.Root.At(list), field.NewPath(list), tree.Array)

		for i := range o.Root.At(list).Items() {
			r.steps = []string{list, strconv.Itoa(i)}
			pools = append(pools, r.pool())
		}
	}

	return pools
}

// reader reads the pool at some steps of an object.
type reader struct {
	*codec.Decoder
	kind   *Kind
	object manifest.Object
	steps  []string
}

// at follows one of the table's paths.
func (r reader) at(dotted string) (*tree.Node, *field.Path) {
	steps := slices.Concat(r.steps, strings.Split(dotted, "."))
	if absolute, ok := strings.CutPrefix(dotted, "/"); ok {
		steps = strings.Split(absolute, ".")
	}

	n := r.object.Root.At(steps...)
	if r.kind.coercesScalars {
		n = asText(n)
	}

	return n, manifest.FieldPath(steps)
}

// text returns a copy of the scalar at a path, or "".
func (r reader) text(dotted string) string {
	n, _ := r.at(dotted)

	return strings.Clone(n.TextAt())
}

func (r reader) pool() Pool {
	p := Pool{Name: r.text(r.kind.poolName), NameLabel: r.kind.nameLabel}

	r.readLabels(&p)
	r.readChoices(&p)
	r.readSize(&p)

	for _, dotted := range r.kind.taints {
		p.Taints = p.Taints.Merge(r.ValidTaints(r.at(dotted)))
	}
	for _, dotted := range r.kind.startupTaints {
		r.ValidTaints(r.at(dotted)) // they are only checked
	}

	r.kind.complete(r, &p)

	// A choice of one value is as good as a label.
	for _, choice := range p.Choices {
		_, isFixed := p.Labels[choice.Key]
		if !isFixed && choice.Operator == corev1.NodeSelectorOpIn && len(choice.Values) == 1 {
			p.Labels[choice.Key] = choice.Values[0]
		}
	}

	return p
}

func (r reader) readLabels(p *Pool) {
	p.Labels = nodeselector.Labels{}
	for _, dotted := range r.kind.labels {
		n, path := r.at(dotted)
		labels := r.Labels(n, path)
		r.ValidateLabels(n, path, labels)
		maps.Copy(p.Labels, labels)
	}

	if r.kind.nameLabel != "" {
		p.Labels[r.kind.nameLabel] = p.Name
	}
	if r.kind.objectLabel != "" {
		p.Labels[r.kind.objectLabel] = r.object.Name
	}
}

func (r reader) readChoices(p *Pool) {
	if r.kind.requirements != "" {
		p.Choices = r.requirements(r.at(r.kind.requirements))
	}

	for _, label := range slices.Sorted(maps.Keys(r.kind.offers)) {
		if values := r.offered(label); len(values) > 0 {
			p.offer(label, values)
		}
	}
}

func (r reader) readSize(p *Pool) {
	most, err := strconv.ParseInt(r.text(r.kind.mostNodes), 10, 64)
	if err != nil {
		return // a pool without a limit that can be read is taken to grow
	}

	p.MostNodes = most
	p.HasLimit = true
	if most == 0 {
		p.MakesNoNode = "its " + r.kind.mostNodes + " is 0"
	}
}

// offered returns the values that the pool lists for a label.
func (r reader) offered(label string) []string {
	var values []string
	for _, dotted := range r.kind.offers[label] {
		n, _ := r.at(dotted)
		for _, item := range entry.Items(n) {
			// kOps takes several machine types in one string.
			for value := range strings.SplitSeq(item.Text, ",") {
				value = strings.TrimSpace(value)
				// "mixed" is how eksctl points to a distribution.
				if value != "" && value != "mixed" && !slices.Contains(values, value) {
					values = append(values, strings.Clone(value))
				}
			}
		}
	}

	return values
}

// requirements reads Karpenter's, which have Gte and Lte beside the operators of node affinity.
func (r reader) requirements(n *tree.Node, path *field.Path) nodeselector.Requirements {
	r.Expect(n, path, tree.Array)

	var all nodeselector.Requirements
	for i, item := range n.Items() {
		at := path.Index(i)
		requirement := corev1.NodeSelectorRequirement{
			Key:      r.Text(item.At("key"), at.Child("key")),
			Operator: corev1.NodeSelectorOperator(r.Text(item.At("operator"), at.Child("operator"))),
		}
		for j, value := range item.At("values").Items() {
			requirement.Values = append(requirement.Values, r.Text(value, at.Child("values").Index(j)))
		}

		requirement = withStrictBound(requirement)
		isValid := term.Parses(corev1.NodeSelectorTerm{MatchExpressions: nodeselector.Requirements{requirement}})
		if !isValid && !hasVariable(item) {
			r.Note(item, at, finding.Invalid, "is not a valid requirement; check its key, its operator and its values")
		}
		all = append(all, requirement)
	}

	return all
}

// hasVariable reports whether any scalar at or below n is filled in later.
func hasVariable(n *tree.Node) bool {
	return codec.HasVariable(n) || slices.ContainsFunc(n.Kids, hasVariable)
}

// withStrictBound respells Gte and Lte as Gt and Lt.
func withStrictBound(r corev1.NodeSelectorRequirement) corev1.NodeSelectorRequirement {
	// With 63 bits, adding one cannot overflow.
	bound, err := strconv.ParseInt(strings.Join(r.Values, " "), 10, 63)
	if err != nil {
		return r
	}

	switch {
	case r.Operator == "Gte" && bound <= 0:
		// A label's value has no sign, so every number is at least that.
		r.Operator = corev1.NodeSelectorOpExists
		r.Values = nil
	case r.Operator == "Gte":
		r.Operator = corev1.NodeSelectorOpGt
		r.Values = []string{strconv.FormatInt(bound-1, 10)}
	case r.Operator == "Lte":
		r.Operator = corev1.NodeSelectorOpLt
		r.Values = []string{strconv.FormatInt(bound+1, 10)}
	}

	return r
}

// asText returns a copy of a tree in which every value but null is a string.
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
		isKey := n.Kind == tree.Map && i%2 == 0
		if !isKey {
			copied.Kids[i] = asText(kid)
		}
	}

	return &copied
}
