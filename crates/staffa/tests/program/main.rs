//! Drives the real program, on loopback and in temporary folders.

mod durability;
mod harness;
mod http;
mod local;
