# Each target installs what it needs, and says so. `make help` lists them.

SIZE ?= small
BUILD_PROFILE ?= release
IS_DEV := $(filter dev,$(BUILD_PROFILE))
TARGET := $(or $(CARGO_TARGET_DIR),target)
BINARIES := $(TARGET)/$(BUILD_PROFILE:dev=debug)
SYMBIOTE := $(BINARIES)/symbiote
GENERATE := cargo run --quiet --package symbiote-cores --example verilog --
# Naming the workspace gives each crate the features that it has in tests, so the two share a build.
BUILD := cargo build --profile $(BUILD_PROFILE) $(if $(IS_DEV),--workspace)
# An example that runs queries takes minutes to optimise, so each target builds only its own.
BUILD += --bin symbiote --example traffic
SIZE_FEATURE := $(if $(filter large,$(SIZE)),--features large)

.PHONY: help build command demo test prove lint bench bench-fabric bench-cpu bench-service bench-vision faults verilog area timing abi-reference

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

build: ## Build the command, and the programs of the examples and benchmarks
	@scripts/setup simulator
	$(BUILD) --example nexmark-events --example realtime --example cruise

command:
	@scripts/setup simulator
	$(BUILD)

demo: command ## Run two traffic queries on the simulated FPGA, beside the CPU
	$(BINARIES)/examples/traffic
	$(SYMBIOTE) run examples/traffic/mid_size_cars.sql --device sim --format table
	$(SYMBIOTE) run examples/traffic/underpaid_tolls.sql --device sim --format table
	$(SYMBIOTE) explain examples/traffic/underpaid_tolls.sql --device sim
	$(SYMBIOTE) profile examples/traffic/underpaid_tolls.sql --device sim

.PHONY: dist check-dist

# The unoptimised archive takes the build that everything else shares.
DIST_FEATURES := $(if $(IS_DEV),,--features large)

dist: $(if $(IS_DEV),command) ## Pack the command with its manual, examples and licences into build/dist
	@scripts/setup simulator archive
	$(if $(IS_DEV),,cargo build --locked --profile $(BUILD_PROFILE) --bin symbiote $(DIST_FEATURES))
	scripts/dist $(BINARIES) $(DIST_FEATURES)

check-dist: dist ## Run that archive's example with no Verilator, Rust or checkout in reach
	scripts/check-dist build/dist/*.tar.gz

SCENES_IN := $(if $(IS_DEV),--workspace,--package symbiote-scenes)
BUILD_SCENE := cargo build --profile $(BUILD_PROFILE) $(SCENES_IN) --example scene

.PHONY: demo-traffic demo-console

demo-traffic: command ## Start a server and two camera nodes, and answer two queries on synthetic video
	@scripts/setup video
	$(BUILD_SCENE)
	scripts/demo-traffic $(BINARIES)

demo-console: ## The same, and leave them running, to be looked at in the console
	STAY=1 $(MAKE) demo-traffic

NPM := npm --silent --prefix host/server/console

.PHONY: console lint-console test-console bench-console

console: ## Bundle the console into host/server/console/dist, after a change to its source
	@scripts/setup console
	$(NPM) run build

lint: lint-console

lint-console:
	@scripts/setup console
	$(NPM) run lint

test-console: ## Drive Chromium through the console, and leave screenshots in build/console
	@scripts/setup simulator video console browser
	cargo build --workspace --bin symbiote --example scene
	BINARIES=$(abspath $(TARGET))/debug $(NPM) test

bench-console: command ## Show how promptly the console answers while a query emits 100,000 rows/s
	@scripts/setup console browser
	BINARIES=$(abspath $(BINARIES)) $(NPM) run bench

test: prove ## Run every test, and the proofs
	@scripts/setup simulator clients dds video
	cargo test --workspace $(SIZE_FEATURE)
	SYMBIOTE=$(TARGET)/debug/symbiote build/tools/bin/python -m unittest discover -s tests/flight

prove: ## Prove the stream primitives with Yosys
	@scripts/setup compiler yosys
	$(GENERATE) build/proofs primitives
	scripts/prove

# rust-hdl writes each module as one `always` block, in which Verilator sees loops that are not
# there. `make area` has Yosys check for real ones.
lint: ## Run rustfmt, clippy, ShellCheck, ruff, mypy, Biome, tsc and Verilator's lint
	@scripts/setup simulator linters
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --no-default-features -- -D warnings
	shellcheck -x .ci/run scripts/* bitstreams/fabric/build bitstreams/ecp5.sh bitstreams/ecpix5/build
	build/tools/bin/ruff check bench bitstreams tests/flight
	build/tools/bin/ruff format --check bench bitstreams tests/flight
	build/tools/bin/mypy
	set -e; for size in tiny small large; do \
	    $(GENERATE) build/verilog/$$size $$size; \
	    verilator --lint-only -Wno-UNOPTFLAT build/verilog/$$size/symbiote_fabric.v; \
	done

PEERS ?= duckdb flink
# What only the comparison of hardware with software needs.
BENCH_EXTRAS ?= --features large --example scalar-scan

bench: ## Race DuckDB and Flink, and compare hardware with software; BENCH=--help has options
	@scripts/setup simulator time bench $(PEERS)
	$(BUILD) --example nexmark-events $(BENCH_EXTRAS)
	build/tools/bin/python -m bench $(BINARIES) --peers $(PEERS) $(BENCH)

bench-fabric: ## Show the fabric's rates in simulated cycles, for SIZE
	@scripts/setup simulator
	cargo test --quiet --workspace $(SIZE_FEATURE) --bench fabric -- $(SIZE)

bench-cpu: command ## Show the CPU's time to a first result, and its memory as the input grows
	@scripts/setup time
	scripts/footprint $(BINARIES)

bench-service: command ## Show the service's rate over Flight, and its memory over ten minutes
	@scripts/setup bench
	build/tools/bin/python -m bench.service $(BINARIES) $(BENCH)

.PHONY: bench-realtime

# The seconds of each run.
LENGTH ?= 10

bench-realtime: build ## Show pacing, shedding, change networks, a collision warning and cruise control
	@scripts/setup bench
	$(BINARIES)/examples/realtime $(LENGTH)
	build/tools/bin/python -m bench.collision $(BINARIES) --seconds $(LENGTH)
	$(BINARIES)/examples/cruise

# The tracker is tuned on seeds 0 to 39, and on no others.
SCENES ?= 1000 60

bench-vision: ## Score the tracker on synthetic SCENES: the first seed, and how many
	@scripts/setup compiler
	cargo run --quiet --package symbiote-scenes --example accuracy -- $(SCENES)

faults: ## Put faults into the cores one at a time, and see a test catch each
	@scripts/setup simulator
	scripts/faults

SECONDS ?= 60

.PHONY: fuzz lint-fuzz

fuzz: fuzz/Cargo.lock ## Fuzz each parser, or those in TARGETS, for SECONDS
	@scripts/setup fuzzer
	scripts/fuzz $(SECONDS) $(TARGETS)

lint: lint-fuzz

lint-fuzz: fuzz/Cargo.lock
	@scripts/setup compiler linters
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir $(TARGET) --no-default-features -- -D warnings

# The fuzzers use the versions of crates that the product does.
fuzz/Cargo.lock: Cargo.lock
	cp $< $@

verilog: ## Write the fabric of SIZE to build/verilog
	@scripts/setup compiler
	$(GENERATE) build/verilog/$(SIZE) $(SIZE)

area timing: override SIZE := small

area: verilog ## Synthesise the fabric for the ECP5-85F, and check its size
	@scripts/setup yosys
	bitstreams/fabric/build area

timing: verilog ## Place and route it too, and write bitstreams/fabric/report.json
	@scripts/setup yosys nextpnr
	bitstreams/fabric/build timing

.PHONY: node-verilog node-timing lint-node

node-verilog: ## Write a camera node's fabric to build/verilog/node
	@scripts/setup compiler
	cargo run --quiet --package symbiote-vision-cores --example node_verilog -- build/verilog/node

node-timing: node-verilog ## Place and route it for the ECP5-85F, and write bitstreams/node/report.json
	@scripts/setup yosys nextpnr
	bitstreams/node/build timing

lint: lint-node

lint-node: node-verilog
	@scripts/setup simulator linters
	shellcheck -x bitstreams/node/build
	verilator --lint-only -Wno-UNOPTFLAT build/verilog/node/symbiote_node.v
	bitstreams/node/build check

CABLE ?= ft4232

.PHONY: bitstream flash

bitstream: ## Build the ECPIX-5's bitstream, and write bitstreams/ecpix5/report.json
	@scripts/setup compiler yosys nextpnr liteeth
	bitstreams/ecpix5/build

flash: ## Load it into the board's RAM, or with KEEP=1 into its flash memory
	@test -f build/ecpix5/ecpix5.bit || { echo 'error: run `make bitstream` first' >&2; exit 1; }
	@scripts/setup loader
	openFPGALoader --cable $(CABLE) $(if $(KEEP),--write-flash) build/ecpix5/ecpix5.bit

OPTIONS ?= --lazy
# Naming the workspace lets the board share the simulated fabric that `make test` has built.
WITH_BOARD := --workspace --features symbiote-sim-board/ecpix5 $(SIZE_FEATURE)

.PHONY: sim-board test-ethernet lint-ethernet

sim-board: ## Run a simulated ECPIX-5 at udp:127.0.0.1:23326, with OPTIONS
	@scripts/setup simulator liteeth
	cargo run --package symbiote-sim-board --features ecpix5 -- --port 23326 $(OPTIONS)

test-ethernet: ## Run frames and queries through the simulated ECPIX-5
	@scripts/setup simulator liteeth
	cargo test $(WITH_BOARD) --test ecpix5

lint-ethernet: ## Lint the ECPIX-5's Verilog, scripts and simulation, and see that its report is current
	@scripts/setup simulator linters liteeth
	cargo clippy $(WITH_BOARD) --bin sim-board --test ecpix5 -- -D warnings
	shellcheck bitstreams/ecpix5/sources
	bitstreams/ecpix5/build check
	verilator --lint-only -Wno-UNOPTFLAT -Ibuild/ecpix5/verilog --top-module ecpix5 \
	    bitstreams/ecpix5/lint.vlt build/ecpix5/verilog/ecpix5.v sim/board/shim/ecp5.v

WITH_CARD := --package symbiote-pcie-card --features emulator

.PHONY: test-pcie lint-pcie acorn-estimate acorn-bitstream

test-pcie: command ## Run queries through vfio-pci and an emulated Acorn, on Linux in QEMU
	@scripts/setup litepcie guest
	SYMBIOTE=$(abspath $(SYMBIOTE)) cargo test $(WITH_CARD) --test guest

lint-pcie: ## Lint the Acorn's Verilog, its scripts and its emulation
	@scripts/setup simulator linters litepcie yosys
	cargo clippy $(WITH_CARD) --all-targets -- -D warnings
	shellcheck bitstreams/acorn/build sim/pcie-card/guest/*
	bitstreams/acorn/build lint

acorn-estimate: ## Check with Yosys that the Acorn's design fits, and write its report.json
	@scripts/setup compiler litepcie yosys
	bitstreams/acorn/build estimate

acorn-bitstream: ## Build build/acorn/acorn.bit with Vivado
	@scripts/setup compiler litepcie
	bitstreams/acorn/build bitstream

abi-reference: ## Write docs/abi.md from hdl/abi
	@scripts/setup compiler
	cargo run --quiet --package symbiote-abi --example reference > $(TARGET)/abi.md
	mv $(TARGET)/abi.md docs/abi.md
