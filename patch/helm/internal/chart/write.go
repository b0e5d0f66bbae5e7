package chart

import (
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/kube/workload"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/toleration"
)

// Write returns the file with a revision of its values, and with every other byte as it was.
func (h *Host) Write(next *tree.Node) ([]byte, error) {
	if next == h.Values {
		return h.file.Encode([]byte(h.file.Text)), nil
	}

	if h.text != nil {
		text, fault := h.rewriteText(next)
		if fault != nil {
			return nil, h.errorInText(fault)
		}
		next = h.text.WithText(text, h.document.Text)
	}

	rewrite := workload.Rewrite{Document: h.document, Next: h.rootWith(next)}
	out, err := workload.Splice(h.file, slices.Values([]workload.Rewrite{rewrite}))
	if err != nil || len(h.path) > 0 {
		return out, err
	}

	// What is left is a values file, which should end as it did.
	file, err := workload.Open(out)
	if err != nil {
		return nil, err
	}

	return file.Encode([]byte(endLike(h.file.Text, withoutEmptyMap(file.Text, h.Values), next))), nil
}

// rootWith returns the document with new values. Values that are empty go, with the maps that only held them.
func (h *Host) rootWith(values *tree.Node) *tree.Node {
	root := h.document.Root.With(h.path, values)
	for depth := len(h.path); depth > len(h.path)-h.optional && root.At(h.path[:depth]...).IsEmpty(); depth-- {
		root = root.With(h.path[:depth], nil)
	}

	return root
}

// withoutEmptyMap takes out the "{}" that is left of indented values once their last key is gone.
// No values at all mean the same to Helm. old is the values as they were.
func withoutEmptyMap(text string, old *tree.Node) string {
	d, fault := tree.Parse(text)
	if fault != nil || d == nil || !d.Root.IsEmpty() || old.Style == tree.Flow {
		return text
	}

	start, end := d.Root.Start, d.Root.End
	if tree.IsBlank(text[source.LineStart(text, start):start] + text[end:source.LineEnd(text, end)]) {
		start, end = source.LineStart(text, start), min(source.NextLine(text, end), len(text))
	}

	return text[:start] + text[end:]
}

// endLike drops the last line break of a text of values if the old one had none, unless a string needs it.
func endLike(old, text string, values *tree.Node) string {
	if source.LineStart(old, len(old)) == len(old) {
		return text
	}

	shorter := strings.TrimSuffix(strings.TrimSuffix(text, "\n"), "\r")
	if d, fault := tree.Parse(shorter); fault != nil || d != nil && !tree.Equal(d.Root, values) {
		return text
	}

	return shorter
}

// rewriteText returns the string of values, changed to read as next.
func (h *Host) rewriteText(next *tree.Node) (string, *source.Error) {
	old := h.text.Text
	if d := h.textDocument; d != nil {
		text, fault := d.Rewrite(next)
		return endLike(old, withoutEmptyMap(old[:d.Start]+text+old[d.End:], d.Root), next), fault
	}

	text, fault := tree.WriteFirst(old, next)

	// A string that is written with "|-" has no line break at its end, and keeps that header.
	if old != "" && !strings.HasSuffix(old, "\n") {
		text = strings.TrimSuffix(text, "\n")
	}

	return text, fault
}

// errorInText gives an error in the string of values its position in the file.
func (h *Host) errorInText(fault *source.Error) error {
	fault.At = h.text.Within(h.document.Text, fault.At)
	return (*toleration.ParseError)(h.document.Locate(fault))
}
