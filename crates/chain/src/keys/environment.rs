use std::{collections::HashMap, env, io, path::Path};

use super::{Error, Result, read_text};

/// Other programs' lines may be in any dialect, but to pass over one of these could mean signing as somebody else, or
/// sending a call or an API key to the default server.
const OURS: [&str; 7] = [
    "ETH_PRIVATE_KEY",
    "ETH_KEYSTORE",
    "ETH_KEYSTORE_ACCOUNT",
    "ETH_PASSWORD",
    "ETH_FROM",
    "ETH_RPC_URL",
    "OPENAI_BASE_URL",
];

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
        let text = text.replace('\0', "").to_ascii_uppercase();
        let is_meant = |name: &str| text.split(['\r', '\n']).any(|line| means_to_set(line, name));
        match OURS.into_iter().find(|name| is_meant(name) && self.get(name).is_none()) {
            // One that is emptied in the process is meant to be off.
            Some(name) if env::var_os(name).is_none() => Err(Error::MalformedVariable(name)),
            _ => Ok(()),
        }
    }
}

/// Whether a line gives a variable a value, in the dialect of any shell or of YAML.
fn means_to_set(line: &str, name: &str) -> bool {
    let line = line.split('#').next().unwrap_or_default();
    let is_in_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    line.match_indices(name).any(|(start, _)| {
        let (before, after) = (&line[..start], &line[start + name.len()..]);
        let is_whole_name = !before.ends_with(is_in_name) && !after.starts_with(is_in_name);
        let is_only_used = before.ends_with('$') || before.ends_with("${");
        is_whole_name && !is_only_used && after.contains(char::is_alphanumeric)
    })
}
