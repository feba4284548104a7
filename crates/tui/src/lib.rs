//! Part of the stackbout binary: screens and keys.
