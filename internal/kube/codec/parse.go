package codec

import (
	"errors"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/manifest"
	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/paste"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
	"tolerate.example/tolerate/nodeselector"
	"tolerate.example/tolerate/toleration"
)

// ParseText is [Parse] for a text that is not parsed yet. Like toleration.ParseList, it also takes a fragment cut from
// the middle of JSON, and a stream of documents of which at most one has a placement.
func ParseText(text string) (Placement, *source.Error) {
	roots, err := paste.Roots(text)
	if err != nil {
		return Placement{}, err
	}
	if len(roots) == 1 {
		return Parse(paste.Text{Source: text}, roots[0])
	}

	var items []*tree.Node
	hasPlacement := false
	for _, root := range roots {
		if len(appendHolders(nil, root)) > 0 {
			if hasPlacement {
				return Placement{}, source.Errorf(root.Start, "", "expected one document, but here is another")
			}
			hasPlacement = true
		}
		items = append(items, entry.Items(root)...)
	}
	return Parse(paste.Text{Source: text}, tree.NewList(items...))
}

// Parse reads a placement file, a list of tolerations, or any document with one pod spec, whose other fields it passes
// over. It forgives what the other parsers do, and validates with every feature on. root is the tree of text.
//
// It finds and reads tolerations as toleration.ParseList does, with two differences. It refuses a document whose other
// fields are wrong for a placement. And in a pasted map that has a placement's key, such as "nodeSelector", only that
// map's own "tolerations" count.
func Parse(text paste.Text, root *tree.Node) (Placement, *source.Error) {
	found, err := findFields(root)
	if err != nil {
		return Placement{}, err
	}

	affinity, err := parseAffinity(found[site.NodeAffinity])
	if err != nil {
		return Placement{}, err
	}

	selector, err := parseSelector(text, found[site.NodeSelector])
	if err != nil {
		return Placement{}, err
	}

	tolerations, err := parseTolerations(text, found[site.Tolerations])
	if err != nil {
		return Placement{}, err
	}
	return Placement{Tolerations: tolerations, NodeSelector: selector, NodeAffinity: affinity}, nil
}

func parseAffinity(n *tree.Node) (*corev1.NodeAffinity, *source.Error) {
	var reader forgivingReader
	affinity := reader.validAffinity(n, field.NewPath(string(site.NodeAffinity)))
	return affinity, firstError(reader.Faults)
}

// parseSelector reads a map of labels, or a string such as "pool=batch".
func parseSelector(text paste.Text, n *tree.Node) (nodeselector.Labels, *source.Error) {
	if n.Type() == tree.Text {
		selector, err := nodeselector.Parse(n.Text)
		return selector, errorInString(text, n, err)
	}

	var reader forgivingReader
	selector := reader.validLabels(n, field.NewPath(string(site.NodeSelector)))
	return selector, firstError(reader.Faults)
}

// parseTolerations reads a list, one entry in its place, a map of named entries, or a string in any notation.
func parseTolerations(text paste.Text, n *tree.Node) (toleration.List, *source.Error) {
	if n.Type() == tree.Text {
		list, err := toleration.ParseList(n.Text)
		return list, errorInString(text, n, err)
	}

	items, areNamed := entry.NamedItems(n)
	if !areNamed {
		items = entry.Items(n)
	}

	var list toleration.List
	for _, item := range items {
		more, err := parseItem(text, item, field.NewPath(string(site.Tolerations)).Index(len(list)))
		if err != nil {
			return nil, err
		}

		list = append(list, more...)
		if len(list) > lex.MaxEntries {
			return nil, lex.TooMany(lex.Word{Text: item.Token(), At: item.Start})
		}
	}
	return list, nil
}

// parseItem reads an item of a list of tolerations: a map for one entry, or a string for any number of them.
func parseItem(text paste.Text, item *tree.Node, path *field.Path) (toleration.List, *source.Error) {
	// A blank string is more likely a value that went missing than an empty list, so it is refused below.
	if item.Type() == tree.Text && !tree.IsBlank(item.Text) {
		return parseTolerations(text, item)
	}

	written, err := entry.FromNode(entry.Toleration, item)
	if err != nil {
		return nil, err
	}
	parsed, err := written.Read()
	if err != nil {
		return nil, err
	}

	// A Decoder lets a value with a variable pass, as it does in a manifest.
	var decoder Decoder
	decoder.Invalid(item, path, toleration.From(parsed).Validate(path, EveryFeature()))
	return toleration.List{parsed}, firstError(decoder.Faults)
}

// errorInString turns another parser's error about the string n into one about the whole text. It keeps nil as nil.
func errorInString(text paste.Text, n *tree.Node, err error) *source.Error {
	if err == nil {
		return nil
	}

	var refusal *toleration.ParseError
	if errors.As(err, &refusal) {
		return text.Moved(n, (*source.Located)(refusal))
	}
	return &source.Error{At: n.Start, Err: err}
}

// firstError returns the first of the faults, or nil.
func firstError(faults manifest.Faults) *source.Error {
	if len(faults) == 0 {
		return nil
	}
	return faults[0].AsError()
}
