package kustomization

import (
	"cmp"
	"slices"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/tree"
)

// editOperations returns a JSON patch with the change in each value that takes the place of a whole field.
func (b *bodyEdit) editOperations(body *tree.Node) *tree.Node {
	items := slices.Clone(body.Items())
	for i, item := range items {
		op := readOperation(item)
		if op.name == "test" {
			continue
		}

		if value := b.editOperation(op); value != op.value {
			items[i] = item.With([]string{"value"}, value)
		}
	}

	if slices.Equal(items, body.Items()) {
		return body
	}
	return body.WithItems(items)
}

// editOperation returns an operation's value as it is to be.
func (b *bodyEdit) editOperation(op operation) *tree.Node {
	whole, partial := b.fieldsAt(op.path)
	isGained := func(f site.Field) bool { return b.gains.Has(f) }

	if op.name == "move" {
		if moved, parts := b.fieldsAt(op.from); slices.ContainsFunc(append(moved, parts...), isGained) {
			b.trouble = "moves a field of the placement"
			return op.value
		}
	}

	setsValue := op.value != nil && (op.name == "add" || op.name == "replace")
	switch {
	case len(partial) > 0:
		b.checkPartial(op, partial[0])
	case len(whole) == 0:
		if op.reachesPlacement() && !slices.Contains(op.path, "affinity") {
			b.trouble = "sets a placement where its kind is not known to have one"
		}
	case setsValue && !slices.ContainsFunc(op.path, isPosition):
		return b.editValue(op, whole)
	case setsValue || slices.ContainsFunc(whole, isGained):
		b.trouble = "deletes or replaces a field of the placement"
	}
	return op.value
}

func isPosition(step string) bool {
	return step == "-" || tree.IsIndex(step)
}

// fieldsAt returns the fields that are wholly at or below a path, and those that the path leads into.
func (b *bodyEdit) fieldsAt(path []string) (whole, partial []site.Field) {
	for _, s := range b.kind.Sites {
		for _, f := range codec.Fields() {
			toField := slices.Concat(s.Path.Names(), s.Fields[f])
			shared := min(len(path), len(toField))
			isOnTheWay := slices.EqualFunc(path[:shared], toField[:shared], func(step, wanted string) bool {
				return step == wanted || wanted == site.Wildcard
			})

			switch {
			case s.Fields[f] == nil || !isOnTheWay:
			case len(path) <= len(toField):
				whole = append(whole, f)
			default:
				partial = append(partial, f)
			}
		}
	}
	return whole, partial
}

// editValue applies the change to a value that holds some fields. Nothing of the base's is left in those.
func (b *bodyEdit) editValue(op operation, fields []site.Field) *tree.Node {
	root := op.value
	if len(op.path) > 0 {
		root = tree.NewMap().With(op.path, op.value)
	}

	// Without a pod spec it may be for another kind, such as a Service with a new spec.
	w, ok := b.read(root)
	if !ok || !hasPodSpec(w) {
		return op.value
	}

	// A value that holds the tolerations too gets all of the change, whatever its base is.
	mayNarrow := b.mayNarrow
	b.mayNarrow = mayNarrow || slices.Contains(fields, site.Tolerations) && !b.mayBeFor(b.pass.TolerateOnly)
	next := b.revise(w, fields)
	b.mayNarrow = mayNarrow

	// An operation needs a value, even once that is empty.
	empty := tree.NewMap()
	if op.value.Is(tree.List) {
		empty = tree.NewList()
	}
	return cmp.Or(next.At(op.path...), empty)
}

// checkPartial notes an operation within a field, if it and the change are about the same thing.
func (b *bodyEdit) checkPartial(op operation, f site.Field) {
	last := op.path[len(op.path)-1]
	addsItem := op.name == "add" && isPosition(last)

	switch {
	case f == site.NodeSelector:
		wanted, isWanted := b.gains.NodeSelector[last]
		setsWanted := op.name != "remove" && op.value.TextAt() == wanted
		if isWanted && !setsWanted || !isWanted && b.wouldRemove(f, tree.NewMap().Add(last, op.value)) {
			b.trouble = "sets or deletes the label " + last + " of the nodeSelector"
		}
	case f == site.Tolerations && addsItem:
		if b.wouldRemove(f, tree.NewList(op.value)) {
			b.trouble = "adds a toleration that is to be removed"
		}
	case f == site.NodeAffinity || b.gains.Has(f):
		b.trouble = "changes a part of the " + string(f)
	}
}

// wouldRemove reports whether the change takes something out of a field that has a value.
func (b *bodyEdit) wouldRemove(f site.Field, value *tree.Node) bool {
	pod, _ := b.pass.Catalog.Lookup("v1", "Pod")
	o := manifest.Object{Root: tree.NewMap().With([]string{"spec", string(f)}, value)}

	// What cannot be read, such as a variable, is not what the change is about.
	w, fault := workload.Read(o, pod, pod.Sites)
	if fault != nil {
		return false
	}
	revision, fault := w.Revise(b.change)

	return fault == nil && !contains(revision.Next, o.Root)
}
