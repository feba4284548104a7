use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Instant;

use stackbout_protocol::Refusal;

use crate::Limits;
use crate::outbox::refusal;
use crate::rate::RateLimiter;

/// Counts connections, in all and by address. One in memory counts against no address.
#[derive(Debug, Default)]
pub struct ConnectionLimiter {
    open: usize,
    origins: HashMap<IpAddr, Origin>,
}

#[derive(Debug)]
struct Origin {
    open: usize,
    connecting: RateLimiter,
    listing: RateLimiter,
}

/// Rooms a second that may be listed for one address, which costs a few hundredths of a core.
const LISTED_ROOMS: u32 = 2000;

/// One IPv6 subscriber has a whole /64 network to pick addresses from.
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

impl ConnectionLimiter {
    pub fn enter(
        &mut self,
        now: Instant,
        peer: Option<IpAddr>,
        limits: &Limits,
    ) -> Result<(), Refusal> {
        let refuse = |why| Err(refusal!(TooManyConnections, "{why}"));
        let Limits { connections, connections_per_address: most, connection_rate: rate, .. } =
            *limits;
        if self.open >= connections {
            return refuse(format!(
                "the server has its limit of {connections} `connections`; try later"
            ));
        }
        if let Some(Origin { open, connecting, .. }) = peer.map(|peer| self.origin(now, peer)) {
            if *open >= most {
                return refuse(format!(
                    "your address has its limit of {most} `connections_per_address`; close one"
                ));
            }
            if !connecting.spend(now, 1, rate, (most as u32).max(rate)) {
                return refuse(format!(
                    "your address connects faster than the `connection_rate` of {rate} a second; wait"
                ));
            }
            *open += 1;
        }
        self.open += 1;
        Ok(())
    }

    pub fn leave(&mut self, peer: Option<IpAddr>) {
        self.open -= 1;
        if let Some(origin) = peer.and_then(|peer| self.origins.get_mut(&subscriber(peer))) {
            origin.open -= 1;
        }
    }

    /// A list of rooms is costly, and many connections from one address would multiply that.
    pub(crate) fn may_list(&mut self, now: Instant, peer: IpAddr, rooms: usize) -> bool {
        self.origin(now, peer).listing.spend(now, rooms as u32, LISTED_ROOMS, 2 * LISTED_ROOMS)
    }

    fn origin(&mut self, now: Instant, peer: IpAddr) -> &mut Origin {
        // Only when the map is about to grow, so that this costs a constant time for each entry.
        if self.origins.len() == self.origins.capacity() {
            let is_in_debt = |it: &Origin| it.connecting.clear_at.max(it.listing.clear_at) > now;
            self.origins.retain(|_, it| it.open > 0 || is_in_debt(it));
            self.origins.reserve(self.origins.len());
        }
        let unused = RateLimiter { clear_at: now };
        let fresh = Origin { open: 0, connecting: unused, listing: unused };
        self.origins.entry(subscriber(peer)).or_insert(fresh)
    }
}
