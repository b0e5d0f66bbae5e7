package release

// A kustomization.yaml need not state its kind, and then only its fields tell it from a chart's values.

// IsKustomizationList reports whether a kustomization.yaml has a list of this name.
func IsKustomizationList(name string) bool {
	switch name {
	case "resources", "bases", "components", "crds", "patches", "patchesStrategicMerge", "patchesJson6902",
		"images", "imageTags", "replicas", "replacements", "labels", "vars", "configMapGenerator", "secretGenerator",
		"helmCharts", "helmChartInflationGenerator", "configurations", "generators", "transformers", "validators",
		"buildMetadata":
		return true
	default:
		return false
	}
}

// IsKustomizationField reports whether a kustomization.yaml has a field of this name, be it a list or not.
func IsKustomizationField(name string) bool {
	switch name {
	case "apiVersion", "kind", "metadata", "namespace", "namePrefix", "nameSuffix", "commonLabels",
		"commonAnnotations", "generatorOptions", "helmGlobals", "openapi", "sortOptions":
		return true
	default:
		return IsKustomizationList(name)
	}
}
