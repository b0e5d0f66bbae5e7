# pre-commit builds the command with Go for this hook.
- id: tolerate-check
  name: check tolerations and node selectors
  description: Validates tolerations, node selectors, node affinities and taints as the Kubernetes API server would.
  entry: tolerate check
  language: golang
  types_or: [yaml, json]
  # A chart's templates are not YAML yet, and editors keep JSON with comments in hidden folders.
  exclude: (^|/)(templates|\.[^/]+)/
  # One run gets all the files, so that a CRD in one file applies to the others.
  require_serial: true

# The same hook, for a tolerate that is on PATH already.
- id: tolerate-check-installed
  name: check tolerations and node selectors
  description: Runs "tolerate check" with the tolerate that is on PATH.
  entry: tolerate check
  language: system
  types_or: [yaml, json]
  exclude: (^|/)(templates|\.[^/]+)/
  require_serial: true
