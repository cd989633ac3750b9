use alloy_primitives::Address;

use crate::{Error, Result};

/// Reads an address in one letter case, or in mixed case with a true checksum.
pub fn parse_address(text: &str) -> Result<Address> {
    let text = text.trim();
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let address: Address = digits.parse().map_err(|_| Error::NotAnAddress)?;
    let is_mixed = digits != digits.to_lowercase() && digits != digits.to_uppercase();
    if is_mixed && address.to_checksum(None)[2..] != *digits {
        return Err(Error::WrongChecksum);
    }
    Ok(address)
}
