//! Deploying at deterministic addresses, recording it, and verifying it.

mod construct;
mod deploy;
mod record;
mod released;
mod verify;

pub use deploy::{Deployed, State, address_of, deploy, plan};
pub use record::{Entry, Record};
pub use released::released_addresses;
pub use verify::{Difference, verify};
