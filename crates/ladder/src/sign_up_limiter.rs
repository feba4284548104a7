use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr};

const HOUR: i64 = 3600;
/// All addresses together may have this many times the sign-ups of one.
const ALL_ADDRESSES: usize = 10;

/// The sign-ups of the last hour.
#[derive(Default)]
pub(crate) struct SignUpLimiter(VecDeque<(i64, IpAddr)>);

impl SignUpLimiter {
    pub(crate) fn allows(&mut self, now: i64, peer: IpAddr, per_hour: usize) -> bool {
        self.0.retain(|(time, _)| now - time < HOUR);
        let own = self.0.iter().filter(|(_, other)| *other == network(peer)).count();
        own < per_hour && self.0.len() < ALL_ADDRESSES * per_hour
    }

    pub(crate) fn count(&mut self, now: i64, peer: IpAddr) {
        self.0.push_back((now, network(peer)));
    }
}

/// One IPv6 machine has a whole /64 to itself.
fn network(peer: IpAddr) -> IpAddr {
    match peer.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_and_all_together_have_so_many_an_hour() {
        let mut limiter = SignUpLimiter::default();
        let address = |network, host| IpAddr::from([0x2001, 0xdb8, 0, network, 0, 0, 0, host]);
        limiter.count(0, address(0, 1));
        assert!(!limiter.allows(10, address(0, 2), 1));
        for network in 1..10 {
            assert!(limiter.allows(10, address(network, 1), 1));
            limiter.count(10, address(network, 1));
        }
        assert!(!limiter.allows(10, address(99, 1), 1));
        assert!(limiter.allows(HOUR, address(0, 2), 1));
    }
}
