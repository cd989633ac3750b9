//! Compiles contracts/ and generates the bindings.

fn main() {
    // Addresses follow from these bytes, so whoever builds them must get the same.
    turngrid_build::build_sealed();
}
