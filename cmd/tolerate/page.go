package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
)

// These limit what the text shows of a large cluster. JSON has everything.
const (
	shownNames     = 3
	shownGroups    = 5
	shownReasons   = 8
	shownWorkloads = 10
)

// page is text for a terminal.
type page struct{ bytes.Buffer }

// line adds one line. It escapes control characters, so that no object's name can forge a line of its own.
func (p *page) line(format string, args ...any) {
	p.WriteString(shell.Printable(fmt.Sprintf(format, args...)) + "\n")
}

// splitAt returns the first n items, or all if there are fewer, and the rest.
func splitAt[T any](items []T, n int) (first, rest []T) {
	n = min(n, len(items))

	return items[:n], items[n:]
}

// when returns "at once" or a phrase such as "after 300s".
func when(seconds int64) string {
	if seconds == 0 {
		return "at once"
	}

	return fmt.Sprintf("after %ds", seconds)
}

// describeNodes returns a phrase such as "4 nodes and 1 pool (a, b, c, …)".
func describeNodes(names []string) string {
	return nodesAndPools(len(names), countPools(names), "") + sample(names)
}

// countPools counts the pools among the names of nodes and pools. The library
// lists pools last, so the thousands of nodes before them need no look.
func countPools(names []string) int {
	pools := 0
	for _, name := range slices.Backward(names) {
		if !fleet.IsPool(name) {
			break
		}
		pools++
	}

	return pools
}

// nodesAndPools returns a phrase such as "2 nodes and 1 pool". The total includes
// the pools. The adjective, which ends in a space, goes before the first noun.
func nodesAndPools(total, pools int, adjective string) string {
	switch pools {
	case 0:
		return count(total, adjective+"node")
	case total:
		return count(pools, adjective+"pool")
	default:
		return count(total-pools, adjective+"node") + " and " + count(pools, "pool")
	}
}

// sample returns the first few names in parentheses, after a space. It follows
// a count, so it does not say how many more there are.
func sample(names []string) string {
	if len(names) == 0 {
		return ""
	}

	shown, rest := splitAt(names, shownNames)
	list := strings.Join(shown, ", ")
	if len(rest) > 0 {
		list += ", …"
	}

	return " (" + list + ")"
}

// notConsidered names what the answer about a workload leaves out.
func (p *page) notConsidered(names []string) {
	if len(names) > 0 {
		p.line("  Not considered: its %s, which may rule out more nodes.", strings.Join(names, " and "))
	}
}
