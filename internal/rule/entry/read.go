package entry

import (
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"tolerate.example/tolerate/internal/text/lex"
	"tolerate.example/tolerate/internal/text/source"
	"tolerate.example/tolerate/internal/text/spell"
)

// Read returns what the words say, and leaves validation to the caller.
func (e *Entry) Read() (t corev1.Toleration, err *source.Error) {
	t.Key = e.Key.Text
	t.Value = e.Value.Text
	t.Operator, err = vocabulary(e.Operator, Operator, operators)
	if err != nil {
		return t, err
	}
	if strings.HasSuffix(e.Effect.Text, "-") {
		return t, e.Effect.Errorf(NoRemoval)
	}
	t.Effect, err = vocabulary(e.Effect, Effect, effects)
	if err != nil || e.Seconds.Text == "" {
		return t, err
	}
	seconds, err := parseSeconds(e.Seconds)
	t.TolerationSeconds = &seconds
	return t, err
}

func vocabulary[W ~string](w lex.Word, noun string, words []W) (W, *source.Error) {
	known, ok := spell.Find(w.Trim().Text, words)
	if ok || w.Text == "" {
		return known, nil
	}
	if meant := spell.Nearest(w.Text, words); meant != "" {
		return "", w.Errorf("unknown %s %q", noun, w).Suggest(string(meant))
	}
	return "", w.Errorf("unknown %s %q; use %s", noun, w, spell.Or(words))
}

func parseSeconds(w lex.Word) (int64, *source.Error) {
	digits, negative := strings.CutPrefix(w.Text, "-")
	if len(digits) > 1 && digits[0] == '0' && lex.IsDigits(digits[1:2]) {
		meant := strings.TrimLeft(digits, "0")
		if meant == "" || !lex.IsDigits(meant[:1]) {
			meant = "0" + meant
		} else if negative {
			meant = "-" + meant
		}
		return 0, w.Errorf("the seconds %q have a leading zero, which the API server reads as octal", w).Suggest(source.Clip(meant))
	}
	if lex.IsDigits(strings.TrimSuffix(digits, "s")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(w.Text, "s"), 10, 64)
		if err != nil {
			return 0, w.Errorf("the seconds %q do not fit 64 bits; omit them to stay for ever", w)
		}
		return n, nil
	}
	d, err := time.ParseDuration(w.Text)
	if err != nil || d%time.Second != 0 {
		return 0, w.Errorf("%q is not a whole number of seconds, such as 300, 300s or 5m", w)
	}
	return int64(d / time.Second), nil
}
