use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::time::Instant;

use stackbout_protocol::{Code, Refusal};

use crate::Limits;
use crate::pacing::Allowance;

/// Counts connections, in all and by where they come from.
#[derive(Debug, Default)]
pub(crate) struct Gate {
    open: usize,
    origins: HashMap<IpAddr, Origin>,
}

#[derive(Debug)]
struct Origin {
    open: usize,
    connecting: Allowance,
    listing: Allowance,
}

/// Rooms a second that may be listed for one address, which costs a few hundredths of a core.
const LISTED_ROOMS: u32 = 2000;

/// One IPv6 subscriber has a whole /64 network to pick addresses from.
fn origin(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

impl Gate {
    pub(crate) fn enter(
        &mut self,
        now: Instant,
        address: IpAddr,
        limits: &Limits,
    ) -> Result<(), Refusal> {
        let refuse = |why: String| Err(Refusal::new(Code::TooManyConnections, why));
        if self.open >= limits.connections {
            return refuse(format!(
                "the server has its limit of {} `connections`; try later",
                limits.connections
            ));
        }
        // Only when the map is about to grow, so that this costs a constant time for each entry.
        if self.origins.len() == self.origins.capacity() {
            self.origins.retain(|_, it| {
                it.open > 0 || it.connecting.clear_at.max(it.listing.clear_at) > now
            });
            self.origins.reserve(self.origins.len());
        }
        let fresh = Origin {
            open: 0,
            connecting: Allowance { clear_at: now },
            listing: Allowance { clear_at: now },
        };
        let Origin { open, connecting, .. } = self.origins.entry(origin(address)).or_insert(fresh);
        let (most, rate) = (limits.connections_per_address, limits.connection_rate);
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
        self.open += 1;
        Ok(())
    }

    /// A list is dear to make, and many connections from one address would multiply that.
    pub(crate) fn list(
        &mut self,
        now: Instant,
        address: IpAddr,
        rooms: usize,
    ) -> Result<(), Refusal> {
        let spend = |origin: &mut Origin| {
            origin.listing.spend(now, rooms as u32, LISTED_ROOMS, 2 * LISTED_ROOMS)
        };
        match self.origins.get_mut(&origin(address)).is_some_and(spend) {
            true => Ok(()),
            false => Err(Refusal::new(
                Code::TooFast,
                "your address asks for the list too often; try again in a second",
            )),
        }
    }

    pub(crate) fn leave(&mut self, address: IpAddr) {
        if let Some(Origin { open, .. }) = self.origins.get_mut(&origin(address)) {
            *open -= 1;
            self.open -= 1;
        }
    }
}
