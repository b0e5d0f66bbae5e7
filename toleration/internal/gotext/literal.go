package gotext

import (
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

// The text is parsed as the elements of a slice, so that it may be one literal
// or several, with or without their types and a last comma; or else as the fields of one.
const (
	sliceWrapper = "[]T{"
	entryWrapper = "T{"
)

// literalReader turns Go's syntax tree into ours.
type literalReader struct {
	kind    entry.Kind
	text    lex.Word
	list    *tree.Node
	wrapper string // what the parser was given before the text
}

func readLiteral(kind entry.Kind, text lex.Word, wrapper string) (*tree.Node, *source.Error) {
	text.Text = strings.ReplaceAll(text.Text, "\r", "\n") // to Go, "\r" ends no line
	r := literalReader{kind: kind, text: text, list: tree.NewList(), wrapper: wrapper}
	end, err := r.scan()
	if err != nil {
		return nil, err
	}
	// %#v prints a nil time as <nil>, which is not Go. The blanks keep positions.
	code := strings.ReplaceAll(text.Text[:end], ":"+lex.Nil, ": nil ")
	root, failure := parser.ParseExprFrom(token.NewFileSet(), "", wrapper+code+"}", parser.SkipObjectResolution)
	if list := (scanner.ErrorList{}); errors.As(failure, &list) {
		at := min(max(list[0].Pos.Offset-len(wrapper), 0), len(text.Text))
		return nil, source.Errorf(text.At+at, "", "invalid Go: %s", source.Clip(list[0].Msg))
	}
	return r.list, r.entries(root)
}

// scan enforces the limit on nesting, and returns where the last token ends.
func (r *literalReader) scan() (end int, _ *source.Error) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(r.text.Text))
	s.Init(file, []byte(r.text.Text), nil, 0)
	depth := 0
	for {
		pos, tok, spelling := s.Scan()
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
		switch {
		case depth > tree.MaxDepth:
			return 0, tree.TooDeep(r.text.At + at)
		case depth < 0:
			return 0, source.Errorf(r.text.At+at, tok.String(), "invalid Go: this %s closes nothing", tok)
		case spelling == "":
			spelling = tok.String()
		}
		end = at + len(spelling)
	}
}

// word returns the text of a part of the syntax tree.
func (r *literalReader) word(n ast.Node) lex.Word {
	offset := func(p token.Pos) int { return min(max(int(p)-1-len(r.wrapper), 0), len(r.text.Text)) }
	return r.text.Slice(offset(n.Pos()), offset(n.End()))
}

// entries reads a slice or one entry.
func (r *literalReader) entries(e ast.Expr) *source.Error {
	if pointer, ok := e.(*ast.UnaryExpr); ok && pointer.Op == token.AND {
		e = pointer.X
	}
	if conversion, ok := e.(*ast.CallExpr); ok && isNilSlice(conversion) {
		return checkKind(r.kind, r.word(conversion.Fun))
	}
	composite, ok := e.(*ast.CompositeLit)
	if !ok {
		return r.notLiteral(e)
	}
	var typeName lex.Word
	if composite.Type != nil && composite.Lbrace > token.Pos(len(r.wrapper)) {
		typeName = r.word(composite.Type)
	}
	if err := checkKind(r.kind, typeName); err != nil {
		return err
	}
	if _, isSlice := composite.Type.(*ast.ArrayType); !isSlice && !strings.HasSuffix(typeName.Text, ".List") && !strings.HasSuffix(typeName.Text, "s") {
		return r.entry(composite)
	}
	for _, element := range composite.Elts {
		if err := r.entries(element); err != nil {
			return err
		}
	}
	return nil
}

func isNilSlice(conversion *ast.CallExpr) bool {
	_, isSlice := conversion.Fun.(*ast.ArrayType)
	return len(conversion.Args) == 1 && nameOf(conversion.Args[0]) == "nil" && (isSlice || nameOf(conversion.Fun) == "List" || nameOf(conversion.Fun) == "Taints")
}

func (r *literalReader) entry(composite *ast.CompositeLit) *source.Error {
	fields := tree.NewMap()
	for i, element := range composite.Elts {
		key := &tree.Node{}
		value := element
		switch pair, named := element.(*ast.KeyValueExpr); {
		case named:
			key.Text = r.word(pair.Key).Unquote().Text
			value = pair.Value
		case len(composite.Elts) == len(r.kind.Fields()):
			key.Text = r.kind.Fields()[i]
		default:
			return r.word(element).Errorf("without their names, a %s has all of its %d fields", r.kind, len(r.kind.Fields()))
		}
		node, err := r.value(value)
		if err != nil {
			return err
		}
		fields.Kids = append(fields.Kids, key.Between(r.word(element).At, r.word(value).At), node)
	}
	whole := r.word(composite)
	r.list.Kids = append(r.list.Kids, fields.Between(whole.At, whole.End()))
	return nil
}

func (r *literalReader) notLiteral(e ast.Expr) *source.Error {
	w := r.word(e)
	return w.Errorf("%s is not a literal or a constant of core/v1, so its value is not in this text", w)
}

// nameOf returns the last name in x, pkg.x or pkg.x[T], or "".
func nameOf(e ast.Expr) string {
	if generic, ok := e.(*ast.IndexExpr); ok {
		e = generic.X
	}
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	}
	return ""
}
