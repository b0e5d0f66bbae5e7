package hcl

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// functions are those that can be read: the encoders, and the conversions that "tofu console" prints.
var functions = []string{"jsonencode", "yamlencode", "tolist", "toset", "tomap", "tostring", "tonumber", "tobool"}

// call reads the argument of one of the functions, and returns what Terraform makes of it.
func (r *reader) call(function string, start, depth int) *tree.Node {
	argument := r.enclosed(depth)
	if r.err != nil {
		return argument
	}

	result, needs := r.apply(function, argument)
	if result == nil {
		r.fail(source.Errorf(start, function, "%s needs %s; write the value without the call", function, needs))
		return argument
	}
	return result
}

// apply returns the result of a function. If there is none, it says what the function needs.
func (r *reader) apply(function string, n *tree.Node) (result *tree.Node, needs string) {
	if function == "jsonencode" || function == "yamlencode" {
		return r.encode(function, n), "a list, a map, or a scalar that is neither null nor encoded already"
	}

	if n.IsNull() {
		r.isString[n] = function == "tostring"
		return n, ""
	}

	switch function {
	case "tostring":
		return r.toString(n), "a string, a number or a boolean"
	case "tonumber":
		return toNumber(n), `a number, or a string such as "10"`
	case "tobool":
		return toBool(n), `a boolean, "true" or "false"`
	case "tomap":
		return r.toCollection(n, tree.Object), "a map whose values have one type"
	case "tolist":
		return r.toCollection(n, tree.Array), "a list whose items have one type"
	default:
		return r.toSet(r.toCollection(n, tree.Array)), "a list whose items have one type, and are not encoded"
	}
}

// typeOf returns the type that a value has in Terraform.
func (r *reader) typeOf(n *tree.Node) tree.Type {
	if r.isString[n] {
		return tree.Text
	}
	return n.Type()
}

// encode leaves a list or a map as it is, since the parsers would only read its text back, and an error can then point
// into it. A scalar becomes the text that Terraform makes of it.
func (r *reader) encode(function string, n *tree.Node) *tree.Node {
	if n.Kind != tree.Scalar {
		r.isString[n] = true
		return n
	}

	// The text "null" would be read as a key. And each further encoding would double the backslashes.
	if n.IsNull() || r.isString[n] {
		return nil
	}

	text := n.Text
	end := "\n...\n"
	if n.Type() == tree.Text {
		quoted, err := json.Marshal(text)
		if err != nil {
			return nil
		}
		text = string(quoted)
		end = "\n"
	}
	if function == "yamlencode" {
		text += end
	}

	encoded := tree.String(text).Between(n.Start, n.End)
	r.isString[encoded] = true
	return encoded
}

func (r *reader) toString(n *tree.Node) *tree.Node {
	switch r.typeOf(n) {
	case tree.Text, tree.Null:
		return n
	case tree.Number, tree.Boolean:
		text := &tree.Node{Text: n.Text}
		return text.Between(n.Start, n.End)
	}
	return nil
}

// numberInString matches what tonumber takes, which is more than a literal: "+5", ".5" and "5." too.
var numberInString = lazyPattern(`^[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?([0-9]+))?$`)

func toNumber(n *tree.Node) *tree.Node {
	if n.Type() == tree.Number {
		return n
	}

	match := numberInString().FindStringSubmatch(n.Text)
	if match == nil || isTooLong(match[0], match[1]) {
		return nil
	}
	return tree.JSONLiteral(decimal(n.Text)).Between(n.Start, n.End)
}

func toBool(n *tree.Node) *tree.Node {
	if n.Type() == tree.Number {
		return nil
	}

	switch n.Text {
	case "true", "1":
		return tree.JSONLiteral("true").Between(n.Start, n.End)
	case "false", "0":
		return tree.JSONLiteral("false").Between(n.Start, n.End)
	}
	return nil
}

// toCollection is tolist and tomap.
func (r *reader) toCollection(n *tree.Node, want tree.Type) *tree.Node {
	if r.typeOf(n) != want {
		return nil
	}

	elements := slices.Clone(n.Items())
	for _, value := range n.Pairs() {
		elements = append(elements, value)
	}

	if !r.unify(elements) {
		return nil
	}
	return n
}

// unify gives values one type, as Terraform does for the elements of a collection, and reports whether they have one.
// Numbers and booleans beside a string become strings. The items of lists within the values are not looked at.
func (r *reader) unify(values []*tree.Node) bool {
	types := map[tree.Type]bool{}
	for _, value := range values {
		types[r.typeOf(value)] = true
	}
	delete(types, tree.Null)

	switch {
	case types[tree.Object]:
		return len(types) == 1 && r.unifyFields(values)
	case types[tree.Text] && !types[tree.Array]:
		for _, value := range values {
			*value = *r.toString(value)
		}
		return true
	}
	return len(types) <= 1
}

// unifyFields unifies objects field by field if all have the same names. Otherwise they become maps of one type.
func (r *reader) unifyFields(objects []*tree.Node) bool {
	objects = slices.DeleteFunc(slices.Clone(objects), (*tree.Node).IsNull)
	if len(objects) == 1 {
		return true
	}

	var all []*tree.Node
	columns := map[string][]*tree.Node{}
	for _, object := range objects {
		for name, value := range object.Fields() {
			columns[name] = append(columns[name], value)
			all = append(all, value)
		}
	}

	if len(all) != len(columns)*len(objects) {
		return r.unify(all)
	}
	for _, column := range columns {
		if !r.unify(column) {
			return false
		}
	}
	return true
}

// toSet drops the repeats from a list, and puts it in Terraform's order. The order of tolerations decides eviction.
func (r *reader) toSet(list *tree.Node) *tree.Node {
	if list == nil {
		return nil
	}

	ranks := map[*tree.Node]string{}
	for _, item := range list.Kids {
		if item.Kind != tree.Scalar && r.isString[item] {
			return nil
		}

		// What is nested deeper is no list of entries, so its order does not matter.
		rank, isFlat := setRank(item)
		if !isFlat {
			return list
		}
		ranks[item] = rank
	}

	slices.SortStableFunc(list.Kids, func(a, b *tree.Node) int { return strings.Compare(ranks[a], ranks[b]) })
	list.Kids = slices.CompactFunc(list.Kids, func(a, b *tree.Node) bool { return ranks[a] == ranks[b] })
	return list
}

// setRank returns the text by which Terraform orders a string or a map of scalars in a set. For a map that is its
// fields in the order of their names, so 100 seconds come before 10, and 10 before 9.
func setRank(n *tree.Node) (rank string, isFlat bool) {
	if !n.Is(tree.Map) {
		return n.Text, n.Type() == tree.Text
	}

	var b strings.Builder
	fields := n.Fields()
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		value := fields[name]
		text := value.Text

		switch value.Type() {
		case tree.Object, tree.Array:
			return "", false
		case tree.Text:
			text = strconv.Quote(text)
		case tree.Null:
			text = "~"
		}
		b.WriteString(strconv.Quote(name) + ":" + text + ";")
	}
	return b.String() + "}", true
}
