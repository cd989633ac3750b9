//! Encodes a call that a request gives by function name and JSON arguments, and adds hints to its errors.

use alloy_json_abi::Function;
use alloy_primitives::{Address, Bytes, U256};
use serde_json::Value;
use turngrid_bindings::{ARTIFACTS, IAuditedDealer, IDealer, IStateGame, ITurnGame};
use turngrid_client::PlannedTurn;
use turngrid_domain::Move;
use turngrid_evm::json::{self as abi_json, FieldError};

use crate::{claims, error::ApiError, gateway::Gateway};

/// A call to a contract, as a request gives it.
pub(super) struct NamedCall<'a> {
    pub contract: Address,
    pub function: &'a str,
    pub args: &'a [Value],
}

impl NamedCall<'_> {
    /// Returns the function's ABI and the calldata.
    pub fn encode(&self, gateway: &Gateway, returns: Option<&str>) -> Result<(Function, Bytes), ApiError> {
        let function = resolve(gateway, self.contract, self.function, returns);
        let function = function.map_err(|error| self.explain_field(gateway, error))?;
        let data = abi_json::encode_call(&function, self.args)?;
        Ok((function, data))
    }

    /// Adds a hint to a revert: the legal moves after `InvalidMove`, or the known functions after a call to an unknown
    /// one.
    pub fn explain(&self, gateway: &Gateway, error: ApiError) -> ApiError {
        let problem = &error.problem;
        let hint = match problem.revert.as_ref().map(|revert| revert.name.as_str()) {
            Some("InvalidMove") => self.legal_moves(gateway),
            Some("NeedsState") => {
                Some("Read the match's state with stateOf(id), and its moves' names with getMoveNames(id)".into())
            }
            _ if problem.data.is_some() => self.functions(gateway),
            _ => None,
        };
        with_hint(error, hint)
    }

    /// Adds the known functions to the error for a malformed or ambiguous function name.
    fn explain_field(&self, gateway: &Gateway, error: FieldError) -> ApiError {
        let hint = if error.field == "function" { self.functions(gateway) } else { None };
        with_hint(error.into(), hint)
    }

    fn name(&self) -> &str {
        self.function.split('(').next().unwrap_or_default().trim()
    }

    /// The legal moves where a call's move is illegal. In a turn, that may be after some legal ones.
    fn legal_moves(&self, gateway: &Gateway) -> Option<String> {
        let makes_moves =
            ["submitTurnAt", "submitMoveAt", "submitMove", "playMove", "answerSeal"].contains(&self.name());
        let game = &gateway.games.find(self.contract).filter(|_| makes_moves)?.game;
        let id: U256 = serde_json::from_value(self.args.first()?.clone()).ok()?;
        let state = game.read_match(id.saturating_to()).ok()?;
        let mut rules = game.rules().ok()?;

        let mut planned = PlannedTurn::new(game, &state);
        for given in self.args.get(1).and_then(Value::as_array).into_iter().flatten() {
            let chosen: U256 = serde_json::from_value(given.clone()).ok()?;
            if planned.add(&mut rules, chosen.saturating_to()).is_err() {
                break;
            }
        }
        let made = planned.moves().len();
        if !planned.goes_on() {
            return Some(format!("The turn ends with its move {made}"));
        }
        let state = planned.state();
        let legal_moves = rules.legal_moves(state).ok()?;
        let spell = |chosen: &Move| match rules.move_name(&state.position, *chosen) {
            name if name == chosen.to_string() => name,
            name => format!("{chosen} ({name})"),
        };
        let list = legal_moves.iter().map(spell).collect::<Vec<_>>().join(", ");
        let when = if made == 0 { String::new() } else { format!(" after the first {made}") };
        Some(format!("The legal moves{when} are {list}"))
    }

    fn functions(&self, gateway: &Gateway) -> Option<String> {
        let game = gateway.games.find(self.contract);
        let claimed = claims::functions(&gateway.apps.get(self.contract).ok()?.manifest);
        let mut known: Vec<_> = claimed.into_iter().map(|(_, function)| function).collect();
        if game.is_some() {
            let selectors = claims::selectors(&gateway.chain.code(self.contract).ok()?);
            known.extend(
                ITurnGame::ABI
                    .functions()
                    .chain(IDealer::ABI.functions())
                    .chain(IAuditedDealer::ABI.functions())
                    .chain(IStateGame::ABI.functions())
                    .filter(|function| selectors.contains(&function.selector()))
                    .cloned(),
            );
        }
        known.sort_by_key(Function::signature);
        known.dedup_by_key(|function| function.signature());

        let asked = Function::parse(self.function).map(|function| function.signature()).ok();
        if let Some(namesake) = known.iter().find(|function| function.name == self.name()) {
            let is_known = asked.is_none_or(|asked| known.iter().any(|function| function.signature() == asked));
            return (!is_known || (!self.function.contains('(') && game.is_none()))
                .then(|| format!("Its signature is {}", namesake.signature()));
        }
        // A game's functions can be called by name alone, and their signatures would fill a page.
        let spell = |function: &Function| if game.is_some() { function.name.clone() } else { function.signature() };
        let list = known.iter().map(spell).collect::<Vec<_>>().join(", ");
        Some(format!("The app is not known to have that function. It has {list}"))
    }
}

fn with_hint(mut error: ApiError, hint: Option<String>) -> ApiError {
    error.problem.message.extend(hint.map(|hint| format!(". {hint}")));
    error
}

/// Finds the function that a request names. Its return type comes from the request, the built-in ABIs or the manifest.
fn resolve(gateway: &Gateway, contract: Address, name: &str, returns: Option<&str>) -> Result<Function, FieldError> {
    let built_in = || ARTIFACTS.iter().flat_map(|artifact| artifact.abi.functions());
    if !name.contains('(') {
        let mut named = built_in().filter(|function| function.name == name);
        let only = named.next().filter(|first| named.all(|other| other.selector() == first.selector()));
        let ambiguous = || FieldError::new("function", "must be a whole signature, as `name(uint256)` is");
        return only.cloned().ok_or_else(ambiguous);
    }
    let asked = abi_json::parse_function(name, returns)?;
    if !asked.outputs.is_empty() {
        return Ok(asked);
    }
    let of_manifest = || gateway.apps.get(contract).ok()?.manifest.read_function().ok();
    let is_asked = |known: &Function| known.name == asked.name && known.selector() == asked.selector();
    let known = built_in().find(|known| is_asked(known)).cloned().or_else(|| of_manifest().filter(is_asked));
    Ok(known.unwrap_or(asked))
}
