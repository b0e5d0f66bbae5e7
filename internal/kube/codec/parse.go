package codec

import (
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"tolerate.example/tolerate/internal/kube/site"
	"tolerate.example/tolerate/internal/rule/decode"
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

	affinity, err := decode.ValidAffinity(found[site.NodeAffinity], nodeselector.ValidateAffinity)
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

// parseSelector reads a map of labels, or a string such as "pool=batch".
func parseSelector(text paste.Text, n *tree.Node) (nodeselector.Labels, *source.Error) {
	if n.Type() == tree.Text {
		selector, err := nodeselector.Parse(n.Text)
		return selector, errorInString(text, n, err)
	}

	var reader decode.Forgiving
	selector := validLabels(&reader, n, field.NewPath(string(site.NodeSelector)))
	return selector, reader.First()
}

// validLabels reads a map of labels, and notes what the API server would refuse of it. It returns nil for an empty one.
func validLabels(r *decode.Forgiving, n *tree.Node, path *field.Path) nodeselector.Labels {
	if n.IsEmpty() {
		return nil
	}
	if n.Is(tree.Map) && len(n.Kids)/2 > lex.MaxEntries {
		r.NoteTooMany(n, path)
		return nil
	}

	labels := nodeselector.Labels{}
	r.Pairs(n, path, func(name string, key, value *tree.Node) {
		labels[strings.Clone(name)] = r.Text(value, path.Key(source.Clip(name)))
		if key.Kind != tree.Scalar {
			decode.NoteKeyNotString(&r.Faults, key, path)
		}
	})

	for key, value := range n.Entries() {
		for at, err := range labelErrors(key.Text, key, value, path) {
			decode.NoteRefusal(&r.Faults, at, err)
		}
	}
	return labels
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
	return toleration.List{parsed}, decoder.First()
}

// errorInString turns another parser's error about the string n into one about the whole text. It keeps nil as nil.
func errorInString(text paste.Text, n *tree.Node, err error) *source.Error {
	if err == nil {
		return nil
	}

	var refusal *toleration.ParseError
	if errors.As(err, &refusal) {
		return text.Relocate(n, (*source.Located)(refusal))
	}
	return &source.Error{At: n.Start, Err: err}
}
