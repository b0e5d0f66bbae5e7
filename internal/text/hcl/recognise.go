package hcl

import (
	"regexp"
	"strings"
	"sync"
)

// Recognise reports whether text has the shape of HCL, and of no other notation.
// What is JSON too is left to the reader of JSON.
func Recognise(text string) bool {
	// Most text has none of these, and so the patterns are never compiled.
	if !strings.ContainsAny(text, `"{[(<`) {
		return false
	}
	return shapes().MatchString(text) && !lookalikes().MatchString(text)
}

// The tokens of HCL, as patterns.
const (
	name   = `[A-Za-z_][\w-]*`
	quoted = `"(?:[^"\\\r\n]|\\.)*"`
	key    = `(?:` + name + `|` + quoted + `)`
	bare   = `[\w.+-]+`                        // a number, a keyword or a variable
	simple = `(?:` + quoted + `|` + bare + `)` // a value that is one token
	call   = name + `(?:::` + name + `)*\(`    // f( or provider::p::f(
	assign = key + `[ \t]*=[ \t]*`             // an attribute, up to its value
)

// What may stand between tokens.
const (
	lineComment   = `(?:#|//)[^\r\n]*`
	inlineComment = `/\*(?:[^*]|\*+[^*/])*\*+/`
	breakOrEnd    = `(?:[\r\n]|$)`

	// gap is any white space and comments.
	gap = `(?:\s|` + lineComment + breakOrEnd + `|` + inlineComment + `)*`
	// lineEnd is the blanks and the comment that may come before a line break.
	lineEnd = `[ \t]*(?:` + lineComment + `|` + inlineComment + `[ \t]*)?`
	// newLine is a gap that has a line break.
	newLine = lineEnd + `[\r\n]` + gap
	comma   = gap + `,` + gap
)

// The ways in which only HCL starts.
const (
	// commentShape is "/*" or "//x", after any "#" comments. A "// " with a space
	// is pasted along with other notations too.
	commentShape = `\s*(?:#[^\r\n]*[\r\n]\s*)*(?:/\*|//\S)`

	// blockShape is a block with any labels, up to its first member or its end.
	blockShape = name + `(?:[ \t]+` + key + `)*[ \t]*\{` + gap +
		`(?:` + name + `[ \t]*[={"]|\}` + lineEnd + breakOrEnd + `|$)`

	heredocShape = `<<-?` + name

	// objectShape is an object, bare or in a list, that YAML would read otherwise or
	// not at all. One of its fields has "=", or ends in a line break without a comma.
	objectShape = `(?:` + assign + `)?(?:\[` + gap + `(?:` + simple + comma + `)*)?\{` + gap +
		`(?:` + key + `\s*:\s*` + simple + comma + `)*` +
		`(?:` + key + `\s*=|` + key + `\s*:\s*` + quoted + newLine + key + `\s*[:=])`

	// computedListShape is a list that starts with a loop or a call.
	computedListShape = `\[` + gap + `(?:for\s+\w+(?:,\s*\w+)?\s+in\s|` + call + `)`

	// attributesShape is attributes, up to the first whose value no other notation has.
	attributesShape = `(?:` + assign + bare + `,?` + newLine + `)*` + assign + `(?:` +
		`\{|<<|\(|` + call + // an object, a heredoc, parentheses or a call
		`|"[^"\r\n]*[$%]\{` + // a string with an interpolation
		`|\[` + gap + `[\w"<(]` + // a list of something other than objects
		`|` + quoted + `,?` + lineEnd + breakOrEnd + // a string that ends its line
		`|\[(?s:.*)\]` + newLine + key + `[ \t]*[={]` + // any list that another member follows
		`)`
)

// Other notations that have one of those shapes.
const (
	// loneField is name="x" and no more, as in the fields notation.
	loneField = `\s*` + name + `="[^"$%]*",?\s*$`
	// yamlKey is a key of YAML that has a bracket, such as "f(x): 1".
	yamlKey = `(?:\s|#[^\r\n]*[\r\n])*\w[^="\r\n#{]*:(?:\s|$)`
)

var (
	shapes = lazyPattern(`^` + commentShape + `|^` + gap + `(?:` +
		blockShape + `|` + call + `|` + heredocShape + `|` +
		objectShape + `|` + computedListShape + `|` + attributesShape + `)`)
	lookalikes = lazyPattern(`^` + loneField + `|^` + yamlKey)
)

// lazyPattern compiles a pattern when it is first used, since few programs read HCL.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
