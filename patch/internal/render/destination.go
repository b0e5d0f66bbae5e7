package render

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
	"tolerate.example/tolerate/internal/text/tree"
)

// Destination is a target whose kind and site are settled.
type Destination struct {
	workload.Target
	Site    site.Site
	Steps   []string // from the root of an object to the site
	Builtin bool
}

// Setting is a value for the field at a path from the root of an object.
type Setting struct {
	Field site.Field
	Path  []string
	Value *tree.Node
}

// Entry is what is to be set at one destination. In a Kustomization it is an item of the patches.
type Entry struct {
	Destination
	Settings []Setting
}

// destinationOf settles a target without seeing an object. That is possible only
// if the target leads to one site, and that site is outside any list.
func destinationOf(t workload.Target, c *site.Catalog) (Destination, error) {
	kind, known := c.Lookup(t.APIVersion, t.Kind)
	d := Destination{Target: t, Builtin: kind.Builtin}
	if known {
		// The user may have typed the kind in lower case, and left out the API version or a part of it.
		d.Kind = kind.Name
		if !strings.Contains(t.APIVersion, "/") {
			d.APIVersion = kind.APIVersion
		}
	}

	var err error
	switch {
	case slices.Contains(t.Path, ""):
		err = fmt.Errorf("the path %q has an empty step", strings.Join(t.Path, "."))
	case len(t.Path) > 0:
		d.Site = kind.SiteAt(site.ParsePath(t.Path))
	case known:
		d.Site, err = onlySite(kind)
	default:
		err = c.Unknown(t.APIVersion, t.Kind)
	}
	if err != nil {
		return Destination{}, err
	}

	d.Steps = d.Site.Path.Names()
	if isInList(d.Site.Path) {
		return Destination{}, source.Unsupported(
			"%s is inside a list, and a patch made without the current object would replace that list; "+
				"edit the object itself", site.Describe(d.Steps))
	}

	// The label selector is printed as it was given, so it is parsed only to be checked.
	_, err = t.Selector()
	return d, err
}

// isInList reports whether a path goes through a list, or through anything else that a patch cannot create.
func isInList(p site.Path) bool {
	return p.Fixed() > 0
}

// onlySite returns the site of a kind, if it has just one and a patch may create that.
func onlySite(kind site.Kind) (site.Site, error) {
	if len(kind.Sites) > 1 {
		return site.Site{}, severalSitesError(kind)
	}

	only := kind.Sites[0]
	mustExist := only.Required == len(only.Path)
	if mustExist && only.IfAbsent != "" {
		steps := only.Path.Names()
		return site.Site{}, source.Unsupported(
			"it is not safe to create %s in a %s; give the current object, or if that exists already, give the path %s",
			site.Describe(steps), kind.Name, site.Dotted(steps))
	}
	return only, nil
}

// severalSitesError names the paths among which the user may choose.
func severalSitesError(kind site.Kind) error {
	var paths []string
	for _, s := range kind.Sites {
		if !isInList(s.Path) {
			paths = append(paths, site.Dotted(s.Path.Names()))
		}
	}

	if len(paths) == 0 {
		return source.Unsupported(
			"a %s has its placements inside lists, and a patch made without the current object would replace "+
				"those lists; edit the object itself", kind.Name)
	}
	return source.Unsupported("a %s has several placements, and only the current object shows which exist; "+
		"edit the object itself, or give one path: %s", kind.Name, spell.Or(paths))
}

// settings returns the values with their paths at the destination, or an error
// if the site cannot hold one of them.
func (d Destination) settings(values map[site.Field]*tree.Node) ([]Setting, error) {
	var settings []Setting
	for _, f := range codec.Fields() {
		if values[f] == nil {
			continue
		}
		if d.Site.Fields[f] == nil {
			return nil, d.Site.CannotHold(d.Steps, f)
		}
		settings = append(settings, Setting{Field: f, Path: slices.Concat(d.Steps, d.Site.Fields[f]), Value: values[f]})
	}
	return settings, nil
}

// withSettings returns a revision of root, which may be nil, that has the settings.
func withSettings(root *tree.Node, settings []Setting) *tree.Node {
	draft := tree.Draft{Root: root}
	for _, s := range settings {
		draft.Set(s.Path, s.Value)
	}
	return draft.Root
}
