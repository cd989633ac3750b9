//! Checks the names, symbols and texts that people see. Clients replace an invalid label with a default, so only these
//! checks show the problem to the game's author.

use std::collections::HashMap;

use turngrid_bindings::{
    ITurnGame::{boardShapeCall, howToPlayCall, legendCall},
    Rules::{aboutCall, boardStyleCall, cellNamesCall, pieceStyleCall, seatNamesCall},
    limits::{LABEL_LIMIT, SYMBOL_LIMIT},
};
use turngrid_rules::{
    Call, Position, Step, calls,
    labels::{ALIAS_LIMIT, TEXT_LIMIT, are_cell_names, is_label, is_legend},
    steps::is_card,
};

use super::{
    checker::{Checker, first_duplicate},
    flaw::{Check, CheckError, Flaw, fail},
    solidity::{assert_text_changes, assert_value_changes, literal},
};

impl Checker {
    pub(super) fn declarations(&mut self) -> Result<(), CheckError> {
        let check = Check::Declarations;
        self.call_if_implemented(&Call::of(&aboutCall))?;
        self.call_if_implemented(&Call::of(&howToPlayCall))?;
        let cells = self.cell_count();
        if cells == 0 {
            let assertion = "(uint8 columns, uint8 rows) = rules.boardShape();\nassert(columns != 0 && rows != 0);";
            return fail(check, &Call::of(&boardShapeCall), "boardShape has no cells".into(), assertion.into());
        }

        let legend = self.rules.ask(legendCall)?;
        let problem = match first_duplicate(&legend) {
            _ if !is_legend(&legend) => Some(format!(
                "legend has {} symbols{}, and needs 3 to 256, each of 1 to {SYMBOL_LIMIT} visible characters",
                legend.len(),
                describe_first_invalid(&legend, |symbol| is_label(symbol, SYMBOL_LIMIT))
            )),
            Some((a, b)) => Some(format!("legend gives cell values {a} and {b} one symbol, {:?}", legend[a])),
            None => None,
        };
        if let Some(problem) = problem {
            return fail(check, &Call::of(&legendCall), problem, assert_value_changes("rules.legend()", &legend));
        }

        self.call_if_implemented(&Call::of(&boardStyleCall))?;
        for value in (1..=u8::MAX).take(legend.len() - 1) {
            self.call_if_implemented(&Call::of(&pieceStyleCall::from((value,))))?;
        }

        let names = self.call_if_implemented(&Call::of(&cellNamesCall))?.unwrap_or_default();
        if !names.is_empty() && !are_cell_names(&names, cells) {
            let problem = format!(
                "cellNames has {} names{}, and needs one for each of the {cells} cells of boardShape, of up to \
                 {SYMBOL_LIMIT} visible characters",
                names.len(),
                describe_first_invalid(&names, |name| name.is_empty() || is_label(name, SYMBOL_LIMIT))
            );
            return fail(check, &Call::of(&cellNamesCall), problem, assert_value_changes("rules.cellNames()", &names));
        }

        let [a, b] =
            self.call_if_implemented(&Call::of(&seatNamesCall))?.map(|names| [names.a, names.b]).unwrap_or_default();
        let are_names = a != b && is_label(&a, LABEL_LIMIT) && is_label(&b, LABEL_LIMIT);
        if !(are_names || (a.is_empty() && b.is_empty())) {
            let problem = format!(
                "seatNames gives {a:?} and {b:?}, but needs two different names of 1 to {LABEL_LIMIT} visible characters"
            );
            let assertion = format!(
                "(string memory a, string memory b) = rules.seatNames();\nassert(!_same(a, {}) || !_same(b, {}));",
                literal(&a),
                literal(&b)
            );
            return fail(check, &Call::of(&seatNamesCall), problem, assertion);
        }
        self.areas()?;
        self.deck_declarations()
    }

    pub(super) fn cells(&mut self, position: &Position) -> Result<(), CheckError> {
        self.cells_of_call(Check::Cells, &calls::cells_of(position), "rules.cellsOf(board)")
    }

    pub(super) fn names(&mut self, position: &Position) -> Result<(), CheckError> {
        if self.is_at_a_card(position)? {
            return Ok(());
        }
        let check = Check::Names;
        let moves = self.rules.turn(position)?.1;
        let names = self.rules.call(&calls::move_names(position))?;
        if names.len() != moves.len() {
            let problem = format!("moveNames gives {} names for {} moves", names.len(), moves.len());
            let assertion = "assert(rules.moveNames(board).length == rules.legalMovesOf(board).length);";
            return fail(check, &calls::move_names(position), problem, assertion.into());
        }
        if let Some((first, second)) = first_duplicate(&names) {
            let problem = format!("moves {} and {} are both named {:?}", moves[first], moves[second], names[first]);
            let assertion =
                format!("assert(!_same(rules.moveNames(board)[{first}], bytes(rules.moveNames(board)[{second}])));");
            return fail(check, &calls::move_name(position, moves[second]), problem, assertion);
        }
        for (index, (&r#move, name)) in moves.iter().zip(&names).enumerate() {
            if let Some(why) = why_invalid_name(name, r#move) {
                let assertion = assert_text_changes(&format!("rules.moveNames(board)[{index}]"), name);
                return fail(
                    check,
                    &calls::move_name(position, r#move),
                    format!("move {move} is named {name:?}, {why}"),
                    assertion,
                );
            }
        }
        // Compare just one move. Over many positions every kind of move comes up, and one `moveName` call can cost as
        // much as the whole list.
        let Some(index) = position.board().as_limbs()[0].checked_rem(moves.len() as u64) else { return Ok(()) };
        let r#move = moves[index as usize];
        let listed = &names[index as usize];
        let alone = self.rules.call(&calls::move_name(position, r#move))?;
        if alone != *listed {
            let problem = format!("moveName calls move {move} {alone:?}, but moveNames calls it {listed:?}");
            let assertion =
                format!("assert(_same(rules.moveName(board, {move}), bytes(rules.moveNames(board)[{index}])));");
            return fail(check, &calls::move_names(position), problem, assertion);
        }
        Ok(())
    }

    pub(super) fn aliases(&mut self, position: &Position) -> Result<(), CheckError> {
        if self.is_at_a_card(position)? {
            return Ok(());
        }
        let call = |chosen| calls::move_aliases(position, chosen);
        let moves = self.rules.turn(position)?.1;
        let mut lists = Vec::new();
        for &chosen in &moves {
            lists.push((chosen, self.call_if_implemented(&call(chosen))?.unwrap_or_default()));
        }
        if lists.iter().all(|(_, aliases)| aliases.is_empty()) {
            return Ok(());
        }
        let mut meanings: HashMap<String, u8> = self.rules.move_names(position)?.into_iter().zip(moves).collect();
        for (chosen, aliases) in lists {
            let mut unfit = |alias: &String| {
                let other = *meanings.entry(alias.clone()).or_insert(chosen);
                let why = why_invalid_name(alias, chosen)
                    .or((other != chosen).then(|| format!("which also means move {other}")))?;
                Some(format!("move {chosen} has the alias {alias:?}, {why}"))
            };
            let too_many = format!("move {chosen} has {} aliases, and may have {ALIAS_LIMIT}", aliases.len());
            if let Some(problem) =
                aliases.iter().find_map(&mut unfit).or((aliases.len() > ALIAS_LIMIT).then_some(too_many))
            {
                let assertion = assert_value_changes(&format!("rules.moveAliases(board, {chosen})"), &aliases);
                return fail(Check::Aliases, &call(chosen), problem, assertion);
            }
        }
        Ok(())
    }

    pub(super) fn second_names(&mut self, position: &Position) -> Result<(), CheckError> {
        if self.rules.step(position)? != Step::Both {
            return Ok(());
        }
        let moves = self.rules.turn(position)?.1;
        let mut expected = None;
        for &chosen in &moves {
            self.try_move(position, chosen, true)?;
            let next = self.rules.apply(position, chosen)?.0;
            let found = self.rules.spellings(&next)?;
            let expected = expected.get_or_insert_with(|| found.clone());
            if found == *expected {
                continue;
            }
            let mut aliases = found.aliases.iter().chain(&expected.aliases);
            let unshared = aliases.find(|alias| !found.aliases.contains(alias) || !expected.aliases.contains(alias));
            let asked = unshared.map_or("moveNames(#)".into(), |(second, _)| format!("moveAliases(#, {second})"));
            let [a, b] = [moves[0], chosen].map(|chosen| self.rules.move_name(position, chosen));
            let problem = format!(
                "the names of the second seat's moves depend on the first's choice: they differ after {a} and after {b}"
            );
            let call = calls::move_names(&next);
            let assertion = self.dialect().assert_same_after(&asked, moves[0], chosen);
            return Err(Flaw::of(Check::SecondNames, &call, problem, assertion).into());
        }
        Ok(())
    }

    pub(super) fn texts(&mut self, position: &Position) -> Result<(), CheckError> {
        self.text(Check::Texts, &calls::status_text(position), "rules.statusText(board)")?;
        self.text(Check::Texts, &calls::position_name(position), "rules.positionName(board)")?;
        self.counters(position)
    }

    /// Checks an optional line of text. `expression` is the call in Solidity.
    pub(super) fn text(&mut self, check: Check, call: &Call<String>, expression: &str) -> Result<(), CheckError> {
        let function = call.function;
        let text = self.call_if_implemented(call)?.unwrap_or_default();
        if text.is_empty() || is_label(&text, TEXT_LIMIT) {
            return Ok(());
        }
        let problem = format!(
            "{function} is {text:?}, but must be one line of up to {TEXT_LIMIT} visible characters, with no space at its ends"
        );
        fail(check, call, problem, assert_text_changes(expression, &text))
    }

    /// Cards go by `cardName`, and a deck may have several with one name.
    fn is_at_a_card(&mut self, position: &Position) -> Result<bool, CheckError> {
        Ok(self.rules.is_audited() && is_card(self.rules.step(position)?))
    }

    pub fn cell_count(&self) -> usize {
        usize::from(self.rules.columns) * usize::from(self.rules.rows)
    }
}

/// Returns a clause such as `, with "" at 3` for the first invalid text, or an empty string if all are valid.
fn describe_first_invalid(texts: &[String], fits: impl Fn(&str) -> bool) -> String {
    let index = texts.iter().position(|text| !fits(text));
    index.map(|index| format!(", with {:?} at {index}", texts[index])).unwrap_or_default()
}

/// Returns the reason why `name` cannot be the name of a move, if there is one.
fn why_invalid_name(name: &str, chosen: u8) -> Option<String> {
    if !is_label(name, LABEL_LIMIT) {
        return Some(format!("but a name is 1 to {LABEL_LIMIT} visible characters"));
    }
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    (is_number && name.parse() != Ok(chosen)).then(|| "which is another move's number".into())
}
