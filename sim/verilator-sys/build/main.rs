//! Generates the fabric's Verilog, has Verilator turn it into C++, and compiles that with the shim.

mod verilator;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use symbiote_abi::Size;
use verilator::Verilator;

fn main() {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-env-changed=VERILATOR");
    if let Err(why) = build() {
        why.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn build() -> io::Result<()> {
    let verilator = Verilator::find()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let is_wanted = |size: &Size| {
        let feature = format!("CARGO_FEATURE_{}", size.name().to_uppercase());
        *size == Size::Small || env::var_os(feature).is_some()
    };
    for size in Size::ALL.into_iter().filter(is_wanted) {
        build_model(&verilator, size, &out.join(size.name()))?;
    }
    let mut runtime = compiler(&verilator, 1);
    runtime.files(verilator.runtime()).file("shim/binding.cpp");
    runtime.try_compile("verilated").map_err(io::Error::other)
}

fn build_model(verilator: &Verilator, size: Size, folder: &Path) -> io::Result<()> {
    let name = size.name();
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    let source = folder.join(format!("{}.v", symbiote_cores::TOP));
    fs::write(&source, symbiote_cores::verilog(size))?;
    let translation = verilator.translate(&source, symbiote_cores::TOP, &format!("V{name}"))?;

    // Code that runs once is not worth optimising, and one unit parses Verilator's headers once.
    let slow = folder.join("slow.cpp");
    let include = |file: &PathBuf| format!("#include \"{}\"\n", file.display());
    fs::write(&slow, translation.slow.iter().map(include).collect::<String>())?;
    let mut unoptimised = compiler(verilator, 0);
    let objects = unoptimised.file(slow).try_compile_intermediates().map_err(io::Error::other)?;

    compiler(verilator, 1)
        .include(folder)
        .out_dir(folder)
        .define("MODEL", &*format!("V{name}"))
        .define("MODEL_HEADER", &*format!("\"V{name}.h\""))
        .define("MODEL_NEW", &*format!("fabric_new_{name}"))
        .file("shim/model.cpp")
        .files(translation.fast)
        .objects(objects)
        .try_compile(&format!("fabric_{name}"))
        .map_err(io::Error::other)
}

/// The level is the same in every profile, since an unoptimised model is too slow to test with.
fn compiler(verilator: &Verilator, level: u32) -> cc::Build {
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(level).debug(false).warnings(false);
    build.includes(verilator.includes()).define("VM_TRACE", "1");
    build
}
