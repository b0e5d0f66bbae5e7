package law

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// printer prints unstructured content as YAML. It draws the style of each value at
// random, and scatters comments and blank lines.
type printer struct {
	random *rand.Rand

	// How much deeper than its key a map, or the dash of a list, stands.
	mapIndent, listIndent int
}

// unlessOneIn is true except one time in n.
func (p printer) unlessOneIn(n int) bool {
	return p.random.IntN(n) > 0
}

func (p printer) oneIn(n int) bool {
	return p.random.IntN(n) == 0
}

func (p printer) shuffledKeys(fields map[string]any) []string {
	keys := slices.Sorted(maps.Keys(fields))
	p.random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	return keys
}

// lineEnd returns what follows a value on its line: mostly nothing, or else a comment or spaces.
func (p printer) lineEnd() string {
	return pick(p.random, "", "", "", "", "", " # é, ]", "  ")
}

// appendLine adds a line to a block, sometimes after a blank line or a comment.
func (p printer) appendLine(block, indent, line string) string {
	// A blank line would join a "|+" scalar, and an indented comment any "|" scalar.
	if !strings.Contains(block, "|") {
		block += pick(p.random, "", "", "", "", "", "\n", "\n# above", "\n"+indent+"# above")
	}
	return block + "\n" + indent + line
}

// blockMap prints a map by indentation, starting with a line break.
func (p printer) blockMap(fields map[string]any, indent string) string {
	block := ""
	for _, key := range p.shuffledKeys(fields) {
		block = p.appendLine(block, indent, p.scalar(key)+":"+p.value(fields[key], indent))
	}

	// A map has no use for a dash, but without this draw every seed would give another manifest.
	p.dash()
	return block
}

// blockList prints a list with dashes, starting with a line break.
func (p printer) blockList(items []any, indent string) string {
	dash := p.dash()

	block := ""
	for _, item := range items {
		block = p.appendLine(block, indent, p.listItem(item, indent, dash))
	}
	return block
}

func (p printer) dash() string {
	return pick(p.random, "- ", "-   ")
}

// listItem prints an item from its dash on.
func (p printer) listItem(item any, indent, dash string) string {
	fields, isMap := item.(map[string]any)
	if !isMap || len(fields) == 0 || p.oneIn(5) {
		return dash + p.flow(item, indent+" ") + p.lineEnd()
	}

	// The first field moves up beside the dash, unless a comment comes before it.
	block := p.blockMap(fields, indent+strings.Repeat(" ", len(dash)))
	trimmed := strings.TrimLeft(block, "\n ")
	if strings.HasPrefix(trimmed, "#") {
		return "-" + block
	}
	return dash + trimmed
}

// value prints what follows the colon of a key at indent.
func (p printer) value(value any, indent string) string {
	deeper := indent + strings.Repeat(" ", p.mapIndent)

	switch value := value.(type) {
	case nil:
		return pick(p.random, "", " null", " ~") + p.lineEnd()
	case string:
		if strings.HasSuffix(value, "\n") && p.unlessOneIn(4) {
			return literal(value, deeper)
		}
		// A plain scalar may be folded at its spaces.
		if strings.HasPrefix(value, "long") && p.oneIn(2) {
			return " " + strings.ReplaceAll(value, " ", "\n"+deeper)
		}
	case map[string]any:
		if len(value) > 0 && p.unlessOneIn(7) {
			return p.lineEnd() + p.blockMap(value, deeper)
		}
	case []any:
		if len(value) > 0 && p.unlessOneIn(5) {
			return p.lineEnd() + p.blockList(value, indent+strings.Repeat(" ", p.listIndent))
		}
	}
	return " " + p.flow(value, deeper) + p.lineEnd()
}

// literal prints lines of text as a "|" scalar. Only "|+" keeps a last blank line.
func literal(text, indent string) string {
	header := " |"
	if strings.HasSuffix(text, "\n\n") {
		header = " |+"
	}
	return header + strings.ReplaceAll("\n"+strings.TrimSuffix(text, "\n"), "\n", "\n"+indent)
}

// flow prints a scalar, or a collection in brackets.
func (p printer) flow(value any, indent string) string {
	var entries []string

	switch value := value.(type) {
	case nil:
		return "null"
	case string:
		return p.scalar(value)
	case int64:
		return strconv.FormatInt(value, 10)
	case []any:
		for _, item := range value {
			entries = append(entries, p.flow(item, indent+"  "))
		}
		return "[" + p.joinEntries(entries, indent) + "]"
	case map[string]any:
		for _, key := range p.shuffledKeys(value) {
			entries = append(entries, p.scalar(key)+": "+p.flow(value[key], indent+"  "))
		}
		return "{" + p.joinEntries(entries, indent) + "}"
	default:
		panic(fmt.Sprintf("law: the printer knows no %T", value))
	}
}

// joinEntries prints what stands between brackets, on one line or on a line each.
func (p printer) joinEntries(entries []string, indent string) string {
	if len(entries) == 0 || p.unlessOneIn(3) {
		padding := pick(p.random, "", " ")
		return padding + strings.Join(entries, ", ") + padding
	}

	text := ""
	for i, entry := range entries {
		// The last comma is optional.
		if i < len(entries)-1 || p.oneIn(2) {
			entry += ","
		}
		text += "\n" + indent + "  " + entry + p.lineEnd()
	}
	return text + "\n" + indent
}

// plainWord matches strings that need no quotes. It leaves out short ones, such as
// "yes", "true" and "null".
var plainWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9./-]{4,}$`)
})

// scalar prints a string without quotes, in single quotes or in double quotes.
func (p printer) scalar(s string) string {
	switch {
	case plainWord().MatchString(s) && p.unlessOneIn(5):
		return s
	case !strings.Contains(s, "\n") && p.oneIn(2):
		return "'" + strings.ReplaceAll(s, "'", "''") + "'"
	default:
		return strconv.Quote(s)
	}
}
