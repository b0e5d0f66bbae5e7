package render

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/shape"
	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Entry is an item of a Kustomization's patches.
type Entry struct {
	Destination
	Settings []Setting
}

// Entry returns the job as an entry. It needs a kind: without one, kustomize would
// write the path into every object that the rest of the target matches, Services included.
func (j Job) Entry() (Entry, error) {
	if j.Kind == "" {
		return Entry{}, errors.New("a kustomize target needs a kind, such as Deployment")
	}
	j.Values = j.merging()
	d, settings, err := j.settle()
	return Entry{d, settings}, err
}

// Selection returns a target for kustomize, which reads all but the label
// selector as regular expressions.
func (d Destination) Selection() *tree.Node {
	literal := func(s string) *tree.Node { return shape.Optional(regexp.QuoteMeta(s), tree.Keyword) }
	group := manifest.Group(d.APIVersion)
	n := tree.NewMap().Add("group", literal(group))
	if group == "" {
		n.Add("version", literal(d.APIVersion)) // the nearest thing to naming the core group
	}
	return n.Add("kind", literal(d.Kind)).
		Add("namespace", optional(regexp.QuoteMeta(d.Namespace))).
		Add("name", optional(regexp.QuoteMeta(d.Name))).
		Add("labelSelector", optional(d.LabelSelector))
}

// Body returns the entry's patch. Given a target, kustomize ignores the patch's
// name, which is therefore free to mark the entry as ours.
func (e Entry) Body() *tree.Node {
	return with(Header(e.APIVersion, e.Kind, tree.NewMap().Add("name", tree.Keyword(wellknown.Placement))), e.Settings)
}

// Node returns the entry in the inline shape that Flux and Argo CD take too.
func (e Entry) Node(embed func(*tree.Node) *tree.Node) *tree.Node {
	return tree.NewMap().Add("target", e.Selection()).Add("patch", embed(e.Body()))
}

// AsText returns a scalar that holds n as YAML.
func AsText(n *tree.Node) *tree.Node { return tree.Literal(n.YAML()) }

// NewKustomization returns an empty Kustomization.
func NewKustomization() *tree.Node {
	return Header("kustomize.config.k8s.io/v1beta1", "Kustomization", nil)
}

func kustomization(jobs []Job, embed func(*tree.Node) *tree.Node) (*tree.Node, error) {
	patches := tree.NewList()
	for _, j := range jobs {
		e, err := j.Entry()
		if err != nil {
			return nil, err
		}
		patches.Kids = append(patches.Kids, e.Node(embed))
	}
	return NewKustomization().Add("patches", patches), nil
}

func kustomize(jobs []Job) (string, error) {
	k, err := kustomization(jobs, AsText)
	if err != nil {
		return "", err
	}
	return k.YAML(), nil
}

// kustomizeAppend relies on a replacement whose field path selects no item:
// kustomize then creates one, and overwrites it with the source. The source is
// a ConfigMap that stays out of the output.
func kustomizeAppend(jobs []Job) (string, error) {
	p := jobs[0].Placement
	if p.Has(site.NodeAffinity) {
		return "", source.Unsupported("kustomize cannot narrow node affinity without seeing it; use the kustomize format with the current manifests")
	}
	patches := tree.NewList()
	destinations := tree.NewList()
	for _, j := range jobs {
		// A map merges without being seen, so the selector is an ordinary patch.
		j.Values = valuesOf(codec.Placement{NodeSelector: p.NodeSelector})
		e, err := j.Entry()
		if err != nil {
			return "", err
		}
		if len(e.Settings) > 0 {
			patches.Kids = append(patches.Kids, e.Node(AsText))
		}
		steps := slices.Concat(e.Steps, e.Site.Fields[site.Tolerations])
		if strings.ContainsAny(strings.Join(steps, ""), `.[]\*=`) {
			return "", source.Unsupported("a kustomize replacement cannot hold the path %q", e.Steps)
		}
		path := strings.Join(steps, ".") + ".[key=__append__]"
		destinations.Kids = append(destinations.Kids, tree.NewMap().
			Add("select", e.Selection()).
			Add("fieldPaths", tree.NewList(tree.String(path))).
			Add("options", tree.NewMap().Add("create", tree.True())))
	}
	component := Header("kustomize.config.k8s.io/v1alpha1", "Component", nil)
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
		Add("patch", AsText(tree.NewList(operation("add", []string{"tolerations"}, list)))))
	replacements := tree.NewList()
	for i := range p.Tolerations {
		replacements.Kids = append(replacements.Kids, tree.NewMap().
			Add("source", holder().Add("fieldPath", tree.Keyword("tolerations."+strconv.Itoa(i)))).
			Add("targets", destinations))
	}
	return component.Add("patches", patches).Add("replacements", replacements).YAML(), nil
}
