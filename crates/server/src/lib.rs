//! Part of the stackbout binary: rooms and connections.
