//! The program in a real pseudo-terminal, read back through a terminal emulator.

#![cfg(test)]
// Windows rewrites what a program prints to its pseudo-console, and has no signals or termios.
#![cfg(unix)]

mod harness;
mod keys;
mod menu;
mod play;
mod rooms;
mod solo;
mod viewing;
