package chart

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// askedAPI finds the API in `.Capabilities.APIVersions.Has "x"` and in `has "x" .Capabilities.APIVersions`.
var askedAPI = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`APIVersions\.Has\s+"([\w./-]+)"|has\s+"([\w./-]+)"\s+\S*Capabilities\.APIVersions`)
})

// chart returns what the loader has read.
func (l *loader) chart() (Chart, error) {
	c, err := l.files.chart()
	c.APIVersions = slices.Compact(slices.Sorted(slices.Values(l.apis)))

	return c, err
}

// isTemplate reports whether a path in a chart leads into its templates, or those of a subchart.
func isTemplate(name string) bool {
	steps := strings.Split(name, "/")
	for len(steps) > 2 && steps[0] == "charts" {
		steps = steps[2:]
	}

	return len(steps) > 1 && steps[0] == "templates"
}

// addTemplates reads the files in and below a folder of templates.
func (l *loader) addTemplates(folder, prefix string) error {
	return l.addEntries(folder, prefix, func(onDisk, name string) error {
		// A link may lead in a circle, and what else is no folder has no text.
		info, err := os.Lstat(onDisk)
		if err != nil || !info.IsDir() {
			return err
		}

		return l.addTemplates(onDisk, name)
	})
}

// addAPIs notes the custom APIs that a template asks about. Helm knows those of Kubernetes itself.
func (l *loader) addAPIs(template io.Reader) error {
	text, err := io.ReadAll(io.LimitReader(template, maxBytes))
	if err != nil {
		return err
	}

	for _, match := range askedAPI().FindAllSubmatch(text, -1) {
		api := string(match[1]) + string(match[2])
		group, _, _ := strings.Cut(api, "/")
		if strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
			l.apis = append(l.apis, api)
		}
	}

	return nil
}
