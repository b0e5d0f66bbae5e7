package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
	"tolerate.example/tolerate/patch"
)

// sourceRef is how one of Flux's objects names its source.
type sourceRef struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace"`
}

func (r sourceRef) from(owner Object) patch.Target {
	return patch.Target{Kind: r.Kind, Namespace: cmp.Or(r.Namespace, owner.Namespace), Name: r.Name}
}

// inlinePatch is a patch as Flux has them. The server drops any other field, such as a path.
type inlinePatch struct {
	Patch  string         `json:"patch"`
	Target map[string]any `json:"target"`
}

// fluxPatches are the fields that a Kustomization and a post-renderer share.
type fluxPatches struct {
	Patches []inlinePatch `json:"patches"`
	Images  []any         `json:"images"`
	// Only the beta versions have these two.
	StrategicMerge []map[string]any `json:"patchesStrategicMerge"`
	JSON6902       []struct {
		Patch  []any          `json:"patch"`
		Target map[string]any `json:"target"`
	} `json:"patchesJson6902"`
}

// addTo puts the patches after those that a kustomization has.
func (p fluxPatches) addTo(k fields, owner Object) error {
	for _, entry := range p.Patches {
		k.append("patches", map[string]any{"patch": entry.Patch, "target": entry.Target})
	}
	k.append("images", p.Images...)

	if !isBeta(owner) {
		return nil
	}

	for _, object := range p.StrategicMerge {
		text, err := json.Marshal(object)
		if err != nil {
			return err
		}
		k.append("patchesStrategicMerge", string(text))
	}
	for _, entry := range p.JSON6902 {
		text, err := json.Marshal(entry.Patch)
		if err != nil {
			return err
		}
		k.append("patchesJson6902", map[string]any{"patch": string(text), "target": entry.Target})
	}

	return nil
}

func isBeta(o Object) bool {
	return strings.Contains(o.APIVersion, "beta")
}

type commonMetadata struct {
	Labels map[string]string `json:"labels"`
}

type fluxKustomization struct {
	fluxPatches `json:",inline"`

	SourceRef               sourceRef      `json:"sourceRef"`
	Path                    string         `json:"path"`
	TargetNamespace         string         `json:"targetNamespace"`
	NamePrefix              string         `json:"namePrefix"`
	NameSuffix              string         `json:"nameSuffix"`
	Components              []string       `json:"components"`
	IgnoreMissingComponents bool           `json:"ignoreMissingComponents"`
	CommonMetadata          commonMetadata `json:"commonMetadata"`
	PostBuild               *postBuild     `json:"postBuild"`
}

// specOf returns the spec of an object.
func specOf[Spec any](o Object) (Spec, error) {
	var whole struct {
		Spec Spec `json:"spec"`
	}
	err := o.decode(&whole)

	return whole.Spec, err
}

// buildFluxKustomization builds a folder as Flux's kustomize-controller does.
func (b *builder) buildFluxKustomization(n *node, release Object) error {
	spec, err := specOf[fluxKustomization](release)
	if err != nil {
		return err
	}

	if top, found := b.layout.topWith(n.tree.candidate.id, spec.Path); found {
		n.claim = walk.RealPath(below(top, spec.Path))
	}

	top, err := b.locateInFluxSource(n, release, spec.SourceRef.from(release), spec.Path)
	if err != nil {
		return err
	}

	folder := walk.RealPath(below(top, spec.Path))
	if b.layout.excluded.has(kustomizationID(folder)) {
		return nil
	}

	variables, err := b.variablesOf(n, release, spec.PostBuild)
	if err != nil {
		return err
	}

	k, err := readKustomization(folder)
	if errors.Is(err, errNoKustomization) {
		k, err = b.generateKustomization(n, folder)
	}
	if err != nil {
		return b.layout.blame(folder, err)
	}

	k.set("namespace", spec.TargetNamespace)
	k.set("namePrefix", spec.NamePrefix)
	k.set("nameSuffix", spec.NameSuffix)
	addComponents(k, folder, spec.Components, spec.IgnoreMissingComponents)
	if err := spec.addTo(k, release); err != nil {
		return err
	}

	docs, err := b.kustomize(n, kustomizeJob{folder: folder, k: k, isEdited: true})
	if err != nil {
		return err
	}
	docs.addLabels(spec.CommonMetadata.Labels)

	objects, err := variables.substituteIn(docs)
	n.emit(b.layout.name(folder), objects)

	return err
}

func addComponents(k fields, folder string, components []string, mayBeMissing bool) {
	for _, component := range components {
		isMissing := !walk.IsFolder(resolve(folder, component)) && !isRemote(component, asResource, false)
		if isMissing && mayBeMissing || slices.Contains(k.list("components"), any(component)) {
			continue
		}

		k.append("components", component)
	}
}

// locateInFluxSource returns the top of this repository, if that is what a source of Flux's stands for.
func (b *builder) locateInFluxSource(n *node, release Object, source patch.Target, path string) (string, error) {
	if source.Kind != "GitRepository" {
		return "", fmt.Errorf("its files come from %s, which is never fetched; unpack that, and verify it", source)
	}

	at := location{path: path, isOwn: source.Name == BootstrapName}
	if at.isOwn {
		return b.locate(n, at)
	}

	repository, err := b.find(n, release, source)
	if errors.Is(err, errNotFound) {
		return b.locate(n, at)
	}
	if err != nil {
		return "", err
	}

	spec, err := specOf[struct {
		URL string `json:"url"`
	}](repository)
	if err != nil {
		return "", err
	}
	at.url = spec.URL

	return b.locate(n, at)
}

// generateKustomization returns the kustomization that Flux makes for a folder without one.
// It has every manifest below the folder, and every folder that has a kustomization of its own.
func (b *builder) generateKustomization(n *node, folder string) (fields, error) {
	k := fields{}

	err := filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil {
			return err
		}

		isLeftOut := b.layout.excluded.has(path) || slices.Contains(ignoredByFlux, entry.Name())
		switch {
		case isLeftOut && entry.IsDir():
			return filepath.SkipDir
		case isLeftOut:
		case entry.IsDir() && walk.IsRegular(walk.KustomizationPath(path)):
			k.append("resources", path)
			return filepath.SkipDir
		case !entry.IsDir() && b.isForFlux(n, path):
			k.append("resources", path)
		}

		return nil
	})

	return k, err
}

// ignoredByFlux are the names that Flux leaves out of a repository, and that could hold YAML.
var ignoredByFlux = []string{
	".git", ".github", ".circleci", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml", "cloudbuild.yaml",
	"codeship-services.yml", "codeship-steps.yml", ".goreleaser.yml", ".sops.yaml", ".flux.yaml",
}

// isForFlux reports whether a file goes into a generated kustomization. Flux fails on YAML that is no manifest,
// so a repository that works hides it in a .sourceignore. It is left to be a candidate of its own.
func (b *builder) isForFlux(n *node, path string) bool {
	if extension := filepath.Ext(path); extension != ".yaml" && extension != ".yml" {
		return false
	}

	docs, err := readDocuments(path)
	if err != nil {
		n.report(b.layout.blame(path, err))
		n.uses = append(n.uses, walk.RealPath(path))
	}

	return slices.ContainsFunc(docs, func(doc *unstructured.Unstructured) bool { return doc.GetKind() != "" })
}

func readDocuments(path string) (documents, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}

	return parse(text)
}
