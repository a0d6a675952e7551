# Every target sets up what it needs first. Tools that are not installed go to a per-user cache.

export STATEWALK_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/statewalk
export WASM_BINDGEN_VERSION := $(shell sed -n '/^name = "wasm-bindgen"$$/{n;s/^version = "\(.*\)"/\1/p;}' Cargo.lock)
export PATH := $(STATEWALK_CACHE)/rust/bin:$(STATEWALK_CACHE)/wasm-bindgen-$(WASM_BINDGEN_VERSION)/bin:$(PATH):$(STATEWALK_CACHE)/trunk/bin:$(HOME)/.cargo/bin
# With a shell of its own, make looks commands up in the PATH above.
SHELL := /usr/bin/env bash

PORT ?= 8080
WEB_CRATES := --package 'statewalk-web-*' --target wasm32-unknown-unknown
NATIVE_CRATES := --workspace --exclude 'statewalk-web-*'

.PHONY: serve site dist test-install test test-native test-browser bench lint setup setup-tests
.NOTPARALLEL:

serve: setup node_modules
	trunk serve --port $(PORT) --serve-base / --no-autoreload

# The page as static files, in dist/.
site: setup node_modules
	trunk build

# The site, and beside its files statewalk.html and the npm tarball.
dist: site
	node scripts/pack.js

test: test-native test-browser

test-native: setup setup-tests
	cargo test --locked $(NATIVE_CRATES) --no-fail-fast

test-browser: dist setup-tests
	node --test --test-concurrency=1 tests/browser/*.test.js

# Installs the packages outside the checkout. Building wasmtime takes minutes, so CI leaves this out.
test-install: dist setup-tests
	node --test --test-concurrency=1 tests/browser/package.test.js tests/install/cargo.test.js

# Times Spin and networkx beside the page's worker. Run it on a quiet machine.
bench: site setup-tests
	node tests/bench/spin.js
	node tests/bench/loops.js
	node tests/bench/timed.js
	node tests/bench/large.js

lint: setup node_modules
	cargo fmt --all --check
	cargo clippy --locked $(NATIVE_CRATES) --all-targets -- -D warnings
	cargo clippy --locked $(WEB_CRATES) -- -D warnings
	npx eslint .
	npx tsc --project web/api
	npx tsc --project web/app/js
	npx tsc --project web/offline
	npx tsc --project web/worker/js
	npx tsc --project www/embed

setup:
	@scripts/setup build

setup-tests: node_modules
	@scripts/setup test

node_modules: package-lock.json
	@command -v npm >/dev/null || { echo "The page's editor and the tests need Node.js 20 or later, with npm." >&2; exit 1; }
	npm ci --no-audit --no-fund
	@touch $@
