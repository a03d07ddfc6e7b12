//! Writes the generated Verilog: `verilog DIRECTORY SIZE`, or `verilog DIRECTORY primitives`.

use std::error::Error;
use std::fs;
use std::path::Path;

use symbiote_abi::Size;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [directory, what] = arguments.as_slice() else {
        return Err("usage: verilog DIRECTORY tiny|small|large|primitives".into());
    };
    let files = match Size::ALL.into_iter().find(|size| size.name() == what) {
        Some(size) => vec![(symbiote_cores::TOP, symbiote_cores::verilog(size))],
        None if what == "primitives" => symbiote_cores::stream_primitives().into(),
        None => return Err(format!("`{what}` is not tiny, small, large or primitives").into()),
    };
    fs::create_dir_all(directory)?;
    for (name, source) in files {
        let path = Path::new(directory).join(format!("{name}.v"));
        fs::write(&path, source)?;
        println!("wrote {}", path.display());
    }
    Ok(())
}
