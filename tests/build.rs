//! Compiles the fixture contracts, with the workspace's own foundry.toml.

fn main() {
    turngrid_build::build_folder("fixtures");
}
