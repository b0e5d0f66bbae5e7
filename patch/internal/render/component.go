package render

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// kustomizeAppend prints a Component that adds tolerations to a list, whether or
// not that list exists. No patch can do that.
//
// It relies on a replacement whose field path selects no item, such as
// tolerations.[key=__append__]. Kustomize then creates the item, and overwrites
// it with the replacement's source. So each toleration gets one replacement.
func kustomizeAppend(jobs []Job) (string, error) {
	patches := tree.NewList()
	targets := tree.NewList()
	for _, j := range jobs {
		if j.Placement.Has(site.NodeAffinity) {
			return "", source.Unsupported("kustomize cannot narrow node affinity without seeing it; " +
				"use the kustomize format with the current manifests")
		}

		// A map merges without being seen, so the selector is an ordinary patch.
		j.Values = valuesOf(codec.Placement{NodeSelector: j.Placement.NodeSelector})
		e, err := j.Entry()
		if err != nil {
			return "", err
		}
		if len(e.Settings) > 0 {
			patches.Kids = append(patches.Kids, InlinePatch(e.Selection(), AsText(e.Body())))
		}

		target, err := appendingTarget(e.Destination)
		if err != nil {
			return "", err
		}
		targets.Kids = append(targets.Kids, target)
	}

	component := header("kustomize.config.k8s.io/v1alpha1", "Component", nil)
	tolerations := jobs[0].Placement.Tolerations // the same in every blind job
	if len(tolerations) == 0 {
		return component.Add("patches", patches).YAML(), nil
	}

	holder := newTolerationHolder(shape.Tolerations(tolerations), targets)
	patches.Kids = append(patches.Kids, holder.patch())
	component.
		Add("configMapGenerator", tree.NewList(holder.generator())).
		Add("patches", patches).
		Add("replacements", holder.replacements())
	return component.YAML(), nil
}

// appendingTarget returns the target of a replacement that appends to the tolerations at a destination.
func appendingTarget(d Destination) (*tree.Node, error) {
	const fieldPathSyntax = `.[]\*=`

	steps := slices.Concat(d.Steps, d.Site.Fields[site.Tolerations])
	if strings.ContainsAny(strings.Join(steps, ""), fieldPathSyntax) {
		return nil, source.Unsupported("a kustomize replacement cannot hold the path %q", d.Steps)
	}

	fieldPath := strings.Join(steps, ".") + ".[key=__append__]"
	target := tree.NewMap().
		Add("select", d.Selection()).
		Add("fieldPaths", tree.NewList(tree.String(fieldPath))).
		Add("options", tree.NewMap().Add("create", tree.True()))
	return target, nil
}

// tolerationHolder is a ConfigMap that holds the tolerations, since a replacement
// can only copy from a resource. It stays out of the build's output.
type tolerationHolder struct {
	name        *tree.Node
	tolerations *tree.Node
	targets     *tree.Node // of each replacement
}

func newTolerationHolder(tolerations, targets *tree.Node) tolerationHolder {
	// Two components in one build must not share the ConfigMap's name.
	sum := sha256.Sum256([]byte(tolerations.JSON() + targets.JSON()))
	name := fmt.Sprintf("%s-%x", wellknown.Placement, sum[:5])

	return tolerationHolder{name: tree.Keyword(name), tolerations: tolerations, targets: targets}
}

// generator returns the item of configMapGenerator that makes the ConfigMap.
func (h tolerationHolder) generator() *tree.Node {
	options := tree.NewMap().
		Add("disableNameSuffixHash", tree.True()).
		Add("annotations", shape.Labels(map[string]string{"config.kubernetes.io/local-config": "true"}))
	return tree.NewMap().Add("name", h.name).Add("options", options)
}

// patch returns the patch that puts the tolerations into the ConfigMap. A generator can only give it strings.
func (h tolerationHolder) patch() *tree.Node {
	add := operation("add", []string{"tolerations"}, h.tolerations)
	return InlinePatch(h.selection(), AsText(tree.NewList(add)))
}

// replacements returns one for each toleration, which copies it to all the targets.
func (h tolerationHolder) replacements() *tree.Node {
	all := tree.NewList()
	for i := range h.tolerations.Items() {
		from := h.selection().Add("fieldPath", tree.Keyword("tolerations."+strconv.Itoa(i)))
		all.Kids = append(all.Kids, tree.NewMap().Add("source", from).Add("targets", h.targets))
	}
	return all
}

func (h tolerationHolder) selection() *tree.Node {
	return tree.NewMap().Add("kind", tree.Keyword("ConfigMap")).Add("name", h.name)
}

func refuseCurrentObjects(merge) (string, error) {
	return "", source.Unsupported("kustomize-append always keeps existing tolerations, and takes no current objects")
}
