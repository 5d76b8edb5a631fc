version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, intrange, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  settings:
    misspell:
      ignore-rules: [colour, behaviour, cancelled, licence, recognise, recognised, grey]
    # The import table of docs/architecture.md.
    depguard:
      rules:
        leaves:
          files: ["**/screen/*.go", "**/signals/*.go", "**/profile/*.go", "!$test"]
          deny: [{pkg: roost/, desc: "screen, signals and profile import nothing of ours"}]
        config:
          files: ["**/config/*.go", "!$test"]
          list-mode: lax
          allow: [roost/profile]
          deny: [{pkg: roost/, desc: "config imports only profile"}]
        session:
          files: ["**/session/*.go", "**/session/**/*.go"]
          deny: [{pkg: roost/ui, desc: "sessions know nothing of their fronts"}]
  exclusions:
    presets: [comments, std-error-handling]
    rules:
      # An action with nothing to tell returns Done, as session.Action requires.
      - {linters: [unparam], path: ^session/, text: '\)\.run - result 0 \(roost/session\.Done\) is always nil'}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
