package site

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/text/spell"
)

// ErrUnknownKind is patch.ErrUnknownKind.
var ErrUnknownKind = errors.New("unknown kind")

// Catalog is the kinds that are known. The zero value, and nil, know the built-in table.
type Catalog struct {
	// Neither set is changed in place, so a copy of a Catalog is independent.
	defined kindSet // by a path
	learned kindSet // from a schema
}

// Define gives a kind one more site. With no API version, it is for the kind of that name in every
// group, except those of the table.
func (c *Catalog) Define(apiVersion, name string, path Path) error {
	if known := lookup(table(), apiVersion, name); known != nil {
		// Without a version, the name of a custom resource is still free for other groups.
		if apiVersion != "" || known.Builtin {
			const advice = "to edit another of its pod specs, give a target with a path"

			return fmt.Errorf("%s is a built-in kind, and cannot be redefined; %s", known.Name, advice)
		}
	}

	kind := Kind{APIVersion: apiVersion, Name: name, Taught: true}
	earlier := c.defined.named(name)
	if i := slices.IndexFunc(earlier, kind.hasSameName); i >= 0 {
		kind = earlier[i]
	}

	kind.Sites = append(slices.Clip(kind.Sites), At(path))
	c.defined = c.defined.with(kind)

	return nil
}

// Lookup finds a kind, and reports whether it has a site. The table wins over what was defined,
// and that wins over what was learned. Without an API version, a kind of Kubernetes itself wins.
func (c *Catalog) Lookup(apiVersion, name string) (Kind, bool) {
	found := lookup(table(), apiVersion, name)
	if found == nil && c != nil {
		found = cmp.Or(lookup(c.defined.named(name), apiVersion, name), lookup(c.learned.named(name), apiVersion, name))
	}
	if found == nil {
		return Kind{}, false
	}

	return *found, len(found.Sites) > 0
}

// lookup returns the kind with this very API version, or else the first of its group, or nil.
// The name may be in any letter case, as for kubectl.
func lookup(kinds []Kind, apiVersion, name string) *Kind {
	var first *Kind
	for i := range kinds {
		kind := &kinds[i]
		if len(kind.Name) != len(name) || !strings.EqualFold(kind.Name, name) {
			continue
		}

		if kind.APIVersion == apiVersion {
			return kind
		}

		if first == nil && mayShareGroup(kind.APIVersion, apiVersion) {
			first = kind
		}
	}

	return first
}

// mayShareGroup reports whether two API versions are of one group. An empty one is of any group.
func mayShareGroup(a, b string) bool {
	return a == "" || b == "" || manifest.Group(a) == manifest.Group(b)
}

// Kinds returns the kinds that place pods.
func (c *Catalog) Kinds() []Kind {
	c = cmp.Or(c, &Catalog{})
	all := slices.Concat(table(), c.defined.all(), c.learned.all())

	return slices.DeleteFunc(all, func(k Kind) bool { return len(k.Sites) == 0 })
}

// Unknown returns the error for a kind that Lookup does not find.
func (c *Catalog) Unknown(apiVersion, name string) error {
	const advice = "give the path of the map that holds its tolerations"
	if name == "" {
		return fmt.Errorf("no kind is given; name one, such as Deployment, or %s", advice)
	}

	// Whoever writes "Service" means that of Kubernetes, and has not mistyped Knative's version.
	mayBeMistyped := apiVersion != "" && name != "Service"

	var names []string
	for _, kind := range c.Kinds() {
		if mayBeMistyped && kind.Name == name {
			return fmt.Errorf("%w %s in %s; its API version is usually %s, or else %s",
				ErrUnknownKind, name, apiVersion, kind.APIVersion, advice)
		}

		names = append(names, kind.Name)
	}

	meant := cmp.Or(shortNames[name], spell.Nearest(name, names))
	if meant != "" && !strings.EqualFold(meant, name) {
		return fmt.Errorf("%w %q; did you mean %q? If not, %s", ErrUnknownKind, name, meant, advice)
	}

	return fmt.Errorf("%w %q: it is not known to place pods; if it does, %s", ErrUnknownKind, name, advice)
}

// shortNames are kubectl's for the built-in workloads.
var shortNames = map[string]string{
	"po":     "Pod",
	"deploy": "Deployment",
	"sts":    "StatefulSet",
	"ds":     "DaemonSet",
	"rs":     "ReplicaSet",
	"rc":     "ReplicationController",
	"cj":     "CronJob",
}
