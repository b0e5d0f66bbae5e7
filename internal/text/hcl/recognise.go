package hcl

import (
	"regexp"
	"strings"
)

// The pieces of the shapes below.
const (
	inline     = `/\*(?:[^*]|\*+[^*/])*\*+/`
	gap        = `(?:\s|(?:#|//)[^\r\n]*(?:[\r\n]|$)|` + inline + `)*`
	lineEnd    = `[ \t]*(?:(?:#|//)[^\r\n]*|` + inline + `[ \t]*)?`
	name       = `[A-Za-z_][\w-]*`
	quoted     = `"(?:[^"\\\r\n]|\\.)*"`
	key        = `(?:` + name + `|` + quoted + `)`
	bare       = `[\w.+-]+`
	call       = name + `(?:::` + name + `)*\(`
	assign     = key + `[ \t]*=[ \t]*`
	newLine    = lineEnd + `[\r\n]` + gap
	unlikeYAML = `(?:` + key + `\s*:\s*(?:` + quoted + `|` + bare + `)` + gap + `,` + gap + `)*` +
		`(?:` + key + `\s*=|` + key + `\s*:\s*` + quoted + newLine + key + `\s*[:=])`
)

// shapes are the ways in which only HCL starts.
var shapes = regexp.MustCompile(`^\s*(?:#[^\r\n]*[\r\n]\s*)*(?:/\*|//\S)|^` + gap + `(?:` + strings.Join([]string{
	// A block, with any labels.
	name + `(?:[ \t]+` + key + `)*[ \t]*\{` + gap + `(?:` + name + `[ \t]*[={"]|\}` + lineEnd + `(?:[\r\n]|$)|$)`,
	// A function or a heredoc.
	call, `<<-?` + name,
	// An object, bare or in a list, that YAML would read otherwise or not at all.
	`(?:` + assign + `)?(?:\[` + gap + `(?:(?:` + quoted + `|` + bare + `)` + gap + `,` + gap + `)*)?\{` + gap + unlikeYAML,
	`\[` + gap + `(?:for\s+\w+(?:,\s*\w+)?\s+in\s|` + call + `)`,
	// Attributes, up to the first whose value no other notation has.
	`(?:` + assign + bare + `,?` + newLine + `)*` + assign + `(?:` + strings.Join([]string{
		`\{`, `<<`, `\(`, call, `"[^"\r\n]*[$%]\{`, `\[` + gap + `[\w"<(]`, quoted + `,?` + lineEnd + `(?:[\r\n]|$)`,
		`\[(?s:.*)\]` + newLine + key + `[ \t]*[={]`,
	}, "|") + `)`,
}, "|") + `)`)

// lookalikes are a lone name="x", as in the fields notation, and a YAML key that has a bracket.
var lookalikes = regexp.MustCompile(`^\s*` + name + `="[^"$%]*",?\s*$|^(?:\s|#[^\r\n]*[\r\n])*\w[^="\r\n#{]*:(?:\s|$)`)

// Recognise reports whether text has the shape of HCL, and of no other notation.
// What is JSON too is left to the reader of JSON.
func Recognise(text string) bool {
	return strings.ContainsAny(text, `"{[(<`) && shapes.MatchString(text) && !lookalikes.MatchString(text)
}
