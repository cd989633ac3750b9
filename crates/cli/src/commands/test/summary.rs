//! The text that `turngrid test` prints for a game that passes.

use turngrid_bindings::{
    GAS_CAP,
    limits::{AUDIT_GAS_LIMIT, STATE_LIMIT},
};
use turngrid_harness::survey::{
    AUDIT_STEP_LIMIT, Audit, Dealing, HandCount, HandOdds, Liars, Range, Survey, Warning, WarningKind,
};

use crate::output;

/// The most unreached lines, and the most hands of a seat, that the text lists. The JSON lists them all.
const UNREACHED_SHOWN: usize = 30;
const HANDS_SHOWN: usize = 13;

pub(super) fn describe(name: &str, survey: &Survey) -> String {
    let Survey { playouts, steered_playouts, length, results, gas, code_bytes, code_bytes_left, dearest_view, .. } =
        survey;
    let share = |count: usize| format!("{:.1}%", 100.0 * count as f64 / *playouts as f64);
    let mut ends =
        format!("A wins {}, B wins {}, drawn {}", share(results.a_wins), share(results.b_wins), share(results.draws));
    if results.cut_short > 0 {
        ends += &format!(" ({} by the referee's limit of turns)", share(results.cut_short));
    }
    let sample = if survey.is_dealt { format!(", in {} more matches", gas.matches) } else { String::new() };
    let mut rows = vec![("Results", ends), ("Moves in a match", range(length))];
    rows.extend(survey.dealing.iter().flat_map(dealing_rows));
    rows.extend([
        (if survey.is_dealt { "Gas for a step" } else { "Gas for a move" }, range(&gas.r#move) + &sample),
        ("Gas for a match", range(&gas.whole_match) + &sample),
    ]);
    rows.extend(survey.audit.iter().flat_map(audit_rows));
    rows.extend([
        ("Gas to deploy", format!("{} in the most expensive transaction", gas.deployment)),
        ("Costliest view", format!("{} gas of {GAS_CAP}: {}", dearest_view.gas, dearest_view.function)),
        ("Code", format!("{code_bytes} bytes, with {code_bytes_left} left")),
        ("Rare positions", format!("{steered_playouts} more matches were steered to them, and are not counted above")),
    ]);
    rows.extend(survey.state_bytes.map(|bytes| ("State", format!("up to {bytes} bytes, of {STATE_LIMIT}"))));
    rows.extend(describe_reference(survey).map(|text| ("Reference", text)));
    let rows: String = rows.iter().map(|(what, figure)| format!(" {what:<18}{figure}\n")).collect();
    let unreached = describe_unreached(survey);
    let console = describe_console(survey);
    let warnings: String = survey.warnings.iter().map(describe_warning).collect();
    let caveat = match survey.warnings.len() {
        0 => String::new(),
        1 => " There is a warning below.".into(),
        count => format!(" There are {count} warnings below."),
    };
    let verdict = if survey.warnings.iter().any(|warning| warning.kind == WarningKind::UncheckedMove) {
        format!("{name} ended each of {playouts} random matches, but may let a player lie.")
    } else {
        format!("{name} conforms, and ended each of {playouts} random matches.")
    };
    format!("{verdict}{caveat}\n\n{rows}\n{unreached}{console}{warnings}")
}

fn range(range: &Range) -> String {
    format!("{} at the median, from {} to {}", range.median, range.least, range.most)
}

fn dealing_rows(dealing: &Dealing) -> Vec<(&'static str, String)> {
    let in_a_match = |steps: &Range| match steps {
        Range { most: 0, .. } => "none".into(),
        Range { least, most, .. } if least == most => format!("{most} in every match"),
        _ => format!("{} in a match at the median, from {} to {}", steps.median, steps.least, steps.most),
    };
    let outcomes = match dealing.roll_outcomes {
        None => String::new(),
        Some(Range { least, most, .. }) if least == most => format!(", each with {most} equally likely outcomes"),
        Some(Range { least, most, .. }) => format!(", each with {least} to {most} equally likely outcomes"),
    };
    let mut rows = vec![
        ("Rolls", in_a_match(&dealing.rolls) + &outcomes),
        ("Sealed rounds", in_a_match(&dealing.sealed_rounds)),
        ("Shows", in_a_match(&dealing.shows)),
    ];
    if dealing.hidden_moves.most > 0 {
        rows.push(("Hidden moves", in_a_match(&dealing.hidden_moves)));
    }
    if dealing.deck_size > 0 {
        rows.push(("Cards", format!("{}, from a deck of {}", in_a_match(&dealing.cards), dealing.deck_size)));
    }
    if let Some([a, b]) = &dealing.hands {
        rows.extend([("Hands of A", describe_hands(a)), ("Hands of B", describe_hands(b))]);
    }
    rows
}

fn audit_rows(audit: &Audit) -> Vec<(&'static str, String)> {
    let calls = match audit.most_calls {
        1 => "Each audit took one call".into(),
        most => format!("An audit took up to {most} calls"),
    };
    let gas = audit.call_gas.map(|gas| format!("up to {} in a call, of {AUDIT_GAS_LIMIT}. {calls}", gas.most));
    vec![
        ("Gas for an audit", gas.unwrap_or_else(|| "none was needed".into())),
        ("Costliest rule", format!("{} gas of {AUDIT_STEP_LIMIT}, for one step or show", audit.costliest_step)),
        ("Liars", describe_liars(&audit.liars)),
    ]
}

fn describe_liars(liars: &Liars) -> String {
    let kinds = [
        (liars.forbidden_moves, "with a forbidden move"),
        (liars.forbidden_hidden_moves, "with a forbidden hidden move"),
        (liars.false_deck_messages, "with a false deck message"),
    ];
    let played: Vec<String> =
        kinds.iter().filter(|(count, _)| *count > 0).map(|(count, how)| format!("{count} {how}")).collect();
    match played[..] {
        [] => "none had a chance to lie".into(),
        _ => format!("all lost: {}", played.join(", ")),
    }
}

fn describe_hands(HandOdds { deals, names }: &HandOdds) -> String {
    let share = |hand: &HandCount| {
        let percent = 100.0 * hand.count as f64 / *deals as f64;
        let decimals = if percent < 1.0 { 2 } else { 1 };
        format!("{:?} {percent:.decimals$}%", hand.name)
    };
    let extremes = names.iter().max_by_key(|hand| hand.count).zip(names.iter().min_by_key(|hand| hand.count));
    let shares = match extremes {
        Some((commonest, rarest)) if names.len() > HANDS_SHOWN => {
            format!("{} different ones, from {} down to {}", names.len(), share(commonest), share(rarest))
        }
        _ => names.iter().map(share).collect::<Vec<_>>().join(", "),
    };
    format!("{shares}, in {deals} deals")
}

fn describe_reference(survey: &Survey) -> Option<String> {
    let agreed = survey.reference_positions?;
    Some(match survey.reference_skipped? {
        0 => format!("agrees in all {agreed} positions"),
        skipped => format!("agrees in all {agreed} positions that it described, and left out {skipped}"),
    })
}

fn describe_warning(warning: &Warning) -> String {
    let example = match warning.line.as_deref() {
        None => String::new(),
        Some("") => "  For example, in the first position.\n".into(),
        Some(line) => format!("  For example, after: {line}\n"),
    };
    format!("\nWarning: {}\n{example}", warning.message)
}

fn describe_unreached(survey: &Survey) -> String {
    match survey.unreached.as_deref() {
        None => "Without the sources, it is not known which lines were reached.\n".into(),
        Some([]) => "Every line of the rules was reached.\n".into(),
        Some(lines) => {
            let mut text: String = lines.iter().take(UNREACHED_SHOWN).map(|line| format!("  {line}\n")).collect();
            if lines.len() > UNREACHED_SHOWN {
                text += &format!("  and {} more, which --json lists\n", lines.len() - UNREACHED_SHOWN);
            }
            format!("No match reached these lines, so they are not tested:\n{text}")
        }
    }
}

fn describe_console(survey: &Survey) -> String {
    if !survey.calls_console {
        return String::new();
    }
    let messages: String = survey.console.iter().map(|message| format!("  {}\n", output::one_line(message))).collect();
    let messages = if messages.is_empty() { "  nothing\n" } else { &messages };
    format!(
        "\nconsole.log, the first messages of each kind:\n{messages}The gas above includes console.log. `deploy` refuses the game until console.log is removed.\n"
    )
}
