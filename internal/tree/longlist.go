package tree

import (
	"strings"

	"tolerate.example/tolerate/internal/source"
)

// kubectl prints a whole cluster as one "kind: List". Nodes take some thirty
// times the memory of their text, so a long list is read an item at a time.
const longDocument = 256 << 10

// IsList reports whether n is a "kind: List", or a typed list such as PodList.
func (n *Node) IsList() bool {
	key, _ := n.Lookup("items")
	return key != nil && strings.HasSuffix(n.TextAt("kind"), "List")
}

func (s stream) json(start, end int) bool {
	text := s.text[:end]
	if items := jsonItems(text, start); end-start > longDocument && items >= 0 {
		if list, _ := (jsonReader{text, items}).read(start, 0); list.IsList() {
			for at := nextJSON(text, items+1); text[at] != ']'; at = nextJSON(text, end) {
				end = skipJSON(text, at)
				if item, err := readJSON(text, at); !s.send(item, list, at, end, err) {
					return false
				}
			}
			return true
		}
	}
	root, err := readJSON(text, start)
	return s.send(root, nil, start, end, err)
}

// jsonItems returns the offset of an object's "items" list, or -1.
func jsonItems(text string, start int) int {
	for at := nextJSON(text, start+1); text[start] == '{' && text[at] == '"'; {
		value := nextJSON(text, skipJSON(text, at))
		if strings.HasPrefix(text[at:], `"items"`) && text[value] == '[' {
			return value
		}
		at = nextJSON(text, skipJSON(text, value))
	}
	return -1
}

func (s stream) yaml(start, end int) bool {
	if end-start > longDocument && !hasAlias(s.text[start:end]) {
		if bounds := yamlItems(s.text[:end], start); len(bounds) > 1 {
			first := bounds[0]
			last := bounds[len(bounds)-1]
			if list, _ := readYAML(s.text[start:first]+s.text[last:end], 0); list.IsList() && list.At("items").IsNull() {
				return s.yamlItems(list, bounds)
			}
		}
	}
	root, err := readYAML(s.text[:end], start)
	return s.send(root, nil, start, end, err)
}

func (s stream) yamlItems(list *Node, bounds []int) bool {
	for i, start := range bounds[:len(bounds)-1] {
		end := bounds[i+1]
		items, err := readYAML(s.text[:end], start)
		if err != nil {
			// The cut may have fallen inside quotes. If not, the error comes again.
			end = bounds[len(bounds)-1]
			items, err = readYAML(s.text[:end], start)
			return s.send(items, list, start, end, err)
		}
		if !s.send(items, list, start, end, nil) {
			return false
		}
	}
	return true
}

// yamlItems returns where each item under a top-level "items:" starts, and then
// where the last one ends.
func yamlItems(text string, line int) (bounds []int) {
	for line < len(text) && (!strings.HasPrefix(text[line:], "items:") || !endsLine(text, line+len("items:"))) {
		line = source.NextLine(text, line)
	}
	indent := -1
	for line = source.NextLine(text, line); line < len(text); line = source.NextLine(text, line) {
		at := skipBlanks(text, line)
		if endsLine(text, at) {
			continue
		}
		if indent < 0 {
			indent = at - line
		}
		if at-line == indent && isMarker(text, at, "-") {
			bounds = append(bounds, line)
		} else if at-line <= indent {
			break
		}
	}
	return append(bounds, line)
}

// hasAlias reports whether some "*name" may refer to an earlier "&name".
func hasAlias(text string) bool {
	anchors := map[string]bool{}
	for i := 1; i < len(text); i++ {
		if text[i] != '&' && text[i] != '*' || !strings.ContainsRune(" \t\r\n[{,", rune(text[i-1])) {
			continue
		}
		end := i + 1
		for end < len(text) && !strings.ContainsRune(" \t\r\n[]{},:", rune(text[end])) {
			end++
		}
		if name := text[i+1 : end]; text[i] == '&' && name != "" {
			anchors[name] = true
		} else if anchors[name] {
			return true
		}
	}
	return false
}
