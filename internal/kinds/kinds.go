// Package kinds says where each kind of object keeps its placement.
package kinds

import (
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/spell"
)

// Every is the step of a path that stands for every item of a list.
const Every = "*"

// Kind is a kind of object that places pods.
type Kind struct {
	APIVersion string // the usual one; other versions of the group are read alike
	Name       string
	Builtin    bool
	Sites      []Site
}

// Site is a map that holds tolerations, and perhaps the other fields.
type Site struct {
	Path     []string
	Selector bool     // it has a nodeSelector
	Affinity []string // the path from the site to its node affinity; nil if it has none
	// Given is how many steps of Path must exist. The rest are created.
	Given int
	// Overrides is set where a field replaces the one at an earlier site, and
	// is inherited from there if it is absent.
	Overrides bool
}

// Pod returns a site with the fields of a pod spec, at a dotted path.
func Pod(path string) Site {
	s := PodAt(strings.Split(strings.ReplaceAll(path, "?", ""), "."))
	if i := strings.LastIndexByte(path, '?'); i >= 0 {
		s.Given = max(s.Given, strings.Count(path[:i], ".")+1)
	}
	return s
}

// PodAt returns a site with the fields of a pod spec.
func PodAt(path []string) Site {
	s := Site{Path: path, Selector: true, Affinity: []string{"affinity", "nodeAffinity"}}
	for i, step := range path {
		if IsIndex(step) {
			s.Given = i + 1
		}
	}
	return s
}

// IsIndex reports whether a step of a path goes into a list.
func IsIndex(step string) bool {
	return step == Every || step != "" && strings.Trim(step, "0123456789") == ""
}

// Group returns the group of an API version, which is "" for the core group.
func Group(apiVersion string) string {
	group, _, _ := strings.Cut(apiVersion, "/")
	if group == apiVersion && !strings.Contains(group, ".") {
		return ""
	}
	return group
}

// Lookup finds a kind. Without an API version the built-in kind wins.
func Lookup(apiVersion, name string) (found Kind, ok bool) {
	for _, k := range table {
		switch {
		case !strings.EqualFold(k.Name, name):
		case apiVersion == k.APIVersion:
			return k, len(k.Sites) > 0
		case !ok && (apiVersion == "" || Group(apiVersion) == Group(k.APIVersion)):
			found = k
			ok = true
		}
	}
	return found, len(found.Sites) > 0
}

// All returns the kinds that place pods.
func All() []Kind {
	return slices.DeleteFunc(slices.Clone(table), func(k Kind) bool { return len(k.Sites) == 0 })
}

// At returns the site of k at a path that a user gave, or else a pod spec there.
func (k Kind) At(path []string) Site {
	site := PodAt(slices.Clone(path))
	for _, s := range k.Sites {
		if slices.EqualFunc(s.Path, path, func(a, b string) bool { return a == b || a == Every && IsIndex(b) }) {
			site.Selector = s.Selector
			site.Affinity = s.Affinity
		}
	}
	return site
}

// Unknown returns the error for a kind that Lookup does not find.
func Unknown(apiVersion, name string) error {
	const advice = "give the path of the map that holds its tolerations"
	if name == "" {
		return fmt.Errorf("no kind is given; name one, such as Deployment, or %s", advice)
	}
	var names []string
	for _, k := range All() {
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

// IsBuiltinGroup reports whether an API version is Kubernetes' own. The retired
// group "extensions" is not counted, so that its workloads get a warning.
func IsBuiltinGroup(apiVersion string) bool {
	group := Group(apiVersion)
	return group != "extensions" && (!strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io"))
}
