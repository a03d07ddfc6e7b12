//! Writes the Verilog of a node's fabric: `node_verilog DIRECTORY`.

use std::error::Error;
use std::fs;
use std::path::Path;

fn main() -> Result<(), Box<dyn Error>> {
    let directory = std::env::args().nth(1).ok_or("usage: node_verilog DIRECTORY")?;
    let path = Path::new(&directory).join(format!("{}.v", symbiote_vision_cores::NODE));
    fs::create_dir_all(&directory)?;
    fs::write(&path, symbiote_vision_cores::node_verilog())?;
    println!("wrote {}", path.display());
    Ok(())
}
