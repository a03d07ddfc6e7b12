//! Where the server and its clients find their token. It is never a flag, which `ps` would show.

use std::path::PathBuf;
use std::{env, fs};

use clap::Args;
use symbiote_server::Token;

use crate::failure::Failure;

#[derive(Args, Clone)]
pub struct TokenSource {
    /// The file that holds the server's token [default: the variable SYMBIOTE_TOKEN, if it is set]
    #[arg(long, value_name = "FILE")]
    pub token_file: Option<PathBuf>,
}

impl TokenSource {
    pub fn read(&self) -> Result<Option<Token>, Failure> {
        let text = match &self.token_file {
            Some(file) => Some(fs::read_to_string(file).map_err(|why| {
                Failure::Usage(format!("cannot read the token from {}: {why}", file.display()))
            })?),
            None => env::var_os("SYMBIOTE_TOKEN").map(|it| it.to_string_lossy().into_owned()),
        };
        Ok(text.as_deref().map(Token::new).transpose()?)
    }
}
