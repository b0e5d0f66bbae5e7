package chart

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

const schemaFile = "values.schema.json"

// builtInDrafts are the values of "$schema" that Helm knows without fetching them.
var builtInDrafts = []string{
	"json-schema.org/schema",
	"json-schema.org/draft-04/schema",
	"json-schema.org/draft-06/schema",
	"json-schema.org/draft-07/schema",
	"json-schema.org/draft/2019-09/schema",
	"json-schema.org/draft/2020-12/schema",
}

// hasRemoteSchema reports whether the schema of the chart, or of any subchart, refers to another document.
func (f files) hasRemoteSchema() bool {
	for name, text := range f {
		if path.Base(name) == schemaFile && refersOutside(text) {
			return true
		}
	}

	return false
}

// refersOutside reports whether a schema needs more than its own text. Even a relative
// reference counts, since an "$id" can make a URL of it.
func refersOutside(schema []byte) bool {
	decoder := json.NewDecoder(bytes.NewReader(schema))
	decoder.UseNumber()

	previous := ""
	for {
		token, err := decoder.Token()
		if err != nil {
			// This is the end, or a fault at which Helm stops reading too, and which it reports.
			return false
		}

		text, isText := token.(string)
		if isText && isOutside(previous, text) {
			return true
		}
		previous = text
	}
}

func isOutside(keyword, value string) bool {
	switch keyword {
	case "$ref", "$dynamicRef", "$recursiveRef":
		return !strings.HasPrefix(value, "#")
	case "$schema":
		draft := strings.TrimPrefix(strings.TrimPrefix(value, "https://"), "http://")
		return !slices.Contains(builtInDrafts, strings.TrimSuffix(draft, "#"))
	}

	return false
}
