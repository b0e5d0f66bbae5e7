package deploy

import (
	"maps"
	"slices"
	"strings"
)

// fields is a kustomization, or the configuration of one of kustomize's own generators or transformers.
type fields map[string]any

// role says what kustomize does with a reference.
type role int

const (
	asFile     role = iota // it reads a file, or a URL
	asResource             // it reads or builds a file, a folder, a URL or a repository
	asPlugin               // as for a resource, and then it runs the objects
)

// reference is a field that leads to other files. A list on the way stands for each of its items.
type reference struct {
	path []string
	role role
}

// references is every field of a kustomization that makes kustomize load something, but for helmCharts.
var references = []reference{
	{[]string{"resources"}, asResource},
	{[]string{"bases"}, asResource},
	{[]string{"components"}, asResource},
	{[]string{"generators"}, asPlugin},
	{[]string{"transformers"}, asPlugin},
	{[]string{"validators"}, asPlugin},
	{[]string{"crds"}, asFile},
	{[]string{"configurations"}, asFile},
	{[]string{"openapi", "path"}, asFile},
	{[]string{"patches"}, asFile}, // as old kustomizations have them
	{[]string{"patches", "path"}, asFile},
	{[]string{"patchesStrategicMerge"}, asFile},
	{[]string{"patchesJson6902", "path"}, asFile},
	{[]string{"replacements", "path"}, asFile},
	{[]string{"configMapGenerator", "files"}, asFile},
	{[]string{"configMapGenerator", "envs"}, asFile},
	{[]string{"configMapGenerator", "env"}, asFile},
	{[]string{"secretGenerator", "files"}, asFile},
	{[]string{"secretGenerator", "envs"}, asFile},
	{[]string{"secretGenerator", "env"}, asFile},
}

// pluginReferences is the same for kustomize's own generators and transformers.
var pluginReferences = []reference{
	{[]string{"path"}, asFile},
	{[]string{"paths"}, asFile},
	{[]string{"files"}, asFile},
	{[]string{"envs"}, asFile},
	{[]string{"env"}, asFile},
	{[]string{"targetFilePath"}, asFile},
	{[]string{"replacements", "path"}, asFile},
}

// otherFields are the remaining fields of a kustomization. One that is in neither list may load anything.
var otherFields = []string{
	"apiVersion", "kind", "metadata", "namePrefix", "nameSuffix", "namespace", "commonLabels", "labels",
	"commonAnnotations", "images", "imageTags", "replicas", "vars", "sortOptions", "generatorOptions",
	"buildMetadata", "helmGlobals", "helmCharts",
}

// unknownFields returns the fields of a kustomization that are not understood, in order.
func (f fields) unknownFields() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool {
		loads := slices.ContainsFunc(references, func(r reference) bool { return strings.EqualFold(r.path[0], name) })
		return loads || containsFold(otherFields, name)
	})
}

// key returns how a field is spelt here. To kustomize, "Resources" is "resources".
func (f fields) key(name string) string {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(f))) {
		if strings.EqualFold(key, name) {
			return key
		}
	}

	return name
}

func (f fields) list(name string) []any {
	items, _ := f[f.key(name)].([]any)

	return items
}

func (f fields) text(name string) string {
	text, _ := f[f.key(name)].(string)

	return text
}

// set gives a field a value, unless that is empty.
func (f fields) set(name, value string) {
	if value != "" {
		f[f.key(name)] = value
	}
}

func (f fields) append(name string, items ...any) {
	if len(items) > 0 {
		f[f.key(name)] = append(f.list(name), items...)
	}
}

// rewrite replaces each reference by what change makes of it.
func (f fields) rewrite(table []reference, change func(target string, r role) string) {
	for _, r := range table {
		rewriteAt(map[string]any(f), r.path, func(text string) string {
			// A generator's file may come with the key that it gets, as in "values.yaml=prod.yaml".
			key, target, hasKey := strings.Cut(text, "=")
			if hasKey && r.path[len(r.path)-1] == "files" {
				return key + "=" + change(target, r.role)
			}

			return change(text, r.role)
		})
	}
}

func rewriteAt(value any, path []string, change func(string) string) any {
	switch value := value.(type) {
	case string:
		if len(path) == 0 && value != "" {
			return change(value)
		}
	case []any:
		for i, item := range value {
			value[i] = rewriteAt(item, path, change)
		}
	case map[string]any:
		for key, item := range value {
			if len(path) > 0 && strings.EqualFold(key, path[0]) {
				value[key] = rewriteAt(item, path[1:], change)
			}
		}
	}

	return value
}

// isInline reports whether a reference is no path, but the YAML of a patch or of a plugin's configuration.
func isInline(target string) bool {
	target = strings.TrimSpace(target)

	return strings.HasPrefix(target, "{") || strings.HasPrefix(target, "---") ||
		strings.Contains(target, "\n") && !hasScheme(target)
}

// hasScheme reports whether a reference starts as a URL does.
func hasScheme(target string) bool {
	scheme, _, found := strings.Cut(target, "://")

	return found && !strings.ContainsAny(scheme, " \n/")
}

// isRemote reports whether some release of kustomize would fetch a reference. It tries a
// repository before a folder, so some are remote even if there is a folder of that name.
func isRemote(target string, r role, exists bool) bool {
	target = strings.ToLower(target)
	if hasScheme(target) || strings.HasPrefix(target, "http:") || strings.HasPrefix(target, "https:") {
		return true
	}
	if r == asFile {
		return false
	}

	first, _, hasSteps := strings.Cut(target, "/")
	switch {
	case strings.Contains(first, ":"), first == "github.com":
		return true
	case strings.Contains(first, "@"):
		return hasSteps
	default:
		isHost := hasSteps && strings.Contains(strings.Trim(first, "."), ".")
		return !exists && isHost
	}
}
