export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/node_modules/.bin:$(PATH)

PREFIX ?= /usr/local
SEED ?= 1

.PHONY: run build pages images test lint soak bench install dist

# Install what serving needs, build and serve. Flags go in ARGS: make run ARGS='--listen :7700'
run:
	@scripts/setup serve || echo "setup: serving without it" >&2
	@$(MAKE) --no-print-directory build
	@exec bin/troupe serve $(ARGS)

build: pages
	CGO_ENABLED=0 go build -trimpath -o bin/troupe ./cmd/troupe

# Without node_modules the binary still builds, and the pages that need a bundle say so.
pages:
	@if [ -d node_modules ]; then npm run --silent --if-present bundle; fi

# Property tests draw the same cases each time. For others: make test SEED=7
test:
	@scripts/setup test
	@$(MAKE) --no-print-directory pages
	RAPID_SEED=$(SEED) go test -race -timeout 18m ./...

lint:
	@scripts/setup lint
	.tools/bin/golangci-lint run
	npm run --silent lint

# Load under faults. Another length or seed: make soak SOAK=3m SEED=7
SOAK ?= 20m
soak:
	@scripts/setup test
	go test ./test -run '^TestSoak$$|^TestServerAsPidOne' -count 1 -v -timeout 0 -soak $(SOAK) -seed $(SEED)

bench:
	@scripts/setup bench
	@$(MAKE) --no-print-directory build
	PATH="$(CURDIR)/.tools/node/bin:$$PATH" node test/bench/run.mjs $(ARGS)

# Remake the pictures in docs/images from the running product.
images:
	@scripts/setup test
	@$(MAKE) --no-print-directory build
	node scripts/dashboard-image.mjs

# Under sudo there may be no Go, and then this installs what `make build` has built.
install:
	@if command -v go >/dev/null; then $(MAKE) --no-print-directory build; fi
	install -d $(DESTDIR)$(PREFIX)/bin
	install -m 755 bin/troupe $(DESTDIR)$(PREFIX)/bin/troupe

dist:
	@scripts/setup dist
	@$(MAKE) --no-print-directory pages
	scripts/dist $(ARGS)
