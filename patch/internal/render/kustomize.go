package render

import (
	"errors"
	"regexp"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/tree"
)

// Entry returns the job as an item of a Kustomization's patches.
//
// It needs a kind. Without one, kustomize would write the path into every object
// that the rest of the target matches, Services included.
func (j Job) Entry() (Entry, error) {
	if j.Kind == "" {
		return Entry{}, errors.New("a kustomize target needs a kind, such as Deployment")
	}

	j.Values = j.valuesWithNulls()
	return j.settle()
}

// Selection returns a target for kustomize, which reads all but the label
// selector as regular expressions.
func (d Destination) Selection() *tree.Node {
	group := manifest.Group(d.APIVersion)
	target := tree.NewMap().Add("group", literalPattern(group, tree.Keyword))
	if group == "" {
		// An empty group matches every group, so the version is the nearest thing to naming the core group.
		target.Add("version", literalPattern(d.APIVersion, tree.Keyword))
	}

	return target.
		Add("kind", literalPattern(d.Kind, tree.Keyword)).
		Add("namespace", literalPattern(d.Namespace, tree.String)).
		Add("name", literalPattern(d.Name, tree.String)).
		Add("labelSelector", shape.Optional(d.LabelSelector, tree.String))
}

// literalPattern returns the regular expression that matches just one word, or nil for the empty word.
func literalPattern(word string, scalar func(string) *tree.Node) *tree.Node {
	return shape.Optional(regexp.QuoteMeta(word), scalar)
}

// Body returns the entry's patch. Given a target, kustomize ignores the patch's
// name, which is therefore free to mark the entry as ours.
func (e Entry) Body() *tree.Node {
	metadata := tree.NewMap().Add("name", tree.Keyword(wellknown.Placement))
	return withSettings(header(e.APIVersion, e.Kind, metadata), e.Settings)
}

// InlinePatch returns an item of a list of patches, in the shape that Flux and Argo CD take too.
func InlinePatch(target, patch *tree.Node) *tree.Node {
	return tree.NewMap().Add("target", target).Add("patch", patch)
}

// AsText returns a scalar that holds n as YAML.
func AsText(n *tree.Node) *tree.Node {
	return tree.Literal(n.YAML())
}

// NewKustomization returns an empty Kustomization.
func NewKustomization() *tree.Node {
	return header("kustomize.config.k8s.io/v1beta1", "Kustomization", nil)
}

// kustomization returns a Kustomization with a patch for each job. Kustomize
// takes a patch as a string, which asString makes of its tree.
func kustomization(jobs []Job, asString func(*tree.Node) *tree.Node) (*tree.Node, error) {
	patches := tree.NewList()
	for _, j := range jobs {
		e, err := j.Entry()
		if err != nil {
			return nil, err
		}
		patches.Kids = append(patches.Kids, InlinePatch(e.Selection(), asString(e.Body())))
	}
	return NewKustomization().Add("patches", patches), nil
}

func kustomize(jobs []Job) (string, error) {
	root, err := kustomization(jobs, AsText)
	if err != nil {
		return "", err
	}
	return root.YAML(), nil
}
