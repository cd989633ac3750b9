//! Compiles contracts/ and generates the bindings.

fn main() {
    turngrid_build::build();
}
