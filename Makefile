# `run`, `build` and `test` need only Rust. docs/development.md says what the others need.

# Starts a recipe line with a Rust on PATH that has the Wasm target.
RUST = bin=$$(.ci/toolchain) && PATH=$${bin:+$$bin:}$$PATH && export PATH &&
PYTHON = PYTHONPATH=tests/support python3
export PYTHONDONTWRITEBYTECODE = 1
VETBOX = target/release/vetbox
GO_MODULES = sdk/go tests/oracles/coraza
FUZZ_SECONDS = 600
FUZZ_FLAGS = -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 -Cdebug-assertions \
	-Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
	-Cllvm-args=-sanitizer-coverage-trace-compares

.PHONY: run build test lint test-sdks test-oracles test-integrations test-kubernetes test-image bench soak fuzz docs dist
.NOTPARALLEL:

# The example is broken on purpose, so status 1 is the success.
run: build
	$(VETBOX) check examples/broken/spoa-hub-config.toml; test $$? = 1

build:
	@$(RUST) cargo build --release --locked

# The host is tested in the release profile, and apart from the rest, so that wasmtime is built once.
test:
	@$(RUST) cargo test --release --locked
	@$(RUST) cargo test --locked --all-features --workspace --exclude vetbox --exclude vetbox-fuzz

lint:
	@$(RUST) cargo fmt --all --check
	@$(RUST) cargo clippy --locked --workspace --all-features --all-targets -- -D warnings
	@$(RUST) cargo clippy --locked -p vetbox-sdk --target wasm32-unknown-unknown -- -D warnings
	! gofmt -l sdk tests | grep .
	for module in $(GO_MODULES); do go vet -C $$module ./... || exit; done
	GOOS=wasip1 GOARCH=wasm go vet -C sdk/go ./...
	ruff check .
	ruff format --check .
	MYPYPATH=sdk/python mypy --strict sdk/python/vetbox sdk/templates/python/plugin.py plugins/kubernetes/generate

test-sdks: build
	go test -C sdk/go ./...
	PYTHONPATH=sdk/python python3 -m unittest discover -s sdk/python/tests
	@$(RUST) $(PYTHON) -m unittest discover -v -s tests/authoring

test-oracles: build
	$(PYTHON) tests/oracles/coraza/differential.py
	$(PYTHON) tests/oracles/haproxy/maps.py

test-integrations: build
	$(PYTHON) -m unittest discover -v -s tests/integrations

test-kubernetes: build
	$(PYTHON) tests/oracles/kubernetes/compare.py

test-image: build
	$(PYTHON) tests/image/run.py

bench: build
	@$(RUST) cargo bench --quiet --locked --bench latency
	@$(RUST) for topic in tests/bench/*.py; do echo && $(PYTHON) $$topic || exit; done

soak:
	@$(RUST) cargo bench --quiet --locked --bench soak

# Naming the target keeps the instrumentation out of build scripts.
fuzz:
	mkdir -p target/fuzz/corpus
	@$(RUST) RUSTFLAGS="$(FUZZ_FLAGS)" cargo run --release --locked -p vetbox-fuzz --target host-tuple --target-dir target/fuzz -- \
		target/fuzz/corpus -dict=tests/fuzz/request.dict -max_total_time=$(FUZZ_SECONDS) -max_len=20000 -timeout=10 \
		-artifact_prefix=target/fuzz/

docs: build
	$(VETBOX) explain --all > docs/rules.md

dist: build
	name=$$($(VETBOX) --version | tr ' ' -)-$$(uname -m)-$$(uname -s | tr A-Z a-z) && \
	rm -rf target/dist && mkdir -p target/dist/$$name/completions && \
	cp -R $(VETBOX) README.md LICENSE docs wit target/dist/$$name && \
	git archive HEAD examples | tar -x -C target/dist/$$name && \
	for shell in bash zsh fish; do $(VETBOX) completions $$shell > target/dist/$$name/completions/vetbox.$$shell || exit; done && \
	cd target/dist && tar -czf $$name.tar.gz $$name && sha256sum $$name.tar.gz | tee $$name.tar.gz.sha256
