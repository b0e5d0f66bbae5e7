version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - lll
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      # An error is reported, or "//nolint:errcheck // reason" says why dropping it is safe.
      check-blank: true
    lll:
      # The formatter cannot break a comment or a string.
      line-length: 120
      tab-width: 1
    misspell:
      # Tests feed the parsers typos on purpose.
      ignore-rules: [efect]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # A test's input or output may be one long line.
      - path: _test\.go
        linters: [lll]
formatters:
  enable:
    - gofmt
    - goimports
    - golines
  settings:
    goimports:
      local-prefixes: [tolerate.example]
    golines:
      max-len: 120
      tab-len: 4
      reformat-tags: false
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
run:
  allow-parallel-runners: true
