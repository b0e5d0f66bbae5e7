package workload

import (
	"fmt"
	"slices"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/text/tree"
)

// This file finds pod specs by their looks, where no site leads to them.

// UnknownKind warns of an object whose kind is not in the catalog, if it seems to hold a pod spec.
func UnknownKind(o manifest.Object, c *site.Catalog) manifest.Faults {
	if o.Kind == "" || site.ReleaseOf(o.ID) != site.NoRelease || site.MakesNoPods(o.ID) {
		return nil
	}

	key, parent := findList(o.Root, isSignOfPodSpec)
	if key == nil {
		return nil
	}

	advice := "to use it, give its CRD, or its kind and the path " + site.Dotted(parent)
	if usual, isKnown := c.Lookup("", o.Kind); isKnown && usual.Builtin {
		advice = fmt.Sprintf("its API version is usually %s, or else, %s", usual.APIVersion, advice)
	}

	if IsSpecDoubled(parent) {
		advice = doubledSpecAdvice(parent)
	}

	var why manifest.Faults
	why.Warn(key, manifest.FieldPath(parent), finding.UnknownKind,
		"the kind %s of %s is unknown, but this looks like a pod spec; %s", o.Kind, o.APIVersion, advice)

	return why
}

// StrayPodSpec warns of what looks like a pod spec in an object of a known kind, but is at none of
// its places. Teaching the catalog a kind thus never hides what [UnknownKind] would have said,
// unless the kind's schema accounts for it. Keys that have an error in reported are passed by.
//
// The table leaves out places on purpose. So its kinds get this warning only for a doubled spec, in
// an object that has no place at all.
func StrayPodSpec(o manifest.Object, k site.Kind, places []site.Place, reported manifest.Faults) manifest.Faults {
	if !k.Taught && len(places) > 0 {
		return nil
	}

	isPlace := map[string]bool{}
	for _, place := range places {
		isPlace[site.Dotted(place.Steps)] = true
	}

	hasError := map[*tree.Node]bool{}
	for _, fault := range reported {
		if !fault.Warning {
			hasError[fault.Node] = true
		}
	}

	key, parent := findList(o.Root, func(parent []string, key *tree.Node) bool {
		if !isSignOfPodSpec(parent, key) || hasError[key] || isPlace[site.Dotted(parent)] {
			return false
		}

		if !k.Taught {
			return IsSpecDoubled(parent)
		}

		path := site.ParsePath(append(slices.Clip(parent), key.Text))

		return !slices.ContainsFunc(k.Declared, func(declared site.Path) bool { return declared.Covers(path) })
	})
	if key == nil {
		return nil
	}

	advice := "move it, or if it is one, give its kind and the path " + site.Dotted(parent)
	if IsSpecDoubled(parent) {
		advice = doubledSpecAdvice(parent)
	}

	var why manifest.Faults
	why.Warn(key, manifest.FieldPath(parent), finding.UnknownKind,
		"the kind %s of %s is not known to have a pod spec here, but this looks like one; %s",
		o.Kind, o.APIVersion, advice)

	return why
}

// IsSpecDoubled reports whether a path starts with "spec.spec", which is a slip that pasting makes.
func IsSpecDoubled(path []string) bool {
	return len(path) > 1 && path[0] == "spec" && path[1] == "spec"
}

func doubledSpecAdvice(path []string) string {
	return `"spec" is doubled, so this is probably ignored, and belongs at ` + tree.PathString(path[1:])
}

// isSignOfPodSpec reports whether the key of a list is one that only a pod spec would have. No kind
// has its pod spec at the top level.
func isSignOfPodSpec(parent []string, key *tree.Node) bool {
	return len(parent) > 0 && site.IsPodsList(key.Text)
}

// findList returns the key of the first list that is wanted, with the path of the map that holds
// it. It does not look into labels, a status and the like, whose keys mean nothing to Kubernetes.
func findList(root *tree.Node, isWanted func(parent []string, key *tree.Node) bool) (found *tree.Node, at []string) {
	root.Walk(func(parent []string, key, value *tree.Node) bool {
		if found != nil {
			return false
		}

		if value.Is(tree.List) && isWanted(parent, key) {
			found = key
			at = slices.Clone(parent)
		}

		return !manifest.IsFreeForm(key.Text)
	})

	return found, at
}
