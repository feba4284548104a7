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
    origins: HashMap<IpAddr, (usize, Allowance)>,
}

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
            self.origins.retain(|_, (open, allowance)| *open > 0 || allowance.clear_at > now);
            self.origins.reserve(self.origins.len());
        }
        let (open, allowance) =
            self.origins.entry(origin(address)).or_insert((0, Allowance { clear_at: now }));
        let (most, rate) = (limits.connections_per_address, limits.connection_rate);
        if *open >= most {
            return refuse(format!(
                "your address has its limit of {most} `connections_per_address`; close one"
            ));
        }
        if !allowance.spend(now, 1, rate, (most as u32).max(rate)) {
            return refuse(format!(
                "your address connects faster than the `connection_rate` of {rate} a second; wait"
            ));
        }
        *open += 1;
        self.open += 1;
        Ok(())
    }

    pub(crate) fn leave(&mut self, address: IpAddr) {
        if let Some((open, _)) = self.origins.get_mut(&origin(address)) {
            *open -= 1;
            self.open -= 1;
        }
    }
}
