//! The entry points for a crate's `build.rs`.

use std::{env, path::PathBuf, process};

use crate::{Project, codegen, config::VARIABLES, project::LIBRARY};

/// Compiles the calling crate's contracts and writes `$OUT_DIR/contracts.rs`. For use in `build.rs`: on an error it
/// prints the cause and exits.
///
/// # Panics
///
/// Panics outside a build script, where cargo has not set `OUT_DIR`.
pub fn build() {
    run_build_script(|project| project);
}

/// Like [`build`], for a folder other than foundry.toml's `src`, such as a folder of test fixtures.
///
/// # Panics
///
/// Panics outside a build script, where cargo has not set `OUT_DIR`.
pub fn build_folder(folder: &str) {
    run_build_script(|project| Project { target: Some(folder.to_owned()), ..project });
}

/// Like [`build`], for a crate whose bytecode must not depend on who builds it. See [`Project::sealed`].
///
/// # Panics
///
/// Panics outside a build script, where cargo has not set `OUT_DIR`.
pub fn build_sealed() {
    run_build_script(Project::sealed);
}

/// Like [`build_sealed`], but compiles the contracts of some source files with another profile of foundry.toml. Other
/// files that import them get no bindings.
///
/// # Panics
///
/// Panics outside a build script, where cargo has not set `OUT_DIR`.
pub fn build_sealed_with_profile(profile: &str, files: &[&str]) {
    let profiles = files.iter().map(|file| (file.to_string(), profile.to_owned())).collect();
    run_build_script(|project| Project { profiles, ..project.sealed() });
}

fn run_build_script(adjust: impl FnOnce(Project) -> Project) {
    let from_cargo = |name| PathBuf::from(env::var_os(name).expect("cargo sets this for build scripts"));
    let root = from_cargo("CARGO_MANIFEST_DIR");
    let out = from_cargo("OUT_DIR");
    println!("cargo::rerun-if-env-changed=SOLC_PATH");
    println!("cargo::rerun-if-changed={LIBRARY}");
    VARIABLES.split(' ').for_each(|name| println!("cargo::rerun-if-env-changed=FOUNDRY_{name}"));
    // Cargo gives `test`, `clippy` and `doc` an `OUT_DIR` each, so a shared folder saves running solc for each.
    let cache = env::var_os("TURNGRID_SOLC_CACHE").map_or_else(|| out.join("solc"), PathBuf::from);
    let built = adjust(Project::new(root, cache)).compile().and_then(|output| {
        for input in &output.inputs {
            println!("cargo::rerun-if-changed={}", input.display());
        }
        for line in output.warnings.iter().flat_map(|warning| warning.lines()) {
            println!("cargo::warning={line}");
        }
        codegen::write(&output.contracts, &out)
    });
    if let Err(error) = built {
        eprintln!("{error}");
        process::exit(1);
    }
}
