//! Reads the files that a topic names.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use symbiote_model::broker::{Login, Password, Secret};

use crate::link::Refusal;

const PASSWORD_BYTES: usize = u16::MAX as usize;
const CERTIFICATE_BYTES: usize = 4 << 20;

/// A login's password. That of a file is its text, less a final line ending.
pub fn password(login: &Login) -> Result<Secret, Refusal> {
    let text = match &login.password {
        None => String::new(),
        Some(Password::Given(secret)) => secret.expose().into(),
        Some(Password::File(path)) => {
            read("password-file", path, PASSWORD_BYTES)?.trim_end_matches(['\r', '\n']).into()
        }
    };
    if text.len() > PASSWORD_BYTES || text.contains('\0') {
        let help = format!("use at most {PASSWORD_BYTES} bytes, none of them zero");
        return Err(Refusal::new("the password cannot be sent to a broker", help));
    }
    Ok(Secret::new(text))
}

/// The text of a file of certificates.
pub fn certificates(path: &Path) -> Result<String, Refusal> {
    read("ca-file", path, CERTIFICATE_BYTES)
}

fn read(option: &str, path: &Path, most_bytes: usize) -> Result<String, Refusal> {
    let read = || {
        // Opening a pipe would wait for its writer.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() || metadata.len() > most_bytes as u64 {
            return Err(io::Error::other(format!("it is no file of up to {most_bytes} bytes")));
        }
        io::read_to_string(File::open(path)?.take(most_bytes as u64))
    };
    read().map_err(|why| {
        Refusal::new(format!("{}: {why}", path.display()), format!("check '{option}'"))
    })
}
