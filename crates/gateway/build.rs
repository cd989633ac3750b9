//! Installs the browser libraries that package-lock.json pins, so that the binary can serve them.

use std::{env, fs, path::Path, process::Command};

fn main() {
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    for file in ["package.json", "package-lock.json"] {
        println!("cargo::rerun-if-changed={file}");
        fs::copy(file, Path::new(&folder).join(file)).expect(file);
    }
    let mut npm = Command::new("npm");
    npm.args(["ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder);
    let installed = npm.status().expect("the build needs Node.js and npm on PATH");
    assert!(installed.success(), "npm could not install the libraries of the gateway's pages");
}
