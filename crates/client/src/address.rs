use std::fmt;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::panic::RefUnwindSafe;
use std::str::FromStr;
use std::sync::Arc;

use stackbout_engine::word_enum;
use stackbout_protocol::DEFAULT_PORT;
use tokio::io::DuplexStream;

use crate::Fingerprint;

word_enum! {
    /// What carries a connection.
    #[non_exhaustive]
    pub enum Transport {
        Tcp = "tcp",
        Udp = "udp",
    }
}

/// Where a server is, such as `udp://example.org:7878`. TCP and the port may be left out, and
/// a port alone is one of this machine. `tls://HOST:PORT` needs a certificate that an authority
/// has signed, and `tls://HOST:PORT/PIN` the one with that [`Fingerprint`].
///
/// ```
/// let address: stackbout_client::Address = "9000".parse()?;
/// assert_eq!(address.to_string(), "tcp://localhost:9000");
/// # Ok::<(), stackbout_client::AddressError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(pub(crate) Target);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Network { transport: Transport, host: String, port: u16 },
    Tls { host: String, port: u16, pin: Option<Fingerprint> },
    Memory(Connector),
}

#[derive(Clone)]
pub(crate) struct Connector(pub(crate) Arc<dyn Fn() -> DuplexStream + Send + Sync + RefUnwindSafe>);

impl fmt::Debug for Connector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Connector")
    }
}

impl PartialEq for Connector {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Connector {}

/// Text that is not an [`Address`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; write HOST:PORT, tcp://HOST:PORT, udp://HOST:PORT or tls://HOST:PORT")]
pub struct AddressError(pub(crate) &'static str);

impl Address {
    pub fn new(transport: Transport, address: SocketAddr) -> Self {
        Self(Target::Network { transport, host: address.ip().to_string(), port: address.port() })
    }

    /// A server in this process, to which `connect` opens a connection.
    pub fn in_memory(
        connect: impl Fn() -> DuplexStream + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self(Target::Memory(Connector(Arc::new(connect))))
    }

    /// A server over TLS, whose certificate is the pinned one or else one that an authority signed.
    pub fn tls(host: &str, port: u16, pin: Option<Fingerprint>) -> Self {
        Self(Target::Tls { host: host.to_owned(), port, pin })
    }

    /// Whether the connection is over TLS, or never leaves this process.
    pub fn is_encrypted(&self) -> bool {
        !matches!(self.0, Target::Network { .. })
    }

    /// Whether a secret may be sent here: the connection is encrypted, or stays on this machine.
    pub fn is_private(&self) -> bool {
        let Target::Network { host, .. } = &self.0 else { return true };
        let is_loopback = |ip: IpAddr| ip.to_canonical().is_loopback();
        host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(is_loopback)
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("tcp", text.trim()));
        let is_tls = scheme.eq_ignore_ascii_case("tls");
        let rest = rest.trim_end_matches('/');
        let (rest, pin) = match rest.split_once('/') {
            Some((rest, pin)) if is_tls => (rest, Some(pin.parse()?)),
            _ => (rest, None),
        };
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let has_port = !rest.ends_with(']') && rest.parse::<Ipv6Addr>().is_err();
        let (host, port) = match rest.rsplit_once(':').filter(|_| has_port) {
            Some((host, port)) => (host, port.parse().ok().filter(|port| *port != 0)),
            None if is_number(rest) => ("localhost", rest.parse().ok().filter(|port| *port != 0)),
            None => (rest, Some(DEFAULT_PORT)),
        };
        let host = host.trim_start_matches('[').trim_end_matches(']').to_owned();
        // The system would read a bare number as some stranger's IPv4 address.
        if is_number(&host) {
            return Err(AddressError("a number is no host"));
        }
        if host.is_empty() || host.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(AddressError("the host is missing or has a space in it"));
        }
        let port = port.ok_or(AddressError("a port is from 1 to 65535"))?;
        if is_tls {
            return Ok(Self(Target::Tls { host, port, pin }));
        }
        let transport = scheme.parse().map_err(|_| AddressError("the scheme is unknown"))?;
        Ok(Self(Target::Network { transport, host, port }))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (scheme, host, port, pin) = match &self.0 {
            Target::Network { transport, host, port } => (transport.word(), host, port, None),
            Target::Tls { host, port, pin } => ("tls", host, port, *pin),
            Target::Memory(_) => return f.write_str("the server in this process"),
        };
        match host.contains(':') {
            true => write!(f, "{scheme}://[{host}]:{port}")?,
            false => write!(f, "{scheme}://{host}:{port}")?,
        }
        pin.map_or(Ok(()), |pin| write!(f, "/{pin}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pin_reads_as_we_and_openssl_write_it() {
        let meant = format!("tls://[::1]:7878/{}", "0a".repeat(32));
        let openssl = format!("TLS://[::1]/{}/", ["0A"; 32].join(":"));
        for typed in [&meant, &openssl] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), meant);
        }
        assert!(meant[..meant.len() - 1].parse::<Address>().is_err());
    }

    #[test]
    fn only_tls_and_loopback_are_private() {
        let is_private = |typed: &str| typed.parse::<Address>().unwrap().is_private();
        assert!(
            ["tls://example.org", "9000", "udp://127.0.0.1", "::1"].into_iter().all(is_private)
        );
        assert!(
            !["example.org", "udp://192.0.2.1", "localhost.example.org"]
                .into_iter()
                .any(is_private)
        );
    }

    #[test]
    fn addresses_read_as_people_type_them() {
        for (typed, meant) in [
            ("localhost", "tcp://localhost:7878"),
            (" UDP://127.0.0.1:99/ ", "udp://127.0.0.1:99"),
            ("[::1]:99", "tcp://[::1]:99"),
            ("udp://[::1]", "udp://[::1]:7878"),
            ("9000", "tcp://localhost:9000"),
            ("::1", "tcp://[::1]:7878"),
        ] {
            assert_eq!(typed.parse::<Address>().unwrap().to_string(), meant);
        }
        for typed in
            ["", "http://localhost", "localhost:0", "localhost:99999", ":99", "99999", "9000:7878"]
        {
            assert!(typed.parse::<Address>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_number_in_brackets_is_no_host() {
        for typed in ["[9000]", "00]", "tls://[1]:7878"] {
            assert_eq!(typed.parse::<Address>(), Err(AddressError("a number is no host")));
        }
    }
}
