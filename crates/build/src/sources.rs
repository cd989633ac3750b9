//! Finds the sources and what they import, under the names that solc gives them. No name holds a local path.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use foundry_compilers::{
    artifacts::{Source, remappings::Remapping},
    resolver::parse::SolData,
    utils::sol_source_files,
};

use crate::{Error, tools};

/// Files that one run of solc compiles: a source and all that it imports, by name.
pub(crate) type Unit = BTreeMap<String, String>;

struct File {
    content: String,
    imports: Vec<String>,
}

pub(crate) struct Sources {
    /// The names of the files in the source folder.
    pub own: BTreeSet<String>,
    /// What was read, for cargo to watch.
    pub paths: Vec<PathBuf>,
    files: BTreeMap<String, File>,
}

impl Sources {
    pub fn read(root: &Path, folder: &str, remappings: &[Remapping]) -> Result<Self, Error> {
        let top = root.join(folder);
        top.read_dir().map_err(Error::at(&top))?;
        let own: BTreeSet<String> = sol_source_files(&top)
            .iter()
            .filter_map(|path| Some(join("", &path.strip_prefix(root).ok()?.to_string_lossy())))
            .collect();
        let packages = tools::compiler_folder()?.join("node_modules");

        let mut sources = Self { own, paths: vec![top], files: BTreeMap::new() };
        let mut queue: Vec<String> = sources.own.iter().cloned().collect();
        while let Some(name) = queue.pop() {
            // A missing import is left for solc to report, with the file and line that asked for it.
            let Some(path) = locate(root, &packages, &name).filter(|_| !sources.files.contains_key(&name)) else {
                continue;
            };
            let source = Source::read(&path).map_err(|error| Error::Solidity(error.to_string()))?;
            let content = source.content.trim_start_matches('\u{feff}').to_owned();
            let imports: Vec<String> = SolData::parse(&content, &path)
                .imports
                .iter()
                .map(|import| resolve(&name, &import.data().path().to_string_lossy(), remappings))
                .collect();
            queue.extend(imports.iter().cloned());
            // The pinned packages never change, and a fresh installation of them would look like an edit.
            sources.paths.extend(Some(path).filter(|path| !path.starts_with(&packages)));
            sources.files.insert(name, File { content, imports });
        }
        Ok(sources)
    }

    /// Units that together cover the source folder. Compiling them apart keeps one game's bytecode, and the time that
    /// an edit takes, independent of the other games.
    pub fn units(&self) -> Vec<Unit> {
        let mut closures: Vec<(&String, Unit)> = self.own.iter().map(|name| (name, self.closure(name))).collect();
        closures.sort_by_key(|(_, unit)| std::cmp::Reverse(unit.len()));
        let mut units: Vec<Unit> = Vec::new();
        for (name, unit) in closures {
            if !units.iter().any(|larger| larger.contains_key(name)) {
                units.push(unit);
            }
        }
        units
    }

    fn closure(&self, start: &str) -> Unit {
        let mut unit = Unit::new();
        let mut queue = vec![start];
        while let Some(name) = queue.pop() {
            if let Some(file) = self.files.get(name)
                && unit.insert(name.to_owned(), file.content.clone()).is_none()
            {
                queue.extend(file.imports.iter().map(String::as_str));
            }
        }
        unit
    }
}

/// The project's own file, or else the copy that comes with this crate.
fn locate(root: &Path, packages: &Path, name: &str) -> Option<PathBuf> {
    let supplied = match name.strip_prefix("turngrid/") {
        Some(rest) => Path::new(env!("CARGO_MANIFEST_DIR")).join("contracts").join(rest),
        None => packages.join(name.trim_start_matches("node_modules/")),
    };
    [root.join(name), supplied].into_iter().find(|path| path.is_file())
}

/// solc's rule: a relative import starts from the importer, and then the most specific remapping applies.
fn resolve(importer: &str, import: &str, remappings: &[Remapping]) -> String {
    let relative = import.starts_with("./") || import.starts_with("../");
    let name = if relative { join(importer, &format!("../{import}")) } else { import.to_owned() };
    remappings
        .iter()
        .map(|remapping| (remapping.context.as_deref().unwrap_or(""), remapping))
        .filter(|(context, remapping)| importer.starts_with(context) && name.starts_with(&remapping.name))
        .max_by_key(|(context, remapping)| (context.len(), remapping.name.len()))
        .map_or(name.clone(), |(_, remapping)| name.replacen(&remapping.name, &remapping.path, 1))
}

fn join(base: &str, relative: &str) -> String {
    let mut segments = Vec::new();
    for segment in base.split('/').chain(relative.split('/')) {
        match segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            name => segments.push(name),
        }
    }
    segments.join("/")
}
