//! Reliable delivery over UDP.
//!
//! A [`Channel`] turns datagrams that are lost, doubled and reordered into the same stream of
//! bytes that TCP gives, so the codecs need not know the difference. A connection is known by a
//! random id that its client picks, not by its address. Every packet also carries a cookie that
//! the server gave to that address, which proves that the sender can hear there.

mod channel;
mod dialer;
mod packet;

pub use channel::Channel;
pub use dialer::{Closed, Dialer};
pub use packet::{Body, MAX_DATAGRAM, Packet, Receipt};
