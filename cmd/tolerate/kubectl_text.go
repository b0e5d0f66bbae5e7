package main

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// What kubectl prints for people is sometimes valid YAML, with no object in it. So it is
// recognised before it is parsed, or a command could report that all is well.
var (
	errDescribeOutput = errors.New(`this is the output of "kubectl describe", not YAML or JSON; ` +
		`run "kubectl get" with "-o yaml" instead`)
	errTableOutput = errors.New(`this is a table from "kubectl get", not YAML or JSON; ` +
		`run that command again with "-o yaml"`)
)

// headBytes is how much of a text is looked at. It leaves room for a node's many labels.
const headBytes = 32 << 10

var (
	tableHeader = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(NAMESPACE {2,})?NAME( {2,}[A-Z][A-Z ()/_-]*)+(\n|$)`)
	})

	// describeStart matches a line such as "Name:   web". A manifest's keys start in lower case.
	describeStart = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[A-Z][A-Za-z -]*:\s`)
	})

	// describeHeading matches a heading whose value is set in a column, and is no YAML collection.
	describeHeading = sync.OnceValue(func() *regexp.Regexp {
		const headings = "Labels|Annotations|Node-Selectors|Tolerations|Taints|Unschedulable|QoS Class|Events"
		return regexp.MustCompile(`(?m)^(` + headings + `): {2,}[\w<]`)
	})
)

// refuseKubectlText returns an error if a text is kubectl's output for people, where objects are needed.
func refuseKubectlText(text []byte) error {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text[:min(len(text), headBytes)])
	if err != nil {
		return nil //nolint:nilerr // the library reports a bad encoding, with its position
	}
	head := strings.TrimLeft(strings.ReplaceAll(string(decoded), "\r", "\n"), "\n")

	// A paste from a terminal often starts with the command.
	if strings.HasPrefix(head, "$ ") {
		_, head, _ = strings.Cut(head, "\n")
		head = strings.TrimLeft(head, "\n")
	}

	switch {
	case tableHeader().MatchString(head):
		return errTableOutput
	case describeStart().MatchString(head) && len(describeHeading().FindAllStringIndex(head, 2)) == 2:
		return errDescribeOutput
	default:
		return nil
	}
}

// refuseKubectlStream is refuseKubectlText for a stream. The reader that it returns still has the whole text.
func refuseKubectlStream(r io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(r, headBytes)

	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}

	return buffered, refuseKubectlText(head)
}
