//! The arguments of an app's constructor, written as `forge create` takes them.

use std::{
    fs,
    path::{Path, PathBuf},
};

use alloy_dyn_abi::{DynSolValue, Specifier};
use anyhow::Result;
use clap::Args;
use turngrid_bindings::Artifact;

use crate::output::Usage;

#[derive(Args, Default)]
pub struct ConstructorArgs {
    /// The arguments of an app's constructor, as in `forge create`: `0x… 42 1ether "some text" "[1,2]" "(true,0x01)"`.
    #[arg(long, num_args = 1.., allow_negative_numbers = true, value_name = "ARGS")]
    constructor_args: Option<Vec<String>>,
    /// A file with those arguments: a JSON list of strings if its name ends in .json, and otherwise words.
    #[arg(long, conflicts_with = "constructor_args", value_name = "PATH")]
    constructor_args_path: Option<PathBuf>,
}

impl ConstructorArgs {
    /// Returns the arguments as they were typed, or `None` if neither option was given.
    pub fn given(&self) -> Result<Option<Vec<String>>> {
        match &self.constructor_args_path {
            Some(path) => read_arguments(path).map(Some),
            None => Ok(self.constructor_args.clone()),
        }
    }

    /// Returns the contract with these arguments at the end of its init code. A game takes none, and is returned as it is.
    pub fn apply(&self, contract: &'static Artifact) -> Result<&'static Artifact> {
        with_arguments(contract, &self.given()?.unwrap_or_default())
    }
}

/// Encodes arguments by the types of a contract's constructor.
pub fn with_arguments(contract: &'static Artifact, typed: &[String]) -> Result<&'static Artifact> {
    let name = contract.name;
    if contract.is_game {
        let problem =
            format!("{name} is a game, so it takes no --constructor-args: its clocks have flags of their own");
        return if typed.is_empty() { Ok(contract) } else { Err(Usage::of(problem)) };
    }
    let parameters = contract.abi.constructor().map_or(&[][..], |constructor| &constructor.inputs);
    if typed.len() != parameters.len() {
        let signature = constructor_signature(contract);
        return Err(Usage::of(match typed.len() {
            0 => format!("{name} has {signature}: give the arguments with --constructor-args"),
            1 => format!("{name} has {signature}, but 1 argument was given"),
            count => format!("{name} has {signature}, but {count} arguments were given"),
        }));
    }
    let mut values = Vec::new();
    for (index, (parameter, text)) in parameters.iter().zip(typed).enumerate() {
        let ty = parameter.resolve()?;
        let refuse = |cause: &str| {
            let declared = format!("{ty} {}", parameter.name);
            Usage::of(format!("argument {} of {name}'s constructor, {}: {cause}", index + 1, declared.trim_end()))
        };
        let value = ty.coerce_str(text).map_err(|_| refuse(&format!("{text:?} is not a value of that type")))?;
        // The argument is on chain for ever, so a typing error that the checksum reveals is refused.
        if ty.to_string().contains("address") {
            check_checksums(text).map_err(|error| refuse(&error.to_string()))?;
        }
        values.push(value);
    }
    Ok(contract.with_constructor_args(&DynSolValue::Tuple(values).abi_encode_params()))
}

/// Checks each address in an argument, which may be an array or a tuple.
fn check_checksums(text: &str) -> Result<(), turngrid_client::Error> {
    const ADDRESS_LENGTH: usize = 42;
    for word in text.split(|c: char| !c.is_ascii_alphanumeric()) {
        if word.len() == ADDRESS_LENGTH && word.starts_with("0x") {
            super::address(word)?;
        }
    }
    Ok(())
}

/// Whether a contract is an app whose constructor has parameters.
pub fn takes_arguments(contract: &Artifact) -> bool {
    !contract.is_game && contract.abi.constructor().is_some_and(|constructor| !constructor.inputs.is_empty())
}

/// Returns the name of the one contract among these that `--constructor-args` is for.
pub fn recipient(contracts: &[&Artifact]) -> Result<&'static str> {
    let names: Vec<_> = contracts.iter().filter(|it| takes_arguments(it)).map(|contract| contract.name).collect();
    match (contracts, &names[..]) {
        ([only], _) => Ok(only.name),
        (_, [only]) => Ok(only),
        (_, []) => Err(Usage::of("--constructor-args is for an app whose constructor has parameters: name one")),
        _ => Err(Usage::of(format!("--constructor-args is for one app: name one of {}", names.join(", ")))),
    }
}

/// Returns a text such as `constructor(address game, uint8 rungs)`.
pub fn constructor_signature(contract: &Artifact) -> String {
    let parameters = contract.abi.constructor().into_iter().flat_map(|constructor| &constructor.inputs);
    let declared = parameters.map(|it| format!("{} {}", it.selector_type(), it.name).trim_end().to_owned());
    format!("constructor({})", declared.collect::<Vec<_>>().join(", "))
}

fn read_arguments(path: &Path) -> Result<Vec<String>> {
    let refuse = |cause: String| Usage::of(format!("--constructor-args-path {}: {cause}", path.display()));
    let text = fs::read_to_string(path).map_err(|error| refuse(error.to_string()))?;
    let text = text.trim_start_matches('\u{feff}');
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
        return serde_json::from_str(text).map_err(|error| refuse(format!("it must hold a list of strings: {error}")));
    }
    Ok(text.split_whitespace().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mistyped_address_is_found_inside_an_array_or_a_tuple() {
        let right = "0x70997970C51812dc3A010C7d01b50e0d17dc79C8";
        let mistyped = right.replace("dc79C8", "dc78C8");
        for form in ["ADDRESS", "[ADDRESS]", "[(1, 0xff00), (2,ADDRESS)]"] {
            assert!(check_checksums(&form.replace("ADDRESS", right)).is_ok(), "{form}");
            assert!(check_checksums(&form.replace("ADDRESS", &mistyped.to_lowercase())).is_ok(), "{form}");
            assert!(check_checksums(&form.replace("ADDRESS", &mistyped)).is_err(), "{form}");
        }
    }
}
