package tree

import (
	"math"
	"strconv"
	"strings"

	"tolerate.example/tolerate/internal/text/lex"
)

// Type is what a value is, in words that suit a message.
type Type string

// The types of value.
const (
	Null    Type = "null"
	Text    Type = "a string"
	Number  Type = "a number"
	Boolean Type = "a boolean"
	Object  Type = "a map"
	Array   Type = "a list"
)

// Type returns the type of n.
func (n *Node) Type() Type {
	switch {
	case n == nil:
		return Null
	case n.Kind == Map:
		return Object
	case n.Kind == List:
		return Array
	}
	t, _ := n.resolve()
	return t
}

// IsNull reports whether n is absent or null.
func (n *Node) IsNull() bool { return n.Type() == Null }

// IsEmpty reports whether n is absent, null or a collection with nothing in it.
func (n *Node) IsEmpty() bool { return n.IsNull() || n.Kind != Scalar && len(n.Kids) == 0 }

// Word returns a scalar's own text, whatever its type, with its position.
func (n *Node) Word() lex.Word {
	if n.Style == Quoted && !n.alias {
		return lex.Word{Text: n.Text, At: n.body + 1}
	}
	return lex.Word{Text: n.Text, At: n.Start}
}

// Name returns a key as it is once the YAML has become JSON: yes is "true", and 010 is "8".
func (n *Node) Name() string {
	_, text := n.resolve()
	return text
}

// Int returns the value of a whole number.
func (n *Node) Int() (int64, bool) {
	t, text := n.resolve()
	i, err := strconv.ParseInt(text, 10, 64)
	return i, t == Number && err == nil
}

// resolve returns a scalar's type and its canonical text, by YAML 1.1 without
// timestamps, as sigs.k8s.io/yaml does. The parser in use here would go by 1.2.
func (n *Node) resolve() (Type, string) {
	if !n.typed {
		return Text, n.Text
	}
	switch n.Text {
	case "", "~", "null", "Null", "NULL":
		return Null, "null"
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
		return Boolean, "true"
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
		return Boolean, "false"
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return Number, strings.TrimPrefix(strings.ToLower(n.Text), "+")
	}
	if n.json {
		return Number, n.Text
	}
	if c := n.Text[0]; c != '-' && c != '+' && c != '.' && (c < '0' || c > '9') {
		return Text, n.Text
	}
	digits := n.Text
	if digits[0] != '.' {
		digits = strings.ReplaceAll(digits, "_", "")
	}
	if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return Number, strconv.FormatInt(i, 10)
	}
	// That library takes a sign after the "0b" too.
	if i, err := strconv.ParseInt(strings.TrimPrefix(digits, "0b"), 2, 64); err == nil {
		return Number, strconv.FormatInt(i, 10)
	}
	if u, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return Number, strconv.FormatUint(u, 10)
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil && strings.Trim(digits, "0123456789+-._eE") == "" {
		return Number, formatFloat(f)
	}
	return Text, n.Text
}

func formatFloat(f float64) string {
	if math.Abs(f) < 1e21 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}

// IsTrue reports whether n is the boolean true.
func (n *Node) IsTrue() bool { return n.Type() == Boolean && n.Name() == "true" }
