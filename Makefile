# Each target installs what it needs, and says so. `make help` lists them.

SIZE ?= small
TARGET := $(or $(CARGO_TARGET_DIR),target)
SYMBIOTE := $(TARGET)/release/symbiote
GENERATE := cargo run --quiet --package symbiote-cores --example verilog --
SIZE_FEATURE := $(if $(filter large,$(SIZE)),--features large)

.PHONY: help build demo test prove lint bench-fabric bench-cpu faults verilog area timing abi-reference

help:
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 16

build: ## Build the command and the traffic generator
	@scripts/setup simulator
	cargo build --release --bins --examples

demo: build ## Run two traffic queries on the simulated FPGA, beside the CPU
	$(TARGET)/release/examples/traffic
	$(SYMBIOTE) run examples/traffic/mid_size_cars.sql --device sim --format table
	$(SYMBIOTE) run examples/traffic/underpaid_tolls.sql --device sim --format table
	$(SYMBIOTE) explain examples/traffic/underpaid_tolls.sql --device sim
	$(SYMBIOTE) profile examples/traffic/underpaid_tolls.sql --device sim

test: prove ## Run every test, and the proofs
	@scripts/setup simulator
	cargo test --workspace $(SIZE_FEATURE)

prove: ## Prove the stream primitives with Yosys
	@scripts/setup compiler yosys
	$(GENERATE) build/proofs primitives
	scripts/prove

# rust-hdl writes each module as one `always` block, in which Verilator sees loops that are not
# there. `make area` has Yosys check for real ones.
lint: ## Run rustfmt, clippy, ShellCheck and Verilator's lint
	@scripts/setup simulator linters
	cargo fmt --all --check
	cargo clippy --workspace --all-targets -- -D warnings
	cargo clippy --no-default-features -- -D warnings
	shellcheck .ci/run scripts/* bitstreams/fabric/build bitstreams/fabric/floorplan
	set -e; for size in tiny small large; do \
	    $(GENERATE) build/verilog/$$size $$size; \
	    verilator --lint-only -Wno-UNOPTFLAT build/verilog/$$size/symbiote_fabric.v; \
	done

bench-fabric: ## Show the fabric's rates in simulated cycles, for SIZE
	@scripts/setup simulator
	cargo test --quiet --workspace $(SIZE_FEATURE) --bench fabric -- $(SIZE)

bench-cpu: build ## Show the CPU's time to a first result, and its memory as the input grows
	@scripts/setup time
	scripts/footprint $(TARGET)/release

faults: ## Put faults into the cores one at a time, and see a test catch each
	@scripts/setup simulator
	scripts/faults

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

abi-reference: ## Write docs/abi.md from hdl/abi
	@scripts/setup compiler
	cargo run --quiet --package symbiote-abi --example reference > $(TARGET)/abi.md
	mv $(TARGET)/abi.md docs/abi.md
