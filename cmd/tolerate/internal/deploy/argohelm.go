package deploy

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
	"tolerate.example/tolerate/cmd/tolerate/internal/walk"
)

type argoHelm struct {
	ReleaseName             string   `json:"releaseName"`
	Namespace               string   `json:"namespace"`
	ValueFiles              []string `json:"valueFiles"`
	IgnoreMissingValueFiles bool     `json:"ignoreMissingValueFiles"`
	Values                  string   `json:"values"`
	ValuesObject            values   `json:"valuesObject"`
	Parameters              []struct {
		Name        string `json:"name"`
		Value       string `json:"value"`
		ForceString bool   `json:"forceString"`
	} `json:"parameters"`
	FileParameters []struct {
		Name string `json:"name"`
		Path string `json:"path"`
	} `json:"fileParameters"`
	SkipCRDs             bool     `json:"skipCrds"`
	SkipSchemaValidation bool     `json:"skipSchemaValidation"`
	KubeVersion          string   `json:"kubeVersion"`
	APIVersions          []string `json:"apiVersions"`
}

func (j *argoJob) buildGivenChart(name, version string) error {
	if version == "HEAD" {
		version = ""
	}

	entry, err := j.Charts.Find(path.Base(name), version)
	if err != nil {
		return err
	}
	j.top, j.folder = entry.Path, entry.Path

	return j.buildChart()
}

func (j *argoJob) buildChart() error {
	c, err := j.charts.open(j.node, j.folder)
	if err != nil {
		return err
	}

	options := cmp.Or(j.source.Helm, &argoHelm{})
	request := chart.Request{
		Name:                 cmp.Or(options.ReleaseName, j.name),
		Namespace:            cmp.Or(options.Namespace, j.app.Destination.Namespace),
		Values:               []byte(options.Values),
		IncludeCRDs:          !options.SkipCRDs,
		SkipSchemaValidation: options.SkipSchemaValidation,
		KubeVersion:          options.KubeVersion,
		APIVersions:          options.APIVersions,
		ValueFiles:           j.valueFiles(options),
		Parameters:           j.parameters(options),
	}

	// The two do not merge: the object makes Argo CD drop the text.
	if options.ValuesObject != nil {
		if request.Values, err = json.Marshal(options.ValuesObject); err != nil {
			return err
		}
	}

	// An Application that was generated has no file of its own, and goes by its chart if that is here.
	source := j.node.origin.Source
	if j.top != j.folder && (!walk.IsRegular(source) || j.node.parent.isGenerator) {
		source = j.layout.name(j.folder)
	}

	return j.install(j.node, installation{source: source, chart: c, request: request, finish: withoutTests})
}

// valueFiles returns the files of values that are at hand. The others are reported, and done without.
func (j *argoJob) valueFiles(options *argoHelm) []string {
	var files []string
	for _, name := range options.ValueFiles {
		if walk.IsRegular(j.folder) && path.Clean(name) == "values.yaml" && len(files) == 0 {
			continue // it is the defaults of a packed chart
		}

		file, err := j.fileOf(name)
		if err == nil {
			_, err = j.readValues(file)
		}

		switch {
		case err == nil:
			files = append(files, file)
		case !errors.Is(err, fs.ErrNotExist) || !options.IgnoreMissingValueFiles:
			j.node.report(fmt.Errorf("valueFiles: %w", err))
		}
	}

	return files
}

// fileOf returns the path of a file that a source's Helm options name.
func (j *argoJob) fileOf(name string) (string, error) {
	ref, rest, _ := strings.Cut(name, "/")
	lender := slices.IndexFunc(j.app.sources(), func(s argoSource) bool { return s.Ref != "" && "$"+s.Ref == ref })
	if lender < 0 {
		rest = name
	}

	var file string
	switch {
	case hasScheme(name):
		return "", remoteValuesError(name)
	case strings.ContainsAny(rest, "$*?["):
		return "", fmt.Errorf("%s has a variable or a pattern, which is not filled in; name each file", name)
	case lender >= 0:
		// The file may be missing from a folder that is here.
		at := location{url: j.app.sources()[lender].RepoURL, path: rest}
		if _, found := j.layout.topWith(j.node.tree.candidate.id, rest); !found {
			at.path = path.Dir(rest)
		}

		top, err := j.locate(j.node, at)
		if err != nil {
			return "", err
		}
		file = below(top, rest)
	case walk.IsRegular(j.folder):
		return "", packedValuesError(name)
	case path.IsAbs(name):
		file = below(j.top, name)
	default:
		file = filepath.Join(j.folder, name)
	}

	if walk.IsRegular(file) {
		j.node.uses = append(j.node.uses, walk.RealPath(file))
	}

	return file, nil
}

func (j *argoJob) parameters(options *argoHelm) []chart.Parameter {
	var parameters []chart.Parameter

	for _, p := range options.Parameters {
		flag := "set"
		if p.ForceString {
			flag = "set-string"
		}
		parameters = append(parameters, chart.Parameter{Flag: flag, Assignment: p.Name + "=" + escapeCommas(p.Value)})
	}

	for _, p := range options.FileParameters {
		file, err := j.fileOf(p.Path)
		if err == nil && !walk.IsRegular(file) {
			err = j.layout.blame(file, errNotRegular)
		}
		if err != nil {
			j.node.report(fmt.Errorf("fileParameters: %w", err))
			continue
		}

		assignment := p.Name + "=" + escapeCommas(walk.RealPath(file))
		parameters = append(parameters, chart.Parameter{Flag: "set-file", Assignment: assignment})
	}

	return parameters
}

// escapeCommas keeps Helm from splitting a value, unless it is a list such as "{a,b}".
func escapeCommas(value string) string {
	if strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}") {
		return value
	}

	return strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
}
