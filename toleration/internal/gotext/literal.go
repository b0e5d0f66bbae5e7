package gotext

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"tolerate.example/tolerate/internal/rule/entry"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/tree"
)

// Go's parser is given the text between a wrapper and a closing brace.
const (
	// sliceWrapper lets the text be one literal or several, with or without
	// their types and a last comma.
	sliceWrapper = "[]T{"

	// entryWrapper lets the text be the fields of one literal.
	entryWrapper = "T{"
)

// literalReader turns Go's syntax tree into a list of maps.
type literalReader struct {
	kind    entry.Kind
	text    lex.Word
	wrapper string
	list    *tree.Node // the entries so far
}

func readLiteral(kind entry.Kind, text lex.Word, wrapper string) (*tree.Node, *source.Error) {
	// To Go, a lone "\r" ends no line.
	text.Text = strings.ReplaceAll(text.Text, "\r", "\n")
	r := literalReader{kind: kind, text: text, wrapper: wrapper, list: tree.NewList()}

	root, err := r.parse()
	if err != nil {
		return nil, err
	}
	if err := r.addEntries(root); err != nil {
		return nil, err
	}

	return r.list, nil
}

func (r *literalReader) parse() (ast.Expr, *source.Error) {
	// The closing brace goes right after the last token. A comment would swallow
	// it, and after a line break Go would ask for a comma.
	end, fault := r.scan()
	if fault != nil {
		return nil, fault
	}

	// %#v prints a nil time as <nil>, which is not Go. The blanks keep positions.
	code := r.wrapper + strings.ReplaceAll(r.text.Text[:end], ":"+lex.Nil, ": nil ") + "}"

	root, err := parser.ParseExprFrom(token.NewFileSet(), "", code, parser.SkipObjectResolution)
	if err != nil {
		return nil, r.syntaxError(err)
	}

	return root, nil
}

// syntaxError reports the parser's first complaint. The later ones mostly follow from it.
func (r *literalReader) syntaxError(err error) *source.Error {
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return source.Errorf(r.text.At, "", "invalid Go: %w", err)
	}

	at := r.text.At + r.offsetInText(list[0].Pos.Offset)

	return source.Errorf(at, "", "invalid Go: %s", source.Clip(list[0].Msg))
}

// scan returns where the last token ends. It refuses nesting past the limit,
// and a bracket that would close the wrapper.
func (r *literalReader) scan() (end int, err *source.Error) {
	file := token.NewFileSet().AddFile("", -1, len(r.text.Text))

	// The scanner needs no error handler, since the parser meets the same tokens and reports them.
	var tokens scanner.Scanner
	tokens.Init(file, []byte(r.text.Text), nil, 0)

	depth := 0
	for {
		pos, tok, spelling := tokens.Scan()
		switch tok {
		case token.EOF:
			return min(end, len(r.text.Text)), nil
		case token.SEMICOLON:
			continue
		case token.LBRACE, token.LBRACK, token.LPAREN:
			depth++
		case token.RBRACE, token.RBRACK, token.RPAREN:
			depth--
		}

		at := file.Offset(pos)
		if depth > tree.MaxDepth {
			return 0, tree.TooDeep(r.text.At + at)
		}
		if depth < 0 {
			return 0, source.Errorf(r.text.At+at, tok.String(), "invalid Go: this %s closes nothing", tok)
		}

		// The scanner gives no spelling for punctuation.
		end = at + len(cmp.Or(spelling, tok.String()))
	}
}

// offsetInText converts an offset in the wrapped code. One in the wrapper moves
// to the nearest end of the text.
func (r *literalReader) offsetInText(offset int) int {
	return min(max(offset-len(r.wrapper), 0), len(r.text.Text))
}

// word returns the text of a part of the syntax tree.
func (r *literalReader) word(n ast.Node) lex.Word {
	// Positions count from 1.
	return r.text.Slice(r.offsetInText(int(n.Pos())-1), r.offsetInText(int(n.End())-1))
}

// addEntries reads a slice or one entry.
func (r *literalReader) addEntries(expr ast.Expr) *source.Error {
	if pointer, ok := expr.(*ast.UnaryExpr); ok && pointer.Op == token.AND {
		expr = pointer.X
	}
	if conversion, ok := expr.(*ast.CallExpr); ok && isNilSlice(conversion) {
		return checkKind(r.kind, r.word(conversion.Fun))
	}

	literal, ok := expr.(*ast.CompositeLit)
	if !ok {
		return r.notLiteral(expr)
	}

	var name lex.Word
	if literal.Type != nil {
		name = r.word(literal.Type)
	}
	if err := checkKind(r.kind, name); err != nil {
		return err
	}

	if !isSliceType(literal.Type, name.Text) {
		return r.addEntry(literal)
	}
	for _, element := range literal.Elts {
		if err := r.addEntries(element); err != nil {
			return err
		}
	}

	return nil
}

// isSliceType reports whether a literal of this type holds several entries. A
// named type is taken for a slice if it is called List, or has a plural name.
func isSliceType(typ ast.Expr, name string) bool {
	_, hasBrackets := typ.(*ast.ArrayType)

	return hasBrackets || strings.HasSuffix(name, ".List") || strings.HasSuffix(name, "s")
}

// isNilSlice recognises []T(nil), which is what %#v prints for a nil slice.
func isNilSlice(conversion *ast.CallExpr) bool {
	if len(conversion.Args) != 1 || nameOf(conversion.Args[0]) != "nil" {
		return false
	}

	_, hasBrackets := conversion.Fun.(*ast.ArrayType)
	name := nameOf(conversion.Fun)

	return hasBrackets || name == "List" || name == "Taints"
}

// addEntry reads a struct or a map.
func (r *literalReader) addEntry(literal *ast.CompositeLit) *source.Error {
	names := r.kind.Fields()
	fields := tree.NewMap()

	for i, element := range literal.Elts {
		key := &tree.Node{}
		expr := element
		pair, isNamed := element.(*ast.KeyValueExpr)

		switch {
		case isNamed:
			key.Text = r.word(pair.Key).Unquote().Text
			expr = pair.Value
		case len(literal.Elts) == len(names):
			key.Text = names[i]
		default:
			return r.word(element).Errorf("without their names, a %s has all of its %d fields", r.kind, len(names))
		}

		value, err := r.value(expr)
		if err != nil {
			return err
		}
		fields.Kids = append(fields.Kids, key.Between(r.word(element).At, r.word(expr).At), value)
	}

	whole := r.word(literal)
	r.list.Kids = append(r.list.Kids, fields.Between(whole.At, whole.End()))

	return nil
}

func (r *literalReader) notLiteral(expr ast.Expr) *source.Error {
	word := r.word(expr)

	return word.Errorf("%s is not a literal or a constant of core/v1, so its value is not in this text", word)
}

// nameOf returns the x of x, pkg.x or pkg.x[T], and "" for any other expression.
func nameOf(expr ast.Expr) string {
	if generic, ok := expr.(*ast.IndexExpr); ok {
		expr = generic.X
	}

	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	default:
		return ""
	}
}
