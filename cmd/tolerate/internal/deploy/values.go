package deploy

import (
	"fmt"
	"maps"

	"sigs.k8s.io/yaml"
)

// values are a chart's values. The methods leave them alone, and return new ones.
type values map[string]any

// parseValues reads values with Helm's own parser.
func parseValues(text []byte) (values, error) {
	var v values
	err := yaml.Unmarshal(text, &v)

	return v, err
}

func (b *builder) readValues(path string) (values, error) {
	text, err := readFile(path)
	if err != nil {
		return nil, b.layout.blame(path, err)
	}

	v, err := parseValues(text)
	if err != nil {
		return nil, b.layout.blame(path, err)
	}
	if sops, _ := v["sops"].(map[string]any); sops["mac"] != nil {
		return nil, b.layout.blame(path, errEncrypted)
	}

	return v, nil
}

func remoteValuesError(url string) error {
	return fmt.Errorf("the values %s are remote, and are never fetched; keep a copy in the repository",
		withoutPassword(url))
}

// with merges as Helm does for two files: maps are merged, and all else is replaced.
func (v values) with(stronger values) values {
	merged := values{}
	maps.Copy(merged, v)

	for key, value := range stronger {
		inner, isMap := value.(map[string]any)
		weaker, wasMap := merged[key].(map[string]any)
		if isMap && wasMap {
			value = map[string]any(values(weaker).with(inner))
		}
		merged[key] = value
	}

	return merged
}

func (v values) withoutNulls() values {
	kept := values{}
	for key, value := range v {
		if inner, isMap := value.(map[string]any); isMap {
			kept[key] = map[string]any(values(inner).withoutNulls())
		} else if value != nil {
			kept[key] = value
		}
	}

	return kept
}

// insteadOf returns values that make Helm end up with v, and nothing of the defaults. A null removes a default.
func (v values) insteadOf(defaults values) values {
	result := v.with(nil)

	for key, value := range defaults {
		own, isSet := v[key]
		ownMap, isMap := own.(map[string]any)
		defaultMap, wasMap := value.(map[string]any)

		switch {
		case !isSet:
			result[key] = nil
		case isMap && wasMap:
			result[key] = map[string]any(values(ownMap).insteadOf(defaultMap))
		}
	}

	return result
}
