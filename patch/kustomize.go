package patch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kinds"
	"tolerate.example/tolerate/internal/shape"
	"tolerate.example/tolerate/internal/source"
	"tolerate.example/tolerate/internal/tree"
	"tolerate.example/tolerate/internal/wellknown"
)

// kustomizeAim needs a kind: without one, kustomize would write the path into
// every object that the rest of the target matches, Services included.
func kustomizeAim(t Target) (aim, error) {
	if t.Kind == "" {
		return aim{}, errors.New("a kustomize target needs a kind, such as Deployment")
	}
	return aimAt(t)
}

// selection returns a target for kustomize, which reads all but the label
// selector as regular expressions.
func (a aim) selection() *tree.Node {
	literal := func(s string) *tree.Node { return shape.Optional(regexp.QuoteMeta(s), tree.Keyword) }
	group := kinds.Group(a.APIVersion)
	n := tree.NewMap().Add("group", literal(group))
	if group == "" {
		n.Add("version", literal(a.APIVersion)) // the nearest thing to naming the core group
	}
	return n.Add("kind", literal(a.Kind)).
		Add("namespace", optional(regexp.QuoteMeta(a.Namespace))).
		Add("name", optional(regexp.QuoteMeta(a.Name))).
		Add("labelSelector", optional(a.LabelSelector))
}

// patchEntry returns an item for a Kustomization's patches, in the inline shape
// that Flux and Argo CD take too. Given a target, kustomize ignores the patch's
// name, which is therefore free to mark the entry as ours.
func (a aim) patchEntry(set []part, embed func(*tree.Node) *tree.Node) *tree.Node {
	body := with(header(a.APIVersion, a.Kind, tree.NewMap().Add("name", tree.Keyword(wellknown.Placement))), set)
	return tree.NewMap().Add("target", a.selection()).Add("patch", embed(body))
}

func asText(n *tree.Node) *tree.Node { return tree.Literal(n.YAML()) }

func newKustomization() *tree.Node {
	return header("kustomize.config.k8s.io/v1beta1", "Kustomization", nil)
}

// blindEntries returns an entry that sets p for each target.
func blindEntries(p Placement, ts []Target) (entries []wantedEntry, _ error) {
	for _, t := range ts {
		a, err := kustomizeAim(t)
		if err != nil {
			return nil, err
		}
		set, err := given(a.site, p)
		if err != nil {
			return nil, err
		}
		entries = append(entries, wantedEntry{a, set})
	}
	return entries, nil
}

func kustomization(p Placement, ts []Target, embed func(*tree.Node) *tree.Node) (*tree.Node, error) {
	entries, err := blindEntries(p, ts)
	return newKustomization().Add("patches", tree.ListOf(entries, func(e wantedEntry) *tree.Node { return e.patchEntry(e.set, embed) })), err
}

func renderKustomize(p Placement, ts []Target) (string, error) {
	k, err := kustomization(p, ts, asText)
	if err != nil {
		return "", err
	}
	return k.YAML(), nil
}

// renderKustomizeAppend relies on a replacement whose field path selects no
// item: kustomize then creates one, and overwrites it with the source. The
// source is a ConfigMap that stays out of the output.
func renderKustomizeAppend(p Placement, ts []Target) (string, error) {
	if p.NodeAffinity != nil {
		return "", source.Unsupported("kustomize cannot narrow node affinity without seeing it; use the kustomize format with the current manifests")
	}
	// A map merges without being seen, so the selector is an ordinary patch.
	entries, err := blindEntries(Placement{NodeSelector: p.NodeSelector}, ts)
	if err != nil {
		return "", err
	}
	patches := tree.NewList()
	destinations := tree.NewList()
	for _, a := range entries {
		if len(a.set) > 0 {
			patches.Kids = append(patches.Kids, a.patchEntry(a.set, asText))
		}
		if strings.ContainsAny(strings.Join(a.site.Path, ""), `.[]\*=`) {
			return "", source.Unsupported("a kustomize replacement cannot hold the path %q", a.site.Path)
		}
		path := strings.Join(a.site.Path, ".") + ".tolerations.[key=__append__]"
		destinations.Kids = append(destinations.Kids, tree.NewMap().
			Add("select", a.selection()).
			Add("fieldPaths", tree.NewList(tree.String(path))).
			Add("options", tree.NewMap().Add("create", tree.True())))
	}
	component := header("kustomize.config.k8s.io/v1alpha1", "Component", nil)
	if len(p.Tolerations) == 0 {
		return component.Add("patches", patches).YAML(), nil
	}

	list := shape.Tolerations(p.Tolerations)
	// Two components in one build must not share the ConfigMap's name.
	sum := sha256.Sum256([]byte(list.JSON() + destinations.JSON()))
	name := tree.Keyword(fmt.Sprintf("%s-%x", wellknown.Placement, sum[:5]))
	holder := func() *tree.Node { return tree.NewMap().Add("kind", tree.Keyword("ConfigMap")).Add("name", name) }
	component.Add("configMapGenerator", tree.NewList(tree.NewMap().Add("name", name).Add("options", tree.NewMap().
		Add("disableNameSuffixHash", tree.True()).
		Add("annotations", shape.Labels(map[string]string{"config.kubernetes.io/local-config": "true"})))))
	patches.Kids = append(patches.Kids, tree.NewMap().
		Add("target", holder()).
		Add("patch", asText(tree.NewList(operation("add", []string{tolerationsField}, list)))))
	replacements := tree.NewList()
	for i := range p.Tolerations {
		replacements.Kids = append(replacements.Kids, tree.NewMap().
			Add("source", holder().Add("fieldPath", tree.Keyword(tolerationsField+"."+strconv.Itoa(i)))).
			Add("targets", destinations))
	}
	return component.Add("patches", patches).Add("replacements", replacements).YAML(), nil
}
