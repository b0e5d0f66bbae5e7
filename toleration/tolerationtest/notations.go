package tolerationtest

import (
	"bytes"
	_ "embed"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/toleration"
)

// Subject says whether a text holds tolerations, taints or a node selector.
type Subject string

// The subjects of a [NotationCase].
const (
	OfTolerations  Subject = "toleration"
	OfTaints       Subject = "taint"
	OfNodeSelector Subject = "nodeselector"
)

// NotationCase is a text, and how this module's parsers read it. Kubernetes has
// no such notations, so the answers are model-labelled from the grammar.
type NotationCase struct {
	Subject Subject
	Syntax  toleration.Syntax // for tolerations
	Input   string

	// The result, in the field for the subject. An omitted operator counts as Equal.
	Tolerations  []corev1.Toleration
	Taints       []corev1.Taint
	NodeSelector map[string]string

	Refused   bool
	Ambiguous bool   // the error is a toleration.ErrAmbiguous; for node selectors this is not recorded
	Mentions  string // text that the error contains
	Source    string
}

//go:embed notations.jsonl
var notationData []byte

// NotationCases returns examples of every rule of the notations.
func NotationCases() []NotationCase {
	var cases []NotationCase
	for line := range bytes.Lines(notationData) {
		cases = append(cases, decodeNotationCase(line))
	}
	return cases
}

// decodeNotationCase reads one line of notations.jsonl.
func decodeNotationCase(line []byte) NotationCase {
	var row struct {
		Kind                   Subject
		Syntax                 toleration.Syntax
		Input, Error, Mentions string
		Want                   json.RawMessage // its type depends on Kind
	}
	must(json.Unmarshal(line, &row))

	c := NotationCase{
		Subject:   row.Kind,
		Syntax:    row.Syntax,
		Input:     row.Input,
		Refused:   row.Error != "",
		Ambiguous: row.Error == "ambiguous",
		Mentions:  row.Mentions,
		Source:    "model-labelled from the grammar",
	}
	if c.Refused {
		return c
	}

	switch c.Subject {
	case OfTolerations:
		must(json.Unmarshal(row.Want, &c.Tolerations))
	case OfTaints:
		must(json.Unmarshal(row.Want, &c.Taints))
	default:
		must(json.Unmarshal(row.Want, &c.NodeSelector))
	}
	return c
}

// Seeds returns texts, good and bad, for the corpus of a parser's fuzz target:
//
//	for _, s := range tolerationtest.Seeds() {
//		f.Add(s)
//	}
func Seeds() []string {
	var seeds []string
	for _, c := range NotationCases() {
		seeds = append(seeds, c.Input)
	}
	return seeds
}
