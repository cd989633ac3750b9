//! Lists the pages' scripts, and installs the browser libraries that package-lock.json pins, so that the binary can
//! serve them.

use std::{env, fs, path::Path, process::Command};

fn main() {
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    let folder = Path::new(&folder);
    install_libraries(folder);

    println!("cargo::rerun-if-changed=assets");
    let mut scripts = scripts_in("assets");
    scripts.sort();
    let paths: Vec<_> = scripts.iter().map(|script| format!("\"/{script}\"")).collect();
    let list = format!("files!(\"CARGO_MANIFEST_DIR\": {})", paths.join(", "));
    fs::write(folder.join("scripts.rs"), list).expect("OUT_DIR is writable");
}

fn install_libraries(folder: &Path) {
    for file in ["package.json", "package-lock.json"] {
        println!("cargo::rerun-if-changed={file}");
        fs::copy(file, folder.join(file)).expect(file);
    }
    let mut npm = Command::new("npm");
    npm.args(["ci", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(folder);
    let installed = npm.status().expect("the build needs Node.js and npm on PATH");
    assert!(installed.success(), "npm could not install the libraries of the gateway's pages");
}

fn scripts_in(folder: &str) -> Vec<String> {
    let mut scripts = Vec::new();
    for entry in fs::read_dir(folder).expect(folder).flatten() {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.path().is_dir() {
            scripts.extend(scripts_in(&path));
        } else if path.ends_with(".js") {
            scripts.push(path);
        }
    }
    scripts
}
