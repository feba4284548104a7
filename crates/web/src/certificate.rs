//! The server's certificate: the organiser's, or one that it makes and keeps.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use stackbout_client::Fingerprint;
use tokio_rustls::TlsAcceptor;

use crate::WebError;

/// A certificate with its private key.
#[derive(Clone)]
pub struct Certificate {
    pub(crate) acceptor: TlsAcceptor,
    pub fingerprint: Fingerprint,
    is_self_made: bool,
}

impl Certificate {
    /// Reads PEM files, which may be one and the same. The chain begins with the server's own.
    pub fn read(chain_file: &Path, key_file: &Path) -> Result<Self, WebError> {
        let chain: Vec<_> = CertificateDer::pem_slice_iter(text(chain_file)?.as_bytes())
            .collect::<Result<_, _>>()
            .map_err(|error| unusable(chain_file, format!("its PEM is damaged ({error})")))?;
        let Some(fingerprint) = chain.first().map(|own| Fingerprint::of(own)) else {
            return Err(unusable(chain_file, "it has no `BEGIN CERTIFICATE` section"));
        };
        let key = PrivateKeyDer::from_pem_slice(text(key_file)?.as_bytes()).map_err(|_| {
            unusable(key_file, "it has no `BEGIN PRIVATE KEY` section without a passphrase")
        })?;
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but needs only a C compiler"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let config = ServerConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()
            .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key))
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => {
                    unusable(key_file, "it is not the key of the chain's first certificate")
                }
                other => unusable(chain_file, other),
            })?;
        Ok(Self { acceptor: Arc::new(config).into(), fingerprint, is_self_made: false })
    }

    /// The self-signed certificate in `file`, which is made if there is none.
    pub fn self_made(file: &Path) -> Result<Self, WebError> {
        if !file.exists() {
            make(file).map_err(|cause| WebError::KeepCertificate { file: file.into(), cause })?;
        }
        Ok(Self { is_self_made: true, ..Self::read(file, file)? })
    }

    /// What an address must pin, if no authority vouches for this certificate.
    pub fn pin(&self) -> Option<Fingerprint> {
        self.is_self_made.then_some(self.fingerprint)
    }
}

fn text(file: &Path) -> Result<String, WebError> {
    let text = stackbout_record::read_text(file, 1).map_err(|error| unusable(file, error))?;
    // PEM that was pasted or saved by an editor may have a byte order mark and stray spaces.
    let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

fn unusable(file: &Path, cause: impl ToString) -> WebError {
    WebError::Certificate { file: file.into(), cause: cause.to_string() }
}

fn make(file: &Path) -> io::Result<()> {
    let names = ["localhost", "127.0.0.1", "::1"].map(String::from);
    let made = rcgen::generate_simple_self_signed(names).map_err(io::Error::other)?;
    let folder = file.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    // Only its owner can read a temporary file, and it keeps those permissions.
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    write!(draft, "{}{}", made.cert.pem(), made.signing_key.serialize_pem())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(file) {
        // Another server was first, and its certificate serves as well.
        Err(refused) if refused.error.kind() != io::ErrorKind::AlreadyExists => Err(refused.error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_self_made_certificate_is_kept_private_and_reads_however_it_is_saved() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("new/tls.pem");
        let pin = Certificate::self_made(&file).unwrap().pin().unwrap();
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&file.metadata().unwrap()) & 0o077, 0);
        let saved = std::fs::read_to_string(&file).unwrap().replace('\n', " \r\n");
        std::fs::write(&file, format!("\u{feff}{saved}")).unwrap();
        assert_eq!(Certificate::self_made(&file).unwrap().pin(), Some(pin));
    }

    #[test]
    fn a_wrong_file_is_named_with_the_cause() {
        let folder = tempfile::tempdir().unwrap();
        let [one, other, empty] = ["one", "other", "empty"].map(|name| folder.path().join(name));
        make(&one).and_then(|()| make(&other)).and_then(|()| std::fs::write(&empty, "")).unwrap();
        let error = |chain, key| Certificate::read(chain, key).err().unwrap().to_string();
        assert!(error(&one, &other).contains("other for TLS: it is not the key of"));
        assert!(error(&empty, &one).contains("empty for TLS: it has no `BEGIN CERTIFICATE`"));
        assert!(error(&one, &empty).contains("empty for TLS: it has no `BEGIN PRIVATE KEY`"));
    }
}
