include!(concat!(env!("OUT_DIR"), "/contracts.rs"));

#[test]
fn nim_conforms() -> Result<(), turngrid_harness::Fault> {
    turngrid_harness::conformance::check(&Nim::ARTIFACT)
}
