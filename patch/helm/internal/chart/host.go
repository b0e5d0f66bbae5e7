package chart

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"tolerate.example/tolerate/finding"
	"tolerate.example/tolerate/internal/kube/codec"
	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/patch/internal/release"
	"tolerate.example/tolerate/toleration"
)

// Host is a file that holds a user's values.
type Host struct {
	Values          *tree.Node // nil if there are none yet
	Name, Namespace string     // of the Helm release, if they are known

	file  source.File
	doc   *manifest.Document
	id    manifest.ID
	path  []string   // from the document's root to the values
	text  *tree.Node // set if that is a string which holds them
	inner *tree.Document
	notes manifest.Faults
}

// Open finds the values in a file. name picks a release, and chart one of its sources.
func Open(src []byte, name, chart string) (*Host, error) {
	file, err := workload.Open(src)
	if err != nil {
		return nil, err
	}
	all, first, err := release.All(file)
	if err != nil {
		return nil, err
	}
	h := &Host{file: file}
	all = slices.DeleteFunc(all, release.Release.IsKustomization)
	if len(all) == 0 {
		h.Name = name
		if namespace, rest, both := strings.Cut(name, "/"); both {
			h.Namespace = namespace
			h.Name = rest
		}
		return h, h.openFile(first)
	}
	r, err := release.Pick(all, name)
	if err != nil {
		return nil, err
	}
	h.doc = r.Document
	h.id = r.ID
	h.notes = r.Doubts()
	if r.IsHelmRelease() {
		h.checkChart(r.Root.At("spec", "chart", "spec", "chart"), chart)
		err = h.openHelmRelease(r)
	} else {
		err = h.openApplication(r, chart)
	}
	// A generator or Flux may fill these in, and Helm refuses them as they are.
	for _, word := range []*string{&h.Name, &h.Namespace} {
		if len(validation.IsDNS1123Subdomain(*word)) > 0 {
			*word = ""
		}
	}
	return h, err
}

func (h *Host) openFile(d *manifest.Document) error {
	h.doc = cmp.Or(d, manifest.Empty(h.file.Piece))
	h.Values = h.doc.Root
	err := manifest.CheckAlone(h.file, d)
	switch {
	case h.Values.At("apiVersion") != nil && h.Values.At("kind") != nil && cmp.Or(h.Values.At("metadata"), h.Values.At("resources"), h.Values.At("items")) != nil:
		err = h.doc.Locate(source.Errorf(h.Values.Start, "", "this is a %s, and not a chart's values, a HelmRelease or an Application", source.Clip(h.Values.TextAt("kind"))))
	case !h.Values.Is(tree.Map):
		err = h.doc.Locate(notAMap(h.Values))
	}
	if err != nil {
		return (*toleration.ParseError)(err)
	}
	return nil
}

// checkChart warns if a release names another chart than the one that is rendered.
func (h *Host) checkChart(named *tree.Node, chart string) {
	if theirs := path.Base(named.TextAt()); named.TextAt() != "" && chart != "" && theirs != chart && !strings.Contains(theirs, "{") {
		h.notes.Warn(named, nil, finding.OtherChart, "its chart is %s, but the keys were found in %s", source.Clip(theirs), chart)
	}
}

func (h *Host) openMap(r release.Release, steps ...string) error {
	h.path = slices.Concat(r.Path, steps)
	if n := r.Root.At(steps...); !n.IsNull() {
		h.Values = n
	}
	return r.Expect(steps, tree.Object)
}

func (h *Host) openHelmRelease(r release.Release) error {
	spec := r.Root.At("spec")
	h.Name = r.Name
	if target := spec.TextAt("targetNamespace"); target != "" {
		h.Name = target + "-" + r.Name
	}
	h.Name = cmp.Or(spec.TextAt("releaseName"), h.Name)
	h.Namespace = cmp.Or(spec.TextAt("targetNamespace"), r.Namespace)
	h.nameUnseen(r, []string{"spec", "valuesFrom"}, replacesTheirs)
	h.nameUnseen(r, []string{"spec", "chart", "spec", "valuesFiles"}, replacesTheirs)
	if renderers := spec.At("postRenderers"); renderers != nil && codec.IsMentioned(renderers.JSON()) {
		h.notes.Warn(renderers, nil, finding.OtherPatch, "a post-renderer also sets a placement, and its lists replace those from the values")
	}
	return h.openMap(r, "spec", "values")
}

func (h *Host) openApplication(r release.Release, chart string) error {
	s, others, err := r.SourceFor("helm", chart)
	if err != nil {
		return err
	}
	h.notes = append(h.notes, others...)
	h.checkChart(s.At("chart"), chart)
	application := r.Root.At(r.Spec()[:len(r.Spec())-1]...)
	h.Name = cmp.Or(s.TextAt("helm", "releaseName"), application.TextAt("metadata", "name"))
	h.nameUnseen(r, slices.Concat(s.Steps, []string{"helm", "apiVersions"}), "workloads that depend on them were not seen")
	h.Namespace = r.Root.TextAt(append(r.Spec(), "destination", "namespace")...)
	below := func(name string) []string { return slices.Concat(s.Steps, []string{"helm", name}) }
	h.nameUnseen(r, below("valueFiles"), replacesTheirs)
	h.nameUnseen(r, below("parameters"), beatsOurs)
	h.nameUnseen(r, below("fileParameters"), beatsOurs)
	// Once there is a valuesObject, Argo CD drops the whole of values.
	if !s.At("helm", "valuesObject").IsNull() || s.At("helm", "values").IsNull() {
		return h.openMap(r, below("valuesObject")...)
	}
	if err := r.Expect(below("values"), tree.Text); err != nil {
		return err
	}
	h.path = slices.Concat(r.Path, below("values"))
	h.text = s.At("helm", "values")
	var fault *source.Error
	h.inner, fault = tree.Parse(h.text.Text)
	if h.inner != nil {
		h.Values = h.inner.Root
	}
	if h.Values != nil && !h.Values.Is(tree.Map) {
		fault = notAMap(h.Values)
	}
	return h.inText(fault)
}

// inText places an error in the string of values, which may be nil, in the file.
func (h *Host) inText(fault *source.Error) error {
	if fault == nil {
		return nil
	}
	fault.At = h.text.Within(h.doc.Text, fault.At)
	return (*toleration.ParseError)(h.doc.Locate(fault))
}

// What becomes of values that cannot be seen.
const (
	replacesTheirs = "a list that is written here replaces theirs, so copy any that they set into it"
	beatsOurs      = "they win over what is written here, so see that they set no placement"
)

func (h *Host) nameUnseen(r release.Release, steps []string, consequence string) {
	n := r.Root.At(steps...)
	if n.IsEmpty() {
		return
	}
	var names []string
	for _, item := range n.Items() {
		names = append(names, cmp.Or(item.TextAt("name"), item.TextAt()))
	}
	h.notes.Warn(n, manifest.FieldPath(steps), finding.UnseenValues, "the chart was rendered without %s; %s", source.Clip(strings.Join(names, ", ")), consequence)
}

// Warnings returns what may keep the values from having their effect.
func (h *Host) Warnings() (all []workload.Finding) {
	for _, f := range h.notes {
		all = append(all, workload.Finding{Fault: f, Position: h.doc.Positions([]int{f.Node.Start})[0], Target: workload.TargetOf(h.id)})
	}
	return all
}

// Write returns the file with a revision of its values.
func (h *Host) Write(next *tree.Node) ([]byte, error) {
	if next == h.Values {
		return h.file.Encode([]byte(h.file.Text)), nil
	}
	if h.text != nil {
		text, fault := h.rewriteText(next)
		if fault != nil {
			return nil, h.inText(fault)
		}
		next = h.text.WithText(text, h.doc.Text)
	}
	return workload.Splice(h.file, slices.Values([]workload.Rewrite{{Document: h.doc, Next: h.doc.Root.With(h.path, next)}}))
}

func (h *Host) rewriteText(next *tree.Node) (string, *source.Error) {
	old := h.text.Text
	if h.inner != nil {
		text, fault := h.inner.Rewrite(next)
		return old[:h.inner.Start] + text + old[h.inner.End:], fault
	}
	text, fault := tree.Begin(old, next)
	if old != "" && !strings.HasSuffix(old, "\n") {
		text = strings.TrimSuffix(text, "\n") // as "|-" has it
	}
	return text, fault
}
