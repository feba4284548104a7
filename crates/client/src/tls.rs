//! TLS, to a server whose certificate is either pinned or signed by an authority.

use std::fmt;
use std::io;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::AddressError;

/// The SHA-256 of a certificate, written as 64 hexadecimal digits. An [`Address`](crate::Address)
/// that has one trusts that certificate and no other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "pin")]
pub struct Fingerprint([u8; 32]);

impl Fingerprint {
    /// Of a certificate in DER.
    pub fn of(certificate: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(ring::digest::digest(&ring::digest::SHA256, certificate).as_ref());
        Self(bytes)
    }
}

impl FromStr for Fingerprint {
    type Err = AddressError;

    /// Also takes capitals and colons, as `openssl x509 -fingerprint -sha256` writes them.
    fn from_str(text: &str) -> Result<Self, AddressError> {
        let digits: Option<Vec<u32>> =
            text.chars().filter(|c| *c != ':').map(|c| c.to_digit(16)).collect();
        match digits {
            Some(digits) if digits.len() == 64 => {
                Ok(Self(std::array::from_fn(|at| (digits[2 * at] * 16 + digits[2 * at + 1]) as u8)))
            }
            _ => Err(AddressError("a pin has 64 hexadecimal digits, so copy all of the address")),
        }
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// The system's authorities, or those in the file that `SSL_CERT_FILE` names.
static AUTHORITIES: LazyLock<Arc<RootCertStore>> = LazyLock::new(|| {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    Arc::new(store)
});

pub(crate) async fn connect(
    socket: TcpStream,
    host: &str,
    pin: Option<Fingerprint>,
) -> io::Result<TlsStream<TcpStream>> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but needs only a C compiler"
    )]
    let provider = rustls::crypto::ring::default_provider();
    let algorithms = provider.signature_verification_algorithms;
    let builder = ClientConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .map_err(io::Error::other)?;
    let builder = match pin {
        Some(pin) => builder
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Pinned { pin, algorithms })),
        None => builder.with_root_certificates(Arc::clone(&AUTHORITIES)),
    };
    let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
    let connector = TlsConnector::from(Arc::new(builder.with_no_client_auth()));
    connector.connect(name, socket).await.map_err(explain)
}

fn explain(error: io::Error) -> io::Error {
    let cause = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(CertificateError::ApplicationVerificationFailure)) => {
            "its certificate is not the one that the address pins (ask the organiser whether it has changed)".to_owned()
        }
        Some(Error::InvalidCertificate(cause)) => format!(
            "its certificate is not trusted ({cause}); if the server made its own, use the whole address that it prints, with the pin"
        ),
        Some(Error::InvalidMessage(_)) => "it does not speak TLS, which `serve --tls` turns on".to_owned(),
        _ => return error,
    };
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

/// Trusts one certificate, whatever its names and dates. The server must still prove that it has
/// the certificate's private key.
#[derive(Debug)]
struct Pinned {
    pin: Fingerprint,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _intermediates: &[CertificateDer],
        _name: &ServerName,
        _ocsp_response: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match Fingerprint::of(certificate) == self.pin {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(CertificateError::ApplicationVerificationFailure.into()),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
