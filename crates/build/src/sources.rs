//! Finds the sources and what they import, under the names that solc gives them. No name holds a local path.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use foundry_compilers::{artifacts::remappings::Remapping, resolver::parse::SolData, utils::sol_source_files};
use semver::VersionReq;

use crate::{Error, Project, tools};

/// Files that one run of solc compiles: a source and all that it imports, by name.
pub(crate) type Unit = BTreeMap<String, String>;

struct File {
    content: String,
    imports: Vec<String>,
    pragma: Option<VersionReq>,
}

pub(crate) struct Sources {
    /// The names of the files that were asked for.
    pub own: BTreeSet<String>,
    /// What was read, for cargo to watch.
    pub paths: Vec<PathBuf>,
    files: BTreeMap<String, File>,
}

impl Sources {
    /// Reads a folder of the project, or one file.
    pub fn read(project: &Project, target: &str, remappings: &[Remapping]) -> Result<Self, Error> {
        let top = project.root.join(target);
        let found =
            if top.metadata().map_err(Error::at(&top))?.is_dir() { sol_source_files(&top) } else { vec![top.clone()] };
        let own: BTreeSet<String> = found
            .iter()
            .filter_map(|path| Some(join("", &path.strip_prefix(&project.root).ok()?.to_string_lossy())))
            .collect();

        let mut sources = Self { own, paths: vec![top], files: BTreeMap::new() };
        let mut queue: Vec<String> = sources.own.iter().cloned().collect();
        while let Some(name) = queue.pop() {
            if sources.files.contains_key(&name) {
                continue;
            }
            // A missing import is left for solc to report, with the file and line that asked for it.
            let Some(text) = sources.fetch(project, &name)? else { continue };
            let content = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            let parsed = SolData::parse(&content, Path::new(&name));
            let imports: Vec<String> = parsed
                .imports
                .iter()
                .map(|import| resolve(&name, &import.data().path().to_string_lossy(), remappings))
                .collect();
            queue.extend(imports.iter().cloned());
            sources.files.insert(name, File { content, imports, pragma: parsed.version_req });
        }
        Ok(sources)
    }

    /// The project's own file, or else the copy that comes with TurnGrid.
    fn fetch(&mut self, project: &Project, name: &str) -> Result<Option<String>, Error> {
        let read = |path: &Path| path.is_file().then(|| fs::read_to_string(path).map_err(Error::at(path))).transpose();
        let path = project.root.join(name);
        if let Some(text) = read(&path)? {
            self.paths.push(path);
            return Ok(Some(text));
        }
        let package = name.trim_start_matches("node_modules/");
        match name.strip_prefix("turngrid/") {
            Some(file) => Ok((project.library)(file)),
            None if package.starts_with("@openzeppelin/") => {
                read(&tools::compiler_folder()?.join("node_modules").join(package))
            }
            None => Ok(None),
        }
    }

    /// What the files of a unit ask of the compiler's version.
    pub fn pragmas(&self, unit: &Unit) -> Vec<&VersionReq> {
        unit.keys().filter_map(|name| self.files[name].pragma.as_ref()).collect()
    }

    /// Units that together cover the files that were asked for. Compiling them apart keeps one game's bytecode, and the time that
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
            ".." => {
                segments.pop();
            }
            name => segments.push(name),
        }
    }
    segments.join("/")
}
