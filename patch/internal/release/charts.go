package release

// ChartSources returns the sources of an Application that are charts, or may be by their files.
func (r Release) ChartSources() ([]Source, error) {
	all, err := r.sources()
	if err != nil {
		return nil, err
	}

	return filter(all, func(s Source) bool { return s.Tool() == "helm" || s.Tool() == "" }), nil
}
