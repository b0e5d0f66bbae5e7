// Package shell writes words for a POSIX shell, and text that is safe to show in a terminal.
package shell

import "strings"

// Quote returns s as one word, quoted if it has to be.
func Quote(s string) string {
	const safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=,"
	if s != "" && strings.Trim(s, safe) == "" {
		return s
	}

	// Single quotes have no escapes. To hold a quote, they close before it and open again after.
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
