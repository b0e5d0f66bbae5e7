package site

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/spell"
)

// Catalog is the kinds that are known. The zero value, and nil, know the table.
type Catalog struct {
	// Neither is changed in place, so a copy of a Catalog is independent.
	defined, learned []Kind
}

// Define gives a kind one more site. With no API version, it is for every group.
func (c *Catalog) Define(apiVersion, name string, path Path) error {
	if known := lookup(table, apiVersion, name); known.Name != "" && (apiVersion != "" || known.Builtin) {
		return fmt.Errorf("%s is in the built-in table, which wins; for another place in it, give a path with the target", known.Name)
	}
	k := Kind{APIVersion: apiVersion, Name: name}
	if i := slices.IndexFunc(c.defined, k.isNamed); i >= 0 {
		k = c.defined[i]
	}
	k.Sites = append(slices.Clip(k.Sites), At(path))
	c.defined = k.putInto(c.defined)
	return nil
}

func (k Kind) isNamed(other Kind) bool {
	return k.Name == other.Name && k.APIVersion == other.APIVersion
}

func (k Kind) putInto(kinds []Kind) []Kind {
	return append(slices.DeleteFunc(slices.Clone(kinds), k.isNamed), k)
}

// Lookup finds a kind. Without an API version the built-in kind wins.
func (c *Catalog) Lookup(apiVersion, name string) (Kind, bool) {
	found := lookup(table, apiVersion, name)
	if found.Name == "" && c != nil {
		found = lookup(c.defined, apiVersion, name)
	}
	if found.Name == "" && c != nil {
		found = lookup(c.learned, apiVersion, name)
	}
	return found, len(found.Sites) > 0
}

func lookup(kinds []Kind, apiVersion, name string) (found Kind) {
	for i := range kinds {
		switch k := &kinds[i]; {
		case len(k.Name) != len(name) || !strings.EqualFold(k.Name, name):
		case apiVersion == k.APIVersion:
			return *k
		case found.Name == "" && (apiVersion == "" || k.APIVersion == "" || manifest.Group(apiVersion) == manifest.Group(k.APIVersion)):
			found = *k
		}
	}
	return found
}

// Kinds returns the kinds that place pods.
func (c *Catalog) Kinds() []Kind {
	kinds := slices.Clone(table)
	if c != nil {
		kinds = slices.Concat(kinds, c.defined, c.learned)
	}
	return slices.DeleteFunc(kinds, func(k Kind) bool { return len(k.Sites) == 0 })
}

// ErrUnknownKind is patch.ErrUnknownKind.
var ErrUnknownKind = errors.New("unknown kind")

// Unknown returns the error for a kind that Lookup does not find.
func (c *Catalog) Unknown(apiVersion, name string) error {
	const advice = "give the path of the map that holds its tolerations"
	if name == "" {
		return fmt.Errorf("no kind is given; name one, such as Deployment, or %s", advice)
	}
	var names []string
	for _, k := range c.Kinds() {
		if k.Name == name && apiVersion != "" && k.APIVersion != "" && name != "Service" {
			return fmt.Errorf("%w %s in %s; its API version is usually %s, or else %s", ErrUnknownKind, name, apiVersion, k.APIVersion, advice)
		}
		names = append(names, k.Name)
	}
	if meant := spell.Nearest(name, names); meant != "" && !strings.EqualFold(meant, name) {
		return fmt.Errorf("%w %q; did you mean %q? If not, %s", ErrUnknownKind, name, meant, advice)
	}
	return fmt.Errorf("%w %q: it is not known to place pods; if it does, %s", ErrUnknownKind, name, advice)
}
