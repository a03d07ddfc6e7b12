//! Each core's generated Verilog, driven through the fabric's ports under random gaps and stalls.

mod aggregate;
mod changes;
mod faults;
mod filter_map;
mod frames;
mod join;
mod shed;
mod sort;
mod union;
mod values;
