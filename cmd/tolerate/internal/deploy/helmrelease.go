package deploy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tolerate.example/tolerate/cmd/tolerate/internal/chart"
)

type helmRelease struct {
	Chart struct {
		Spec fluxChart `json:"spec"`
	} `json:"chart"`
	ChartRef        *sourceRef  `json:"chartRef"`
	ReleaseName     string      `json:"releaseName"`
	TargetNamespace string      `json:"targetNamespace"`
	Values          values      `json:"values"`
	ValuesFrom      []valuesRef `json:"valuesFrom"`
	PostRenderers   []struct {
		Kustomize fluxPatches `json:"kustomize"`
	} `json:"postRenderers"`
	PostRenderStrategy string         `json:"postRenderStrategy"`
	CommonMetadata     commonMetadata `json:"commonMetadata"`
	Install            struct {
		DisableSchemaValidation bool `json:"disableSchemaValidation"`
	} `json:"install"`
	Upgrade struct {
		DisableSchemaValidation bool `json:"disableSchemaValidation"`
	} `json:"upgrade"`
	Test struct {
		Enable bool `json:"enable"`
	} `json:"test"`
}

type valuesRef struct {
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	ValuesKey  string `json:"valuesKey"`
	TargetPath string `json:"targetPath"`
	Optional   bool   `json:"optional"`
	Literal    bool   `json:"literal"`
}

// buildHelmRelease renders a chart as Flux's helm-controller does.
func (b *builder) buildHelmRelease(n *node, release Object) error {
	spec, err := specOf[helmRelease](release)
	if err != nil {
		return err
	}

	c, defaults, err := b.chartOfRelease(n, release, spec)
	if err != nil {
		return err
	}

	merged, parameters, err := b.valuesOfRelease(n, release, spec)
	if err != nil {
		return err
	}

	request := chart.Request{
		Name:                 spec.releaseName(release),
		Namespace:            cmp.Or(spec.TargetNamespace, release.Namespace),
		Parameters:           parameters,
		IncludeCRDs:          true,
		SkipSchemaValidation: spec.Install.DisableSchemaValidation || spec.Upgrade.DisableSchemaValidation,
	}
	if request.Values, err = json.Marshal(defaults.with(merged)); err != nil {
		return err
	}

	return b.install(n, installation{
		source:     n.origin.Source,
		chart:      c,
		request:    request,
		isUpgraded: true,
		finish:     func(r rendering) (documents, error) { return b.postRender(n, release, spec, r) },
	})
}

func (spec helmRelease) releaseName(release Object) string {
	const maxLength, hashLength = 53, 12

	name := release.Name
	if spec.TargetNamespace != "" {
		name = spec.TargetNamespace + "-" + name
	}

	name = cmp.Or(spec.ReleaseName, name)
	if len(name) <= maxLength {
		return name
	}

	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(name)))

	return name[:maxLength-hashLength-1] + "-" + hash[:hashLength]
}

// valuesOfRelease merges a release's valuesFrom and its own values. What is lacking is reported, and done without.
func (b *builder) valuesOfRelease(n *node, release Object, spec helmRelease) (values, []chart.Parameter, error) {
	const advice = "give a file with it, unencrypted, as one more path"

	var merged values
	var parameters []chart.Parameter
	for _, ref := range spec.ValuesFrom {
		key := cmp.Or(ref.ValuesKey, "values.yaml")

		s, err := b.findSettings(n, release, ref.Kind, ref.Name)
		text, hasKey := s.data[key]

		switch {
		case errors.Is(err, errNotFound):
			// Even an optional one may be in the cluster.
			n.report(fmt.Errorf("valuesFrom: %w; %s", err, advice))
		case err != nil:
			return nil, nil, err
		case s.isUncertain:
			n.report(fmt.Errorf("valuesFrom: %s %s is encrypted, or has variables that are not known; %s",
				ref.Kind, ref.Name, advice))
		case !hasKey && ref.Optional:
		case !hasKey:
			n.report(fmt.Errorf("valuesFrom: %s %s has no key %s", ref.Kind, ref.Name, key))
		case ref.TargetPath != "":
			parameters = append(parameters, ref.parameter(text))
		default:
			more, err := parseValues([]byte(text))
			if err != nil {
				return nil, nil, fmt.Errorf("valuesFrom: %s %s: %w", ref.Kind, ref.Name, err)
			}
			merged = merged.with(more)
		}
	}

	return merged.with(spec.Values), parameters, nil
}

// parameter returns how Flux sets a targetPath. As with Helm's flags, that beats the release's own values.
func (ref valuesRef) parameter(value string) chart.Parameter {
	if ref.Literal {
		return chart.Parameter{Flag: "set-literal", Assignment: ref.TargetPath + "=" + value}
	}

	for _, quote := range []string{`'`, `"`} {
		if strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return chart.Parameter{Flag: "set-string", Assignment: ref.TargetPath + "=" + strings.Trim(value, `'"`)}
		}
	}

	return chart.Parameter{Flag: "set", Assignment: ref.TargetPath + "=" + value}
}

// postRender returns what Flux deploys of a rendering. A post-renderer never sees the files of a crds folder.
func (b *builder) postRender(n *node, release Object, spec helmRelease, r rendering) (documents, error) {
	hooks := r.hooks
	if spec.Test.Enable {
		hooks = slices.Concat(hooks, r.tests)
	}

	untouched := r.crds
	var groups []documents
	switch {
	case spec.PostRenderStrategy == "nohooks", spec.PostRenderStrategy == "" && isBeta(release):
		untouched, groups = slices.Concat(untouched, hooks), []documents{r.plain}
	case spec.PostRenderStrategy == "separate":
		groups = []documents{r.plain, hooks}
	default:
		groups = []documents{slices.Concat(r.plain, hooks)}
	}

	if spec.PostRenderStrategy == "" && !isBeta(release) && len(hooks) > 0 && len(spec.PostRenderers) > 0 {
		n.note(release.String(), "has hooks, which were post-rendered; helm-controller does that from 1.5 on")
	}

	for i := range groups {
		for _, renderer := range spec.PostRenderers {
			if len(groups[i]) == 0 {
				break
			}

			k := fields{}
			err := renderer.Kustomize.addTo(k, release)
			if err == nil {
				groups[i], err = b.transform(k, groups[i])
			}
			if err != nil {
				return nil, fmt.Errorf("postRenderers: %w", err)
			}
		}

		groups[i].addLabels(spec.CommonMetadata.Labels)
	}

	return slices.Concat(append(groups, untouched)...), nil
}
