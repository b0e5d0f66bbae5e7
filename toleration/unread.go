package toleration

// Unread names the lists of a document that the parsers leave out, so that a
// program can warn about them. A parser reads only the "tolerations" key of a
// document that also has "extraTolerations", and that is not an error.
//
// The first result has the paths of the lists that [Syntax.Parse] leaves out, such
// as "web.extraTolerations". The second has those that [ParseTaints] leaves out,
// such as "spec.startupTaints". Empty lists are not named, and each result has at
// most ten paths for a document. A result is nil if its parser refuses the text.
func (s Syntax) Unread(text string) (tolerations, taints []string) {
	return unreadBy(parser{}, s, text), unreadBy(newTaintParser(), Auto, text)
}

func unreadBy(p parser, s Syntax, text string) []string {
	p.notesUnread = true
	p.isTrial = true
	if p.parse(s, text) != nil {
		return nil
	}

	return p.unread
}
