version: "2"

run:
  timeout: 10m
  allow-serial-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable:
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - makezero
    - nolintlint
    - reassign
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    staticcheck:
      # Errors are sentences for the caller (ST1005); the QF checks are matters of taste.
      checks: [all, -ST1000, -ST1003, -ST1005, -ST1020, -ST1021, -ST1022, -QF*]
    depguard:
      # Imports run one way: cmd -> httpapi -> actors -> cdp, pty, store -> internal.
      rules:
        edge:
          list-mode: lax
          files: ["${base-path}/httpapi/**", "!$test"]
          deny:
            - { pkg: github.com/troupe-project/troupe/cmd, desc: imports run one way }
        actors:
          list-mode: lax
          files: ["${base-path}/actors/**", "!$test"]
          deny:
            - { pkg: github.com/troupe-project/troupe/cmd, desc: imports run one way }
            - { pkg: github.com/troupe-project/troupe/httpapi, desc: actors know nothing of HTTP }
            - { pkg: github.com/valyala/fasthttp, desc: actors know nothing of HTTP }
        drivers:
          list-mode: lax
          files: ["${base-path}/cdp/**", "${base-path}/pty/**", "${base-path}/store/**", "${base-path}/internal/**", "!$test"]
          deny:
            - { pkg: github.com/troupe-project/troupe/cmd, desc: imports run one way }
            - { pkg: github.com/troupe-project/troupe/httpapi, desc: drivers know nothing of HTTP }
            - { pkg: github.com/troupe-project/troupe/actors, desc: drivers know nothing of actors }
            - { pkg: github.com/asynkron/protoactor-go, desc: drivers know nothing of actors }
        leaves:
          list-mode: lax
          files: ["${base-path}/internal/**", "!$test"]
          deny:
            - { pkg: github.com/troupe-project/troupe/cdp, desc: internal packages are leaves }
            - { pkg: github.com/troupe-project/troupe/pty, desc: internal packages are leaves }
            - { pkg: github.com/troupe-project/troupe/store, desc: internal packages are leaves }
        messages:
          list-mode: lax
          files: ["${base-path}/actors/msg/**", "${base-path}/httpapi/api/**", "!$test"]
          allow:
            - github.com/troupe-project/troupe/actors/msg
            - github.com/troupe-project/troupe/httpapi/api
            - github.com/troupe-project/troupe/internal/
          deny:
            - { pkg: github.com/troupe-project/troupe/, desc: "clients import this package, so it takes no driver or actor" }
            - { pkg: github.com/asynkron/protoactor-go, desc: clients import this package }
            - { pkg: github.com/valyala/fasthttp, desc: clients import this package }
            - { pkg: github.com/fasthttp/, desc: clients import this package }
            - { pkg: github.com/go-rod/, desc: clients import this package }
        rod:
          list-mode: lax
          files: ["$all", "!$test"]
          deny:
            - { pkg: github.com/go-rod/rod$, desc: its high-level API poses as another browser and imports lib/cdp }
            - { pkg: github.com/go-rod/rod/lib/cdp, desc: it parses os.Args at init and blocks on unread events }
            - { pkg: github.com/go-rod/rod/lib/launcher, desc: it parses os.Args at init }
  exclusions:
    presets: [std-error-handling]
    paths: [node_modules]
    rules:
      - { path: _test\.go, linters: [errcheck] }

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
