package main

import (
	"bytes"
	"fmt"
	"strings"

	"tolerate.example/tolerate/internal/text/shell"
	"tolerate.example/tolerate/match/fleet"
)

// What a terminal shows of a large cluster. JSON has everything.
const (
	shownNames     = 3
	shownGroups    = 5
	shownReasons   = 8
	shownWorkloads = 10
)

// page is text for a terminal, in which no name can start a line of its own.
type page struct{ *bytes.Buffer }

func (p page) line(format string, args ...any) {
	p.WriteString(shell.Printable(fmt.Sprintf(format, args...)) + "\n")
}

func when(seconds int64) string {
	if seconds == 0 {
		return "at once"
	}
	return fmt.Sprintf("after %ds", seconds)
}

func names(nodes []string) string {
	return nodesAndPools(len(nodes), poolsIn(nodes), "") + sample(nodes)
}

// poolsIn counts the pools among some names, where they come last.
func poolsIn(names []string) (pools int) {
	for pools < len(names) && fleet.IsPool(names[len(names)-1-pools]) {
		pools++
	}
	return pools
}

func nodesAndPools(all, pools int, adjective string) string {
	switch pools {
	case 0:
		return count(all, adjective+"node")
	case all:
		return count(pools, adjective+"pool")
	}
	return count(all-pools, adjective+"node") + " and " + count(pools, "pool")
}

func sample(nodes []string) string {
	switch {
	case len(nodes) == 0:
		return ""
	case len(nodes) > shownNames:
		return " (" + strings.Join(nodes[:shownNames], ", ") + ", …)"
	}
	return " (" + strings.Join(nodes, ", ") + ")"
}
