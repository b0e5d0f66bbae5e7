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
	Steps   []string // to the site
	Builtin bool
}

// Setting is a value for the field at a path from the root of an object.
type Setting struct {
	Field site.Field
	Path  []string
	Value *tree.Node
}

// destinationOf settles a target without seeing an object, which is possible
// only where the kind has one site, outside any list.
func destinationOf(t workload.Target, c *site.Catalog) (Destination, error) {
	kind, known := c.Lookup(t.APIVersion, t.Kind)
	d := Destination{Target: t, Builtin: kind.Builtin}
	if known {
		d.Kind = kind.Name
		if !strings.Contains(t.APIVersion, "/") {
			d.APIVersion = kind.APIVersion
		}
	}
	switch {
	case slices.Contains(t.Path, ""):
		return d, fmt.Errorf("the path %q has an empty step", strings.Join(t.Path, "."))
	case len(t.Path) > 0:
		d.Site = kind.SiteAt(site.ParsePath(t.Path))
	case !known:
		return d, c.Unknown(t.APIVersion, t.Kind)
	case len(kind.Sites) > 1:
		return d, severalSites(kind)
	case kind.Sites[0].IfAbsent != "" && kind.Sites[0].Required == len(kind.Sites[0].Path):
		steps := kind.Sites[0].Path.Names()
		return d, source.Unsupported("it is not safe to create %s in a %s; give the current object, or if it has that already, the path %s",
			site.Describe(steps), kind.Name, site.Dotted(steps))
	default:
		d.Site = kind.Sites[0]
	}
	d.Steps = d.Site.Path.Names()
	if d.Site.Path.Fixed() > 0 {
		return d, source.Unsupported("%s is inside a list, which a blind patch would replace; edit the object itself", site.Describe(d.Steps))
	}
	_, err := t.Selector()
	return d, err
}

func severalSites(kind site.Kind) error {
	var paths []string
	for _, s := range kind.Sites {
		if s.Path.Fixed() == 0 {
			paths = append(paths, site.Dotted(s.Path.Names()))
		}
	}
	if len(paths) == 0 {
		return source.Unsupported("a %s has its placements inside lists, which a blind patch would replace; edit the object itself", kind.Name)
	}
	return source.Unsupported("a %s has several placements, and a blind patch cannot tell which exist; edit the object itself, or give one path: %s", kind.Name, spell.Or(paths))
}

// Settings returns the values with their paths at the destination.
func (d Destination) Settings(values map[site.Field]*tree.Node) ([]Setting, error) {
	var settings []Setting
	for _, f := range codec.Fields() {
		if values[f] == nil {
			continue
		}
		if d.Site.Fields[f] == nil {
			return nil, d.Site.CannotHold(d.Steps, f)
		}
		settings = append(settings, Setting{f, slices.Concat(d.Steps, d.Site.Fields[f]), values[f]})
	}
	return settings, nil
}

// settle returns where a job's values go.
func (j Job) settle() (Destination, []Setting, error) {
	d, err := destinationOf(j.Target, j.Catalog)
	if err != nil {
		return d, nil, err
	}
	settings, err := d.Settings(j.Values)
	return d, settings, err
}

// with returns root with the settings.
func with(root *tree.Node, settings []Setting) *tree.Node {
	draft := tree.Draft{Root: root}
	for _, s := range settings {
		draft.Set(s.Path, s.Value)
	}
	return draft.Root
}
