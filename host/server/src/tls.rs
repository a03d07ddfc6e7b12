//! The certificate with which the server speaks TLS, and those that it believes of others.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::pem::{self, PemObject};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::Error;

const HELP: &str = "give --tls-cert a chain of certificates and --tls-key its key, both in PEM";

/// A chain of certificates, and its private key.
#[derive(Clone)]
pub struct Tls(pub(crate) TlsAcceptor);

impl Tls {
    /// Reads two PEM files, and checks that they belong together.
    pub fn read(chain_file: &Path, key_file: &Path) -> Result<Self, Error> {
        let chain = certificates(chain_file, HELP)?;
        let key = PrivateKeyDer::from_pem_file(key_file)
            .map_err(|why| unreadable("a private key", key_file, why, HELP))?;
        let mut config = ServerConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|why| {
                let (chain, key) = (chain_file.display(), key_file.display());
                Error::usage(format!("cannot use {chain} with {key}: {why}"), HELP)
            })?;
        config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        Ok(Self(Arc::new(config).into()))
    }
}

/// The authorities that may vouch for another site.
#[derive(Clone)]
pub struct Trust(pub(crate) TlsConnector);

impl Trust {
    /// Those in a PEM file, or else Mozilla's public ones.
    pub fn read(file: Option<&Path>) -> Result<Self, Error> {
        let help = "give --ca the certificates of authorities, in PEM";
        let mut roots = RootCertStore::empty();
        match file {
            Some(file) => _ = roots.add_parsable_certificates(certificates(file, help)?),
            None => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
        }
        let mut config = ClientConfig::builder_with_provider(cryptography())
            .with_safe_default_protocol_versions()
            .map_err(|why| Error::Machine(format!("cannot speak TLS: {why}")))?
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Self(Arc::new(config).into()))
    }
}

fn certificates(file: &Path, help: &str) -> Result<Vec<CertificateDer<'static>>, Error> {
    CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
        .and_then(|all| if all.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(all) })
        .map_err(|why| unreadable("a certificate", file, why, help))
}

/// The ciphers that the server and its command-line clients use.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is light to build")]
pub fn cryptography() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn unreadable(what: &str, file: &Path, why: pem::Error, help: &str) -> Error {
    // The parser's other messages quote the file, which may be a key.
    let why: &dyn Display = match &why {
        pem::Error::Io(error) => error,
        _ => &"it holds none",
    };
    Error::usage(format!("cannot read {what} from {}: {why}", file.display()), help)
}
