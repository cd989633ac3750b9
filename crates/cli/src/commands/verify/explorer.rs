//! What an explorer asks for, to show a contract's source.

use std::{
    fs,
    path::{Path, PathBuf},
};

use alloy_primitives::{Address, hex};
use anyhow::{Context, Result, bail};
use serde::Serialize;
use serde_json::{Value, json};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{
    chain::Chain,
    deployment::{self, Deployed, RefereeBuild},
};

use super::compare::{Compared, referee_of_project};
use crate::output::Output;

/// The fields of an explorer's form, for one address.
#[derive(Serialize)]
pub struct Form {
    address: Address,
    /// `FILE:NAME`.
    contract: String,
    compiler: String,
    standard_json: PathBuf,
    /// In hex, with no `0x`.
    constructor_arguments: String,
}

#[derive(Clone, Copy)]
struct Source<'a> {
    file: &'a str,
    name: &'a str,
    compiler: &'a str,
    input: &'a str,
}

impl<'a> From<&'a Artifact> for Source<'a> {
    fn from(it: &'a Artifact) -> Self {
        Self { file: it.source, name: it.name, compiler: it.compiler, input: it.standard_json }
    }
}

pub struct Explorer<'a> {
    pub folder: &'a Path,
    pub chain: &'a dyn Chain,
    pub out: &'a Output,
}

impl Explorer<'_> {
    /// Writes the input of an app, and its constructor's arguments.
    pub fn write_app(&self, app: &Artifact, address: Address) -> Result<Form> {
        self.form(app.name, app.into(), address, app.constructor_args, app)
    }

    /// Writes the input of a game and of its referee, and the arguments of whichever is at `address`.
    pub fn write(
        &self,
        contract: &Artifact,
        address: Address,
        clocks: Clocks,
        compared: Compared,
    ) -> Result<Vec<Form>> {
        let Some(usual_rules) = contract.rules_address() else {
            let arguments = &contract.init_code(clocks)[contract.creation_code.len()..];
            return self.game_forms(contract.name, contract.into(), address, arguments, contract);
        };
        let found = compared.referee.as_ref().map(|_| Deployed::found(self.chain, address)).transpose()?;
        let rules = found.and_then(|(place, _)| place.rules).unwrap_or(usual_rules);
        let mut forms = vec![self.form(contract.name, contract.into(), rules, &[], contract)?];

        let arguments = RefereeBuild::current(contract).arguments(rules, clocks);
        let Some(referee) = compared.referee.filter(|referee| *referee != RefereeBuild::current(contract)) else {
            forms.extend(self.game_forms(
                contract.front().name,
                contract.front().into(),
                address,
                &arguments,
                contract,
            )?);
            return Ok(forms);
        };
        // This build has the source of no other referee, but the game's project may.
        let own_build = match compared.own_build {
            None => referee_of_project(self.chain, address, contract)?.map(|(_, compiled)| compiled),
            known => known,
        };
        match own_build {
            Some(it) => {
                let source =
                    Source { file: &it.source, name: &it.name, compiler: &it.compiler, input: &it.standard_json };
                forms.extend(self.game_forms(
                    &format!("{}.{}", contract.name, it.name),
                    source,
                    address,
                    &arguments,
                    contract,
                )?);
            }
            None => self.out.notice(format!(
                "The referee of {} is that of TurnGrid {}, and only that version can write its input.",
                contract.name, referee.release
            )),
        }
        Ok(forms)
    }

    /// The forms of the contract at a game's address, and of the shared contracts that it calls.
    fn game_forms(
        &self,
        stem: &str,
        source: Source<'_>,
        address: Address,
        arguments: &[u8],
        of: &Artifact,
    ) -> Result<Vec<Form>> {
        let mut forms = vec![self.form(stem, source, address, arguments, of)?];
        if of.is_audited() {
            for &shared in of.shared_contracts() {
                forms.push(self.form(shared.name, shared.into(), shared.shared_address(), &[], of)?);
            }
            return Ok(forms);
        }
        // Any other game has the `MatchLists` that was compiled with it.
        let mut input: Value = serde_json::from_str(source.input)?;
        let mut files = input["sources"].as_object().into_iter().flat_map(|sources| sources.keys());
        let lists_file = files.find(|file| file.ends_with("/MatchLists.sol")).cloned();
        if let Some((file, lists)) = lists_file.zip(deployment::match_lists_of(self.chain, address)?) {
            input["settings"]["outputSelection"][&file] = json!({ "*": ["abi", "metadata", "evm.bytecode.object"] });
            let input = input.to_string();
            let source = Source { file: &file, name: "MatchLists", compiler: source.compiler, input: &input };
            forms.push(self.form(&format!("{stem}.MatchLists"), source, lists, &[], of)?);
        }
        Ok(forms)
    }

    fn form(&self, stem: &str, source: Source<'_>, address: Address, arguments: &[u8], of: &Artifact) -> Result<Form> {
        let input: Value = serde_json::from_str(source.input)?;
        let mut sources = input["sources"].as_object().into_iter().flatten();
        if let Some((name, _)) = sources.find(|(_, source)| source["content"].is_null()) {
            bail!("the artifact holds no sources, and {name} is not in a project around it: name the .sol file");
        }
        let form = Form {
            address,
            contract: format!("{}:{}", source.file, source.name),
            compiler: format!("v{}", source.compiler),
            standard_json: self.save(&format!("{stem}.json"), source.input)?,
            constructor_arguments: hex::encode(arguments),
        };
        if !arguments.is_empty() {
            self.save(&format!("{}.args", of.name), &form.constructor_arguments)?;
        }
        Ok(form)
    }

    fn save(&self, name: &str, content: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        let written = fs::create_dir_all(self.folder).and_then(|()| fs::write(&path, content));
        written.with_context(|| format!("writing {}", path.display())).map(|()| path)
    }
}

impl Form {
    pub fn describe(&self) -> String {
        let Self { address, contract, compiler, standard_json, constructor_arguments } = self;
        let arguments = if constructor_arguments.is_empty() { "none" } else { constructor_arguments };
        format!(
            "For an explorer, at {address}:\n Contract   {contract}\n Compiler   {compiler}\n Input      {}\n Arguments  {arguments}",
            standard_json.display()
        )
    }
}
