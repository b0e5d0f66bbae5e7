package entry

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/rule/wellknown"
	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

var (
	operators = wellknown.Operators()
	effects   = wellknown.Effects()
)

// Read returns what the words say, and leaves validation to the caller. An
// omitted operator stays omitted. A taint is read as a toleration too, without
// its time. Beside an error, the result has the fields that were read before it.
func (e *Entry) Read() (corev1.Toleration, *source.Error) {
	t := corev1.Toleration{Key: e.Key.Text, Value: e.Value.Text}

	var err *source.Error
	t.Operator, err = readKeyword(e.Operator, Operator, operators)
	if err != nil {
		return t, err
	}

	if strings.HasSuffix(e.Effect.Text, "-") {
		return t, e.Effect.Errorf(NoRemoval)
	}
	t.Effect, err = readKeyword(e.Effect, Effect, effects)
	if err != nil {
		return t, err
	}

	if e.Seconds.Text == "" {
		return t, nil
	}
	seconds, err := readSeconds(e.Seconds)
	t.TolerationSeconds = &seconds

	return t, err
}

// readKeyword returns the keyword that a word spells, or "" for an empty word.
func readKeyword[K ~string](word lex.Word, field string, keywords []K) (K, *source.Error) {
	if word.Text == "" {
		return "", nil
	}
	if keyword, ok := spell.Find(word.Trim().Text, keywords); ok {
		return keyword, nil
	}

	if meant := spell.Nearest(word.Text, keywords); meant != "" {
		return "", word.Errorf("unknown %s %q", field, word).Suggest(string(meant))
	}

	return "", word.Errorf("unknown %s %q; use %s", field, word, spell.Or(keywords))
}

// readSeconds reads an integer, or a duration of whole seconds.
func readSeconds(word lex.Word) (int64, *source.Error) {
	unsigned := strings.TrimPrefix(word.Text, "-")
	if hasLeadingZero(unsigned) {
		err := word.Errorf("the seconds %q have a leading zero, which the API server reads as octal", word)
		return 0, err.Suggest(source.Clip(withoutLeadingZeros(word.Text)))
	}

	// A time.Duration ends at 292 years, so plain seconds must not go through one.
	if lex.IsDigits(strings.TrimSuffix(unsigned, "s")) {
		seconds, err := strconv.ParseInt(strings.TrimSuffix(word.Text, "s"), 10, 64)
		if err != nil {
			return 0, word.Errorf("the seconds %q do not fit 64 bits; omit them to stay for ever", word)
		}
		return seconds, nil
	}

	duration, err := time.ParseDuration(word.Text)
	if err != nil || duration%time.Second != 0 {
		return 0, word.Errorf("%q is not a whole number of seconds, such as 300, 300s or 5m", word)
	}

	return int64(duration / time.Second), nil
}

func hasLeadingZero(number string) bool {
	return strings.HasPrefix(number, "0") && startsWithDigit(number[1:])
}

// withoutLeadingZeros turns "-010" into "-10", and "00s" into "0s".
func withoutLeadingZeros(number string) string {
	unsigned, isNegative := strings.CutPrefix(number, "-")
	rest := strings.TrimLeft(unsigned, "0")

	switch {
	case !startsWithDigit(rest):
		return "0" + rest
	case isNegative:
		return "-" + rest
	default:
		return rest
	}
}

func startsWithDigit(s string) bool {
	return s != "" && lex.IsDigits(s[:1])
}
