fn main() {
    turngrid_build::build();
}
