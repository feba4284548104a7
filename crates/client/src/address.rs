use std::fmt;
use std::net::{Ipv6Addr, SocketAddr};
use std::panic::RefUnwindSafe;
use std::str::FromStr;
use std::sync::Arc;

use stackbout_engine::word_enum;
use stackbout_protocol::DEFAULT_PORT;
use tokio::io::DuplexStream;

word_enum! {
    /// What carries a connection.
    #[non_exhaustive]
    pub enum Transport {
        Tcp = "tcp",
        Udp = "udp",
    }
}

/// Where a server is, such as `udp://example.org:7878`. TCP and the port may be left out, and
/// a port alone is one of this machine.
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
#[error("{0}; write HOST:PORT, tcp://HOST:PORT or udp://HOST:PORT")]
pub struct AddressError(&'static str);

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
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (scheme, rest) = text.trim().split_once("://").unwrap_or(("tcp", text.trim()));
        let transport = scheme.parse().map_err(|_| AddressError("the scheme is unknown"))?;
        let rest = rest.trim_end_matches('/');
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|it| it.is_ascii_digit());
        let has_port = !rest.ends_with(']') && rest.parse::<Ipv6Addr>().is_err();
        let (host, port) = match rest.rsplit_once(':').filter(|_| has_port) {
            Some((host, port)) => (host, port.parse().ok().filter(|port| *port != 0)),
            None if is_number(rest) => ("localhost", rest.parse().ok().filter(|port| *port != 0)),
            None => (rest, Some(DEFAULT_PORT)),
        };
        // The system would read a bare number as some stranger's IPv4 address.
        if is_number(host) {
            return Err(AddressError("a number is no host"));
        }
        let host = host.trim_start_matches('[').trim_end_matches(']').to_owned();
        if host.is_empty() || host.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(AddressError("the host is missing or has a space in it"));
        }
        let port = port.ok_or(AddressError("a port is from 1 to 65535"))?;
        Ok(Self(Target::Network { transport, host, port }))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Target::Network { transport, host, port } = &self.0 else {
            return f.write_str("the server in this process");
        };
        match host.contains(':') {
            true => write!(f, "{transport}://[{host}]:{port}"),
            false => write!(f, "{transport}://{host}:{port}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
}
