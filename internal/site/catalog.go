package site

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/manifest"
	"tolerate.example/tolerate/internal/spell"
)

// Catalog is the kinds that are known. The zero value, and nil, know the table.
type Catalog struct {
	added []Kind
}

// Lookup finds a kind. Without an API version the built-in kind wins.
func (c *Catalog) Lookup(apiVersion, name string) (Kind, bool) {
	found := lookup(table, apiVersion, name)
	if found.Name == "" && c != nil {
		found = lookup(c.added, apiVersion, name)
	}
	return found, len(found.Sites) > 0
}

func lookup(kinds []Kind, apiVersion, name string) (found Kind) {
	for i := range kinds {
		switch k := &kinds[i]; {
		case len(k.Name) != len(name) || !strings.EqualFold(k.Name, name):
		case apiVersion == k.APIVersion:
			return *k
		case found.Name == "" && (apiVersion == "" || manifest.Group(apiVersion) == manifest.Group(k.APIVersion)):
			found = *k
		}
	}
	return found
}

// Kinds returns the kinds that place pods.
func (c *Catalog) Kinds() []Kind {
	kinds := slices.Clone(table)
	if c != nil {
		kinds = append(kinds, c.added...)
	}
	return slices.DeleteFunc(kinds, func(k Kind) bool { return len(k.Sites) == 0 })
}

// Unknown returns the error for a kind that Lookup does not find.
func (c *Catalog) Unknown(apiVersion, name string) error {
	const advice = "give the path of the map that holds its tolerations"
	if name == "" {
		return fmt.Errorf("no kind is given; name one, such as Deployment, or %s", advice)
	}
	var names []string
	for _, k := range c.Kinds() {
		if k.Name == name && apiVersion != "" && name != "Service" {
			return fmt.Errorf("unknown kind %s in %s; its API version is usually %s, or else %s", name, apiVersion, k.APIVersion, advice)
		}
		names = append(names, k.Name)
	}
	if meant := spell.Nearest(name, names); meant != "" && !strings.EqualFold(meant, name) {
		return fmt.Errorf("unknown kind %q; did you mean %q? If not, %s", name, meant, advice)
	}
	return fmt.Errorf("unknown kind %q: it is not known to place pods; if it does, %s", name, advice)
}
