package deploy

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// inspection is what a kustomization includes, at any depth. Kustomize has no switch that keeps it
// off the network, so it runs only on a kustomization whose inspection has no problem.
//
// What kustomize itself refuses, such as a file that is missing, is no problem here: its own message is the better one.
type inspection struct {
	layout    *layout
	uses      []string
	problems  []error
	hasCharts bool
	seen      map[visit]bool
}

// visit is a folder, and whether it is built for resources or for plugins.
type visit struct {
	folder string
	role   role
}

func (b *builder) newInspection() *inspection {
	return &inspection{layout: b.layout, seen: map[visit]bool{}}
}

func (b *builder) inspectFolder(folder string) *inspection {
	in := b.newInspection()
	in.enter(folder, asResource)

	return in
}

var errNoKustomization = errors.New("the folder has no kustomization")

// readKustomization reads the kustomization in a folder with kustomize's own parser,
// so that the two cannot differ on what it refers to.
func readKustomization(folder string) (fields, error) {
	var found []string
	for _, name := range walk.KustomizationNames() {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			found = append(found, name)
		}
	}
	if len(found) == 0 {
		return nil, errNoKustomization
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("the folder has both %s and %s; remove one", found[0], found[1])
	}

	text, err := readFile(filepath.Join(folder, found[0]))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", found[0], withoutPath(err))
	}

	k := fields{}
	if err := yaml.Unmarshal(text, &k); err != nil {
		// The library's reader also gives the column.
		if _, better := parse(text); better != nil {
			err = better
		}
		return nil, fmt.Errorf("%s: %w", found[0], err)
	}
	if k == nil {
		k = fields{}
	}

	return k, nil
}

func (in *inspection) enter(folder string, r role) {
	folder = walk.RealPath(folder)
	if in.seen[visit{folder, r}] {
		return
	}
	in.seen[visit{folder, r}] = true

	k, err := readKustomization(folder)
	if errors.Is(err, errNoKustomization) {
		return
	}

	in.uses = append(in.uses, kustomizationID(folder))
	if err != nil {
		in.problems = append(in.problems, in.layout.blame(folder, err))
		return
	}

	in.inspect(folder, k, r)
}

// inspect goes through one kustomization. If it is built for plugins, so are its resources.
func (in *inspection) inspect(folder string, k fields, builtAs role) {
	for _, name := range k.unknownFields() {
		in.refuse(folder, "has the unknown field %q, so kustomize was not run on it", name)
	}

	// A patch could turn what was inspected into anything.
	if builtAs == asPlugin {
		for name := range k {
			if !containsFold([]string{"apiVersion", "kind", "metadata", "resources"}, name) {
				in.refuse(folder, "changes the configuration of generators or transformers, so that cannot be checked")
				break
			}
		}
	}

	if len(k.list("helmCharts")) > 0 {
		in.hasCharts = true
		in.uses = append(in.uses, helmChartsUses(folder, k)...)
	}

	k.rewrite(references, func(target string, r role) string {
		if r == asResource {
			r = builtAs
		}
		in.follow(folder, target, r)

		return target
	})
}

func (in *inspection) follow(folder, target string, r role) {
	path := resolve(folder, target)
	info, err := os.Stat(path)

	// A file may have a name that looks like YAML, so both readings are inspected.
	if r != asResource && isInline(target) {
		if r == asPlugin {
			in.inspectPlugins(folder, []byte(target))
		}
		if err != nil {
			return
		}
	}

	switch {
	case isRemote(target, r, err == nil):
		in.refuse(folder, "includes %s, which is remote, and is never fetched; keep a copy in the repository",
			withoutPassword(target))
	case err != nil:
		// Kustomize says so.
	case info.IsDir():
		if r != asFile {
			in.enter(path, r)
		}
	case !info.Mode().IsRegular():
		in.problems = append(in.problems, in.layout.blame(path, errNotRegular))
	case r == asPlugin:
		in.uses = append(in.uses, walk.RealPath(path))
		in.inspectPluginFile(folder, path)
	default:
		in.uses = append(in.uses, walk.RealPath(path))
	}
}

func (in *inspection) inspectPluginFile(folder, path string) {
	text, err := readFile(path)
	if err != nil {
		in.problems = append(in.problems, in.layout.blame(path, err))
		return
	}

	in.inspectPlugins(folder, text)
}

// inspectPlugins lets by only the generators and transformers that are a part of kustomize.
func (in *inspection) inspectPlugins(folder string, text []byte) {
	docs, err := parse(text)
	if err != nil {
		in.refuse(folder, "has a generator or a transformer that cannot be read: %v", err)
	}

	for _, doc := range docs {
		if doc.GetAPIVersion() != "builtin" || doc.GetKind() == "HelmChartInflationGenerator" {
			in.refuse(folder, `needs the plugin %s, and no plugin is run; build it yourself, and verify the output`,
				doc.GetKind())
			continue
		}

		fields(doc.Object).rewrite(pluginReferences, func(target string, r role) string {
			in.follow(folder, target, r)
			return target
		})
	}
}

func (in *inspection) refuse(folder, format string, args ...any) {
	err := fmt.Errorf("%s %s", in.layout.name(folder), fmt.Sprintf(format, args...))

	if !slices.ContainsFunc(in.problems, func(known error) bool { return known.Error() == err.Error() }) {
		in.problems = append(in.problems, err)
	}
}

// resolve returns the path that a reference in a folder stands for.
func resolve(folder, target string) string {
	if filepath.IsAbs(target) {
		return target
	}

	return filepath.Join(folder, target)
}

// withoutPassword returns a URL that is fit for a message.
func withoutPassword(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	host, _, _ := strings.Cut(rest, "/")

	if at := strings.LastIndex(host, "@"); at >= 0 {
		return scheme + "://" + rest[at+1:]
	}

	return url
}
