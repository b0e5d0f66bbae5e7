package manifest

import "tolerate.example/tolerate/internal/text/tree"

// The methods in this file find their way through JSON without parsing it, and take nothing. Their offsets count from
// the start of the text that is not taken yet, and they read on as they need to. They trust the text to be valid.
// If it is not, the error comes when it is parsed.

// notFound is the offset of a field that is absent.
const notFound = -1

// findField returns the offset of a field's value in the map that starts at an offset, or notFound.
func (s splitter) findField(mapStart int, name string) int {
	if s.byteAt(mapStart) != '{' {
		return notFound
	}

	for key := s.nextValue(mapStart + 1); s.byteAt(key) == '"'; {
		keyEnd := s.valueEnd(key)
		value := s.nextValue(keyEnd)

		// A key that the end of the text cuts short may be no more than its opening quote.
		hasBothQuotes := keyEnd-key >= len(`""`)
		if hasBothQuotes && s.in.Text[key+1:keyEnd-1] == name {
			return value
		}
		key = s.nextValue(s.valueEnd(value))
	}
	return notFound
}

func (s splitter) hasField(mapStart int, name string) bool {
	return s.findField(mapStart, name) != notFound
}

// closingBracket returns the offset of the bracket that ends the collection which is open at an offset.
// If there is none, it returns the length of the text.
func (s splitter) closingBracket(at int) int {
	for at = s.nextValue(at); at < len(s.in.Text); at = s.nextValue(s.valueEnd(at)) {
		if c := s.in.Text[at]; c == ']' || c == '}' {
			return at
		}
	}
	return len(s.in.Text)
}

// valueEnd skips the value that starts at an offset.
func (s splitter) valueEnd(at int) int {
	return s.scan(tree.SkipJSON, at)
}

// nextValue skips white space, commas and colons.
func (s splitter) nextValue(at int) int {
	return s.scan(tree.NextJSON, at)
}

// afterGap skips white space and comments.
func (s splitter) afterGap(at int) int {
	return s.scan(tree.SkipGap, at)
}

// scan calls skip, and calls it again with more text for as long as it runs into the end.
func (s splitter) scan(skip func(text string, at int) int, at int) int {
	for {
		end := skip(s.in.Text, at)
		if end < len(s.in.Text) {
			return end
		}
		if !s.in.More() {
			return end
		}
	}
}

// byteAt returns the byte at an offset, or zero for an offset outside the text.
func (s splitter) byteAt(at int) byte {
	if at < 0 || at >= len(s.in.Text) {
		return 0
	}
	return s.in.Text[at]
}
