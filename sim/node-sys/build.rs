//! Compiles each half of a node's fabric with Verilator. Both have a fabric's ports, and its shim.

use std::path::Path;
use std::{fs, io};

use symbiote_vision_cores::{FILTER, VISION, filter_verilog, vision_verilog};
use verilator_build::{Model, Verilator};

const SHIM: &str = "../verilator-sys/shim";
/// As for the other fabrics: the top module, and the ports and registers of each block in it.
const TRACE: [&str; 5] = ["--trace", "--trace-depth", "2", "--trace-max-width", "1024"];

fn main() {
    println!("cargo::rerun-if-changed={SHIM}");
    verilator_build::script(|verilator, out| {
        compile(&verilator.optimising(), VISION, &vision_verilog(), out)?;
        compile(verilator, FILTER, &filter_verilog(), out)
    });
}

fn compile(verilator: &Verilator, top: &str, verilog: &str, out: &Path) -> io::Result<()> {
    let (class, sources) = (&format!("V{top}"), &[out.join(format!("{top}.v"))]);
    fs::write(&sources[0], verilog)?;
    verilator.compile(&Model { class, top, sources, arguments: &TRACE }, out, |shim| {
        shim.define("MODEL", &**class)
            .define("MODEL_HEADER", &*format!("\"{class}.h\""))
            .define("MODEL_NEW", &*format!("{top}_new"))
            .file(Path::new(SHIM).join("model.cpp"))
    })
}
