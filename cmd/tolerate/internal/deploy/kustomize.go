package deploy

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/yaml"

	"tolerate.example/tolerate/cmd/tolerate/internal/program"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

// runKustomize runs kustomize, or else the one in kubectl. Neither runs a plugin or Helm unless it is told to.
func runKustomize(folder string, anywhere bool) ([]byte, error) {
	args := []string{folder}
	if anywhere {
		args = append(args, "--load-restrictor=LoadRestrictionsNone")
	}

	// Should an inspection ever miss a repository, git refuses to fetch it.
	env := []string{"GIT_ALLOW_PROTOCOL=none"}

	for _, line := range [][]string{{"kustomize", "build"}, {"kubectl", "kustomize"}} {
		out, err := program.Run(program.Command{Name: line[0], Args: slices.Concat(line[1:], args), Env: env})
		switch {
		case errors.Is(err, program.ErrMissing):
			continue
		case err != nil:
			return nil, fmt.Errorf("%s %s: %w", line[0], line[1], err)
		}

		return out, nil
	}

	return nil, fmt.Errorf("verify needs kustomize or kubectl: %w", program.ErrMissing)
}

// buildKustomization builds a root as "kustomize build" does.
func (b *builder) buildKustomization(n *node, folder string) error {
	k, err := readKustomization(folder)
	if err != nil {
		return err
	}

	job := kustomizeJob{folder: folder, k: k}
	if k.text("kind") == "Component" && !addsResources(k) {
		// It only changes what includes it, and nothing does.
		n.uses = b.inspectFolder(folder).uses
		return nil
	}

	docs, err := b.kustomize(n, job)
	if err != nil {
		return err
	}

	objects, err := docs.objects()
	n.emit(n.origin.Source, objects)

	return err
}

func addsResources(k fields) bool {
	return slices.ContainsFunc([]string{"resources", "bases", "components", "generators", "helmCharts"},
		func(name string) bool { return len(k.list(name)) > 0 })
}

// kustomizeJob is one run of kustomize.
type kustomizeJob struct {
	folder string
	k      fields
	// isEdited is set if k is not what the folder's file says. Flux and Argo CD edit that file in their own clone.
	isEdited bool
}

func (b *builder) kustomize(n *node, job kustomizeJob) (documents, error) {
	folder := walk.RealPath(job.folder)

	in := b.newInspection()
	in.seen[visit{folder, asResource}] = true
	in.inspect(folder, job.k, asResource)

	n.uses = slices.Concat(n.uses, in.uses, []string{kustomizationID(folder)})
	if len(in.problems) > 0 {
		return nil, errors.Join(in.problems...)
	}
	if !job.isEdited && !in.hasCharts {
		return b.runKustomizeOn(folder, false)
	}

	s, err := b.newStage(n, in.hasCharts)
	if err != nil {
		return nil, err
	}
	defer s.remove()

	staged, err := s.add(folder, job.k)
	if err != nil {
		return nil, err
	}

	return b.runKustomizeOn(staged, true)
}

func (b *builder) runKustomizeOn(folder string, anywhere bool) (documents, error) {
	out, err := b.Programs.Kustomize(folder, anywhere)
	if err != nil {
		return nil, err
	}

	return parseOutput("kustomize", out)
}

// stage is a scratch folder with changed copies of kustomizations. Their references lead back to the
// repository. A kustomization around the original would not do, since its patches would run too late.
type stage struct {
	*builder
	node   *node
	top    string
	remove func()
	// isDeep is set if the included kustomizations are copied too, since some have helmCharts.
	isDeep bool
	copies map[string]string // by the real path of the original
}

func (b *builder) newStage(n *node, isDeep bool) (*stage, error) {
	top, remove, err := program.Scratch()
	if err != nil {
		return nil, err
	}

	return &stage{
		builder: b,
		node:    n,
		top:     walk.RealPath(top),
		remove:  remove,
		isDeep:  isDeep,
		copies:  map[string]string{},
	}, nil
}

// add writes k as a copy of the kustomization in folder, and returns the copy's folder.
func (s *stage) add(folder string, k fields) (string, error) {
	staged := filepath.Join(s.top, fmt.Sprint(len(s.copies), "-", filepath.Base(folder)))
	s.copies[folder] = staged
	if err := os.Mkdir(staged, 0o700); err != nil {
		return "", err
	}

	var problems []error
	k.rewrite(references, func(target string, r role) string {
		moved, err := s.move(folder, staged, target, r)
		problems = append(problems, err)
		return moved
	})

	docs, err := s.inflate(s.node, folder, k)
	if err := errors.Join(append(problems, err)...); err != nil {
		return "", err
	}

	if len(docs) > 0 {
		if err := writeResources(staged, k, docs); err != nil {
			return "", err
		}
	}

	return staged, writeKustomization(staged, k)
}

// move returns a reference of the kustomization in folder, as its copy in staged must have it.
func (s *stage) move(folder, staged, target string, r role) (string, error) {
	if r != asResource && isInline(target) {
		return target, nil
	}

	path := resolve(folder, target)
	if s.isDeep && r == asResource && walk.IsFolder(path) {
		var err error
		if path, err = s.copyOf(walk.RealPath(path)); err != nil {
			return "", err
		}
	}

	// Kustomize takes no absolute path for a folder.
	return filepath.Rel(staged, path)
}

func (s *stage) copyOf(folder string) (string, error) {
	if staged, isCopied := s.copies[folder]; isCopied {
		return staged, nil
	}

	k, err := readKustomization(folder)
	if err != nil {
		return "", s.layout.blame(folder, err)
	}

	return s.add(folder, k)
}

// writeResources makes some objects a resource of the kustomization that is to be in folder.
func writeResources(folder string, k fields, docs documents) error {
	const name = "rendered.yaml"
	k.append("resources", name)

	var text []byte
	for _, doc := range docs {
		one, err := yaml.Marshal(doc.Object)
		if err != nil {
			return err
		}
		text = append(append(text, "---\n"...), one...)
	}

	return os.WriteFile(filepath.Join(folder, name), text, 0o600)
}

func writeKustomization(folder string, k fields) error {
	// Kustomize refuses a kustomization that says nothing, as one does whose charts render nothing.
	if len(k.list("resources")) == 0 && len(k.list("buildMetadata")) == 0 && !addsResources(k) {
		k.append("buildMetadata", "originAnnotations")
	}

	text, err := json.Marshal(k)
	if err != nil {
		return err
	}

	return os.WriteFile(filepath.Join(folder, "kustomization.yaml"), text, 0o600)
}

// transform returns what a kustomization makes of some objects, as a post-renderer does.
func (b *builder) transform(k fields, docs documents) (documents, error) {
	folder, remove, err := program.Scratch()
	if err != nil {
		return nil, err
	}
	defer remove()

	in := b.newInspection()
	in.inspect(folder, k, asResource)
	if len(in.problems) > 0 {
		return nil, errors.Join(in.problems...)
	}

	if err := writeResources(folder, k, docs); err != nil {
		return nil, err
	}
	if err := writeKustomization(folder, k); err != nil {
		return nil, err
	}

	return b.runKustomizeOn(folder, false)
}
