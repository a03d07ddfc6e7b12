//! Prints `docs/abi.md`.

fn main() {
    print!("{}", symbiote_abi::reference::markdown());
}
