use std::{collections::HashMap, env, io, path::Path};

use super::{Error, Result, read_text};

/// The variables that cast would see: the process's own, then those of `.env` at the project's root, then those of
/// `.env` here. The files' variables are never put into the process, so no child inherits them.
#[derive(Clone, Default)]
pub struct Environment {
    from_files: HashMap<String, String>,
}

impl Environment {
    /// Reads the `.env` files of the current folder.
    pub fn read() -> Result<Self> {
        let here = env::current_dir().map_err(|cause| Error::Unreadable("the current folder", cause))?;
        let repository = here.ancestors().find(|folder| folder.join(".git").exists());
        let mut within = here.ancestors().filter(|folder| repository.is_none_or(|top| folder.starts_with(top)));
        let root = within.find(|folder| folder.join("foundry.toml").is_file()).or(repository);

        let mut environment = Self::default();
        for folder in root.into_iter().chain([here.as_path()]) {
            environment.add(&folder.join(".env"))?;
        }
        Ok(environment)
    }

    /// A variable, unless it is unset or empty.
    pub fn get(&self, name: &str) -> Option<String> {
        env::var(name).ok().or_else(|| self.from_files.get(name).cloned()).filter(|value| !value.is_empty())
    }

    /// Every variable that the files set, with its value there.
    pub fn file_variables(&self) -> impl Iterator<Item = (&String, &String)> {
        self.from_files.iter()
    }

    fn add(&mut self, path: &Path) -> Result<()> {
        // A Python environment is often a folder of this name.
        let text = match read_text(path) {
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::IsADirectory) => {
                return Ok(());
            }
            text => text.map_err(|cause| Error::Unreadable(".env", cause))?,
        };
        for entry in dotenvy::from_read_iter(text.as_bytes()) {
            let Ok((name, value)) = entry else { continue };
            self.from_files.entry(name).or_insert(value);
        }
        // Other programs' lines may be in any dialect, but to pass over one of ours could mean signing as somebody else,
        // or sending an API key to the default server.
        let is_ours = |name: &&str| name.starts_with("ETH_") || *name == "OPENAI_BASE_URL";
        let names =
            text.lines().filter_map(|line| Some(line.trim().trim_start_matches("export ").split_once('=')?.0.trim()));
        match names.filter(is_ours).find(|name| !self.from_files.contains_key(*name)) {
            Some(name) => Err(Error::MalformedVariable(name.to_owned())),
            None => Ok(()),
        }
    }
}
