package chart

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Conditions are what a chart's templates ask about, beyond their values. One
// render shows only one answer, so a workload may come with another.
type Conditions struct {
	// Upgrade is whether they tell an upgrade from an install.
	Upgrade bool
	// APIVersions are those that they look for in the cluster, in order.
	APIVersions []string
	// Lookup is whether they read objects from the cluster, which no render can show.
	Lookup bool
}

var (
	upgradeField = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\.(IsUpgrade|IsInstall)\b|Release\.Revision\b`)
	})
	lookupCall = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("\\blookup +[\"`$.(]")
	})
	// quotedAPI matches "apps/v1" and "monitoring.coreos.com/v1/ServiceMonitor", with their quotes.
	quotedAPI = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("[\"`]([a-z0-9.-]+/v[0-9][a-z0-9]*(?:/[A-Za-z0-9]+)?)[\"`]")
	})
)

// add takes the conditions in one template.
func (c *Conditions) add(template []byte) {
	// Looking for a word first spares most templates the slower patterns.
	has := func(word string) bool { return bytes.Contains(template, []byte(word)) }

	c.Upgrade = c.Upgrade || (has(".Is") || has("Revision")) && upgradeField().Match(template)
	c.Lookup = c.Lookup || has("lookup") && lookupCall().Match(template)

	// Helpers have names such as "common.capabilities.apiVersions.has", and take the version on the same line.
	for line := range bytes.Lines(template) {
		if !bytes.Contains(line, []byte("APIVersions")) && !bytes.Contains(line, []byte("apiVersions")) {
			continue
		}

		for _, match := range quotedAPI().FindAllSubmatch(line, -1) {
			version := string(match[1])
			if i, isKnown := slices.BinarySearch(c.APIVersions, version); !isKnown {
				c.APIVersions = slices.Insert(c.APIVersions, i, version)
			}
		}
	}
}

// customAPIs leaves out the APIs of Kubernetes itself, which Helm knows.
func (c Conditions) customAPIs() []string {
	var custom []string
	for _, api := range c.APIVersions {
		group, _, _ := strings.Cut(api, "/")
		if strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io") {
			custom = append(custom, api)
		}
	}

	return custom
}
