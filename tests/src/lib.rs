//! Bindings for the fixture contracts, which only tests depend on.

include!(concat!(env!("OUT_DIR"), "/contracts.rs"));
