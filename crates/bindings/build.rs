//! Compiles contracts/ and generates the bindings.

fn main() {
    // Addresses are derived from these bytes, so whoever builds them must get the same.
    let largest = [
        "contracts/Dealer.sol",
        "contracts/StateReferee.sol",
        "contracts/StateDealer.sol",
        "contracts/AuditedDealer.sol",
    ];
    turngrid_build::build_sealed_with_profile("compact", &largest);
}
