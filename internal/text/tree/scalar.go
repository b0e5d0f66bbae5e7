package tree

import (
	"math"
	"strconv"
	"strings"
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

// Type returns the type of n. An absent node counts as null.
func (n *Node) Type() Type {
	switch {
	case n == nil:
		return Null
	case n.Kind == Map:
		return Object
	case n.Kind == List:
		return Array
	}

	scalarType, _ := n.resolve()
	return scalarType
}

// IsNull reports whether n is absent or null.
func (n *Node) IsNull() bool { return n.Type() == Null }

// IsTrue reports whether n is the boolean true.
func (n *Node) IsTrue() bool { return n.Type() == Boolean && n.Name() == "true" }

// IsEmpty reports whether n is absent, null or a collection with nothing in it.
func (n *Node) IsEmpty() bool {
	if n.IsNull() {
		return true
	}
	return n.Kind != Scalar && len(n.Kids) == 0
}

// Name returns a key as it is once the YAML has become JSON: yes is "true", and 010 is "8".
func (n *Node) Name() string {
	_, text := n.resolve()
	return text
}

// Int returns the value of n, and whether it is a whole number that fits.
func (n *Node) Int() (int64, bool) {
	scalarType, text := n.resolve()
	whole, err := strconv.ParseInt(text, 10, 64)
	return whole, scalarType == Number && err == nil
}

// resolve returns a scalar's type and its canonical text. It goes by YAML 1.1
// without timestamps, as sigs.k8s.io/yaml and so kubectl do. The parser in use
// here would go by 1.2, in which yes and off are strings.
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

	// JSON has no other value without quotes.
	if n.json {
		return Number, n.Text
	}

	switch n.Text[0] {
	case '-', '+', '.', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return resolveNumber(n.Text)
	}
	return Text, n.Text
}

// resolveNumber is resolve for text that starts as a number does. It tries the
// forms of a number in turn, and text that has none of them is a string.
func resolveNumber(text string) (Type, string) {
	// sigs.k8s.io/yaml drops underscores wherever they stand, unless the text starts with a point.
	digits := text
	if digits[0] != '.' {
		digits = strings.ReplaceAll(digits, "_", "")
	}

	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return Number, strconv.FormatInt(whole, 10)
	}
	// It takes a sign after the "0b" too.
	if whole, err := strconv.ParseInt(strings.TrimPrefix(digits, "0b"), 2, 64); err == nil {
		return Number, strconv.FormatInt(whole, 10)
	}
	if large, err := strconv.ParseUint(digits, 0, 64); err == nil {
		return Number, strconv.FormatUint(large, 10)
	}

	// Go would also read "+inf" and "0x1p2", which are strings in YAML.
	if strings.Trim(digits, "0123456789+-._eE") != "" {
		return Text, text
	}
	if float, err := strconv.ParseFloat(digits, 64); err == nil {
		return Number, formatFloat(float)
	}
	return Text, text
}

// formatFloat writes an exponent only for a very large number, so that 1e3 is
// "1000", and counts as a whole number.
func formatFloat(f float64) string {
	if math.Abs(f) < 1e21 {
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
