package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

const generateAdvice = `verify what "argocd appset generate -o yaml" prints, and pass --exclude-kind ApplicationSet`

type applicationSet struct {
	Generators    []generator    `json:"generators"`
	Template      map[string]any `json:"template"`
	TemplatePatch string         `json:"templatePatch"`
	GoTemplate    bool           `json:"goTemplate"`
}

// generator has the generators that need nothing but the repository.
// Its selector is not applied, which can only add to what is judged.
type generator struct {
	List *struct {
		Elements     []map[string]any `json:"elements"`
		ElementsYAML string           `json:"elementsYaml"`
	} `json:"list"`
	Git *struct {
		RepoURL     string             `json:"repoURL"`
		Directories []directoryPattern `json:"directories"`
		Prefix      string             `json:"pathParamPrefix"`
	} `json:"git"`
	Matrix *struct {
		Generators []generator `json:"generators"`
	} `json:"matrix"`
}

type directoryPattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

// parameters are what a generator gives one Application, by names such as "path.basename".
type parameters map[string]string

// buildApplicationSet makes the Applications of a set. A generator that asks a cluster or a server gives one
// Application without parameters, which stands for all of them if its sources need none.
func (b *builder) buildApplicationSet(n *node, release Object) error {
	n.isGenerator = true

	set, err := specOf[applicationSet](release)
	if err != nil {
		return err
	}

	raw, err := specOf[map[string]any](release)
	if err != nil {
		return err
	}
	if set.TemplatePatch != "" || hasTemplate(raw["generators"]) {
		return errors.New("it has a templatePatch, or a generator with a template of its own; " + generateAdvice)
	}

	var apps documents
	for _, g := range set.Generators {
		all, err := b.generate(n, g)
		n.report(err)

		for _, p := range all {
			app, err := set.applicationFor(p, release)
			if err != nil {
				return err
			}
			apps = append(apps, app)
		}
	}

	objects, err := apps.objects()
	n.emit(n.origin.Source, objects)

	return err
}

// hasTemplate reports whether some generator overrides the sources of the template.
func hasTemplate(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, hasTemplate)
	case map[string]any:
		template, _ := value["template"].(map[string]any)
		spec, _ := template["spec"].(map[string]any)

		return len(sourceFields(spec)) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(value)), hasTemplate)
	default:
		return false
	}
}

func sourceFields(spec map[string]any) []any {
	return slices.DeleteFunc([]any{spec["source"], spec["sources"], spec["sourceHydrator"]}, func(v any) bool {
		return v == nil
	})
}

func (b *builder) generate(n *node, g generator) ([]parameters, error) {
	switch {
	case g.List != nil && g.List.ElementsYAML == "":
		var all []parameters
		for _, element := range g.List.Elements {
			p := parameters{}
			p.add("", element)
			all = append(all, p)
		}
		return all, nil
	case g.Git != nil && len(g.Git.Directories) > 0:
		return b.generateDirectories(n, g.Git.RepoURL, g.Git.Prefix, g.Git.Directories)
	case g.Matrix != nil:
		return b.generateMatrix(n, g.Matrix.Generators)
	default:
		return []parameters{{}}, nil
	}
}

// add takes the values in a map. Lists and nulls are left out, so a template that needs one is not built.
func (p parameters) add(prefix string, element map[string]any) {
	for key, value := range element {
		switch value := value.(type) {
		case map[string]any:
			p.add(prefix+key+".", value)
		case []any, nil:
		default:
			p[prefix+key] = fmt.Sprint(value)
		}
	}
}

func (b *builder) generateMatrix(n *node, generators []generator) ([]parameters, error) {
	product := []parameters{{}}

	for _, g := range generators {
		factor, err := b.generate(n, g)
		if err != nil {
			return nil, err
		}
		if len(product)*len(factor) > maxReleases {
			return nil, errTooMany
		}

		var next []parameters
		for _, first := range product {
			for _, second := range factor {
				both := maps.Clone(second)
				maps.Copy(both, first)
				next = append(next, both)
			}
		}
		product = next
	}

	return product, nil
}

func (b *builder) generateDirectories(n *node, url, prefix string, patterns []directoryPattern) ([]parameters, error) {
	if prefix != "" {
		prefix += "."
	}

	var folders []string
	for _, pattern := range patterns {
		if strings.Contains(url+pattern.Path, "{{") {
			return nil, errors.New("a generator depends on the parameters of another; " + generateAdvice)
		}
		if pattern.Exclude {
			continue
		}

		found, err := b.foldersMatching(n, url, pattern.Path)
		if err != nil {
			return nil, err
		}
		folders = append(folders, found...)
	}
	slices.Sort(folders)

	var all []parameters
	for _, folder := range slices.Compact(folders) {
		excludes := func(p directoryPattern) bool {
			matches, err := path.Match(p.Path, folder)
			return p.Exclude && matches && err == nil
		}
		if !slices.ContainsFunc(patterns, excludes) {
			all = append(all, parametersOfFolder(prefix+"path", folder))
		}
	}

	return all, nil
}

// foldersMatching returns the folders of this repository that a pattern matches, but for hidden ones.
func (b *builder) foldersMatching(n *node, url, pattern string) ([]string, error) {
	fixed := pattern
	for strings.ContainsAny(fixed, "*?[") {
		fixed = path.Dir(fixed)
	}

	top, err := b.locate(n, location{url: url, path: fixed})
	if err != nil {
		return nil, err
	}

	matches, err := fs.Glob(os.DirFS(top), path.Clean(pattern))
	if err != nil {
		return nil, fmt.Errorf("the directory %s: %w", pattern, err)
	}

	return slices.DeleteFunc(matches, func(match string) bool {
		return strings.Contains("/"+match, "/.") || !walk.IsFolder(below(top, match))
	}), nil
}

// parametersOfFolder has the names of both kinds of template.
func parametersOfFolder(name, folder string) parameters {
	base := path.Base(folder)
	p := parameters{
		name:                         folder,
		name + ".path":               folder,
		name + ".basename":           base,
		name + ".basenameNormalized": asName(base),
	}

	for i, step := range strings.Split(folder, "/") {
		p[name+"["+strconv.Itoa(i)+"]"] = step
		p["index ."+name+".segments "+strconv.Itoa(i)] = step
	}

	return p
}

// asName makes an object's name of a text.
func asName(text string) string {
	replace := func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}

	return strings.Trim(strings.Map(replace, strings.ToLower(text)), "-.")
}

// applicationFor fills in the template. What is left over in a name does no harm, but in a source it could be anything.
func (set applicationSet) applicationFor(p parameters, release Object) (*unstructured.Unstructured, error) {
	f := filler{parameters: p, isGo: set.GoTemplate}

	spec, _ := set.Template["spec"].(map[string]any)
	f.fill(sourceFields(spec))
	if f.unfilled != "" {
		return nil, fmt.Errorf("its template's source has {{%s}}, which cannot be filled in here; %s",
			f.unfilled, generateAdvice)
	}

	filled, _ := f.fill(set.Template).(map[string]any)
	app := &unstructured.Unstructured{Object: filled}
	app.SetAPIVersion(release.APIVersion)
	app.SetKind("Application")
	app.SetName(cmp.Or(app.GetName(), release.Name))
	app.SetNamespace(release.Namespace)

	return app, nil
}

// filler fills parameters into a template. It knows no action but a parameter's name.
type filler struct {
	parameters parameters
	isGo       bool
	unfilled   string // the first action that it did not know
}

// fill returns a filled copy of a value.
func (f *filler) fill(value any) any {
	switch value := value.(type) {
	case string:
		return f.fillText(value)
	case []any:
		filled := make([]any, len(value))
		for i, item := range value {
			filled[i] = f.fill(item)
		}
		return filled
	case map[string]any:
		filled := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			filled[f.fillText(key)] = f.fill(value[key])
		}
		return filled
	default:
		return value
	}
}

func (f *filler) fillText(text string) string {
	var out strings.Builder

	for {
		before, rest, isOpened := strings.Cut(text, "{{")
		action, after, isClosed := strings.Cut(rest, "}}")
		if !isOpened || !isClosed {
			return out.String() + text
		}

		name := strings.TrimSpace(action)
		if f.isGo {
			name = strings.TrimPrefix(name, ".")
		}

		value, isKnown := f.parameters[name]
		if !isKnown {
			f.unfilled = cmp.Or(f.unfilled, action, " ")
			value = cmp.Or(asName(name), "unknown")
		}

		out.WriteString(before + value)
		text = after
	}
}
