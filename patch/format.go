package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/spell"
	"tolerate.example/tolerate/internal/tree"
)

// Format is an output of [Render].
type Format string

// The formats.
const (
	StrategicMerge     Format = "strategic"           // for kubectl patch; built-in kinds only
	MergePatch         Format = "merge"               // for kubectl patch --type merge
	JSONPatch          Format = "json"                // for kubectl patch --type json; replaces the nodeSelector too
	ServerSideApply    Format = "apply"               // partial manifests; each target needs a name
	Kustomize          Format = "kustomize"           // a Kustomization with an inline patch for each target
	KustomizeAppend    Format = "kustomize-append"    // a Component that appends, whether or not the list exists
	HelmValues         Format = "helm"                // a values file
	HelmArgs           Format = "helm-args"           // --set-json arguments, quoted for a POSIX shell
	Terraform          Format = "terraform"           // toleration blocks and node_selector, for the Kubernetes provider
	TerraformKustomize Format = "terraform-kustomize" // the attribute kustomization = yamlencode({…})
	NamespaceDefaults  Format = "namespace"           // a Namespace whose annotations place all of its pods
)

type renderer struct {
	format Format
	render func(p Placement, ts []Target) (string, error)
	merges bool
}

var renderers = []renderer{
	{StrategicMerge, renderStrategic, false},
	{MergePatch, renderMerge, false},
	{JSONPatch, renderJSONPatch, false},
	{ServerSideApply, renderApply, false},
	{Kustomize, renderKustomize, false},
	{KustomizeAppend, renderKustomizeAppend, true},
	{HelmValues, renderHelmValues, false},
	{HelmArgs, renderHelmArgs, false},
	{Terraform, renderTerraform, false},
	{TerraformKustomize, renderTerraformKustomize, false},
	{NamespaceDefaults, renderNamespace, true},
}

// Formats returns all the formats.
func Formats() []Format {
	var all []Format
	for _, r := range renderers {
		all = append(all, r.format)
	}
	return all
}

// Replaces reports whether applying the output discards the tolerations that
// are already there. It is true for an unknown format, to be safe.
func (f Format) Replaces() bool {
	return !slices.ContainsFunc(renderers, func(r renderer) bool { return r.format == f && r.merges })
}

// Render prints a placement for another tool, if it is valid with every feature
// on. It cannot see the current objects, so most formats replace their
// tolerations; see [Format.Replaces], and prefer [Diff] or [EditYAML] where they
// apply. Fields that p leaves empty are left out, and so are untouched.
//
// Patches need a target with a known kind, or with a path. Helm's formats take a
// target's path as the prefix of their keys, and NamespaceDefaults its namespace.
func Render(f Format, p Placement, ts ...Target) ([]byte, error) {
	i := slices.IndexFunc(renderers, func(r renderer) bool { return r.format == f })
	if i < 0 {
		if meant := spell.Nearest(string(f), Formats()); meant != "" {
			return nil, fmt.Errorf("unknown format %q; did you mean %q?", f, meant)
		}
		return nil, fmt.Errorf("unknown format %q; use %s", f, spell.Or(Formats()))
	}
	p, err := p.renderable()
	if err != nil {
		return nil, err
	}
	text, err := renderers[i].render(p, orAny(ts))
	if err != nil {
		return nil, err
	}
	return []byte(text), nil
}

func orAny(ts []Target) []Target {
	if len(ts) == 0 {
		return []Target{{}}
	}
	return ts
}

// renderable returns p without an empty affinity, or an error if it is empty or invalid.
func (p Placement) renderable() (Placement, error) {
	if !hasAffinity(p.NodeAffinity) {
		p.NodeAffinity = nil
	}
	if len(p.Tolerations) == 0 && len(p.NodeSelector) == 0 && p.NodeAffinity == nil {
		return p, errors.New("the placement is empty; give tolerations, a node selector or node affinity")
	}
	return p, p.validate()
}

// aim is a target whose kind and site are settled.
type aim struct {
	Target
	site    kinds.Site
	builtin bool
}

// aimAt settles a target without seeing an object, which is possible only where
// the kind has one site, outside any list.
func aimAt(t Target) (aim, error) {
	kind, known := kinds.Lookup(t.APIVersion, t.Kind)
	a := aim{Target: t, builtin: kind.Builtin}
	if known {
		a.Kind = kind.Name
		if !strings.Contains(t.APIVersion, "/") {
			a.APIVersion = kind.APIVersion
		}
	}
	switch {
	case slices.Contains(t.Path, ""):
		return a, fmt.Errorf("the path %q has an empty step", strings.Join(t.Path, "."))
	case len(t.Path) > 0:
		a.site = kind.At(t.Path)
	case !known:
		return a, kinds.Unknown(t.APIVersion, t.Kind)
	case len(kind.Sites) > 1:
		var paths []string
		for _, s := range kind.Sites {
			paths = append(paths, strings.Join(s.Path, "."))
		}
		return a, source.Unsupported("a %s has several placements, and a blind patch cannot tell which exist; edit the object itself, or give one path: %s", kind.Name, spell.Or(paths))
	default:
		a.site = kind.Sites[0]
	}
	if slices.ContainsFunc(a.site.Path, kinds.IsIndex) {
		return a, source.Unsupported("%s is inside a list, which a blind patch would replace; edit the object itself", tree.PathString(a.site.Path))
	}
	_, err := t.selector()
	return a, err
}

// given returns the parts of p that are not empty, with their paths from the
// root of the object.
func given(s kinds.Site, p Placement) ([]part, error) {
	var set []part
	for _, part := range parts(s, p) {
		if part.value != nil && part.path == nil {
			return nil, cannotHold(s, part.name)
		} else if part.value != nil {
			part.path = slices.Concat(s.Path, part.path)
			set = append(set, part)
		}
	}
	return set, nil
}

// fill returns root with p at the site.
func fill(root *tree.Node, s kinds.Site, p Placement) (*tree.Node, error) {
	set, err := given(s, p)
	return with(root, set), err
}

func with(root *tree.Node, set []part) *tree.Node {
	for _, part := range set {
		root = root.With(part.path, part.value)
	}
	return root
}

// header returns the start of a manifest.
func header(apiVersion, kind string, metadata *tree.Node) *tree.Node {
	n := tree.NewMap()
	if apiVersion != "" {
		n.Add("apiVersion", tree.Keyword(apiVersion))
	}
	return n.Add("kind", tree.Keyword(kind)).Add("metadata", metadata)
}

func optional(s string) *tree.Node { return shape.Optional(s, tree.String) }
