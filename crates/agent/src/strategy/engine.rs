//! A program as a player.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value, json};

use super::{
    Accounting, Failure, answer, process,
    request::{Exchange, ExternalPlayer, PlayerRequest, Reply},
};

/// A program in any language. Each request is one run: a JSON document in, a JSON object out.
pub struct Engine {
    /// A command for `sh -c`. Nothing from the chain is ever put into it.
    command: String,
    /// The variables that hold models' keys.
    hidden: Vec<String>,
    /// Whether the engine has been seen to keep running after its only answer. Until then, an engine that keeps running
    /// may still print a better answer.
    lingers: AtomicBool,
}

impl Engine {
    pub fn new(command: &str, hidden: &[String]) -> Self {
        Self { command: command.to_owned(), hidden: hidden.into(), lingers: false.into() }
    }
}

impl ExternalPlayer for Engine {
    fn respond(
        &self,
        PlayerRequest { observation, time, .. }: &PlayerRequest,
        accounting: &mut Accounting,
        exchange: &mut Exchange,
    ) -> Result<Reply, Failure> {
        exchange.prompt = json!(observation);
        let lingers = self.lingers.load(Ordering::Relaxed);
        let time_limit = time.for_answer();
        let has_answered = |output: &str| answer::is_whole(without_log(output));
        let is_done = |output: &str, has_exited| match lingers {
            true => has_exited || has_answered(output),
            false => has_exited && has_answered(output),
        };
        let run = process::run(
            &self.command,
            &self.hidden,
            format!("{}\n", exchange.prompt).as_bytes(),
            time_limit,
            is_done,
        )?;
        if run.was_timed_out {
            if !run.has_exited && !has_answered(&run.output) {
                return Err(Failure::TooSlow(time_limit));
            }
            if run.output.matches('{').count() <= 1 && !self.lingers.swap(true, Ordering::Relaxed) {
                let seconds = time_limit.as_secs_f64();
                let warning =
                    format!("the engine or a child of it stayed after answering, until stopped at {seconds:.1} s");
                accounting.warnings.push(warning);
            }
        }
        Ok(Reply::Text(without_log(&run.output).to_owned()))
    }

    fn is_program(&self) -> bool {
        true
    }
}

/// The answer, without the log lines that a program or its children printed before or after it.
fn without_log(output: &str) -> &str {
    answer_before_log(output).or_else(|| answer_after_log(output)).unwrap_or(output)
}

fn answer_before_log(output: &str) -> Option<&str> {
    let (first, rest) = output.split_once('\n')?;
    (is_json_object(first) && !rest.contains('{') && !answer::is_whole(output)).then_some(first)
}

/// A log may have brackets that are never closed, as in colour codes, and would then pass for JSON that was cut off.
fn answer_after_log(output: &str) -> Option<&str> {
    let (log, last) = output.trim_end().rsplit_once('\n')?;
    let is_nested = log.trim_end().ends_with(['[', ',']) || log.trim_end().ends_with("\":");
    (is_json_object(last) && !is_nested && !answer::ends_in_reasoning(output)).then_some(last)
}

fn is_json_object(line: &str) -> bool {
    serde_json::from_str::<Map<String, Value>>(line).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::strategy::{Decision, answer::tests::from_engine};

    fn read(output: &str) -> Result<Decision, String> {
        from_engine(without_log(output), ["3", "4", "5"])
    }

    #[test]
    fn an_answer_is_read_after_any_log() {
        for log in [
            "analysis depth 3",
            "analysis",
            "analysis: depth=3",
            "analysis_depth=3\nanalysis done",
            "analysis[0] depth 3",
            "\u{1b}[32minfo\u{1b}[0m depth 3",
            "score in [0, 5)",
            "best so far {move: 3",
            r#"{"move": 3}"#,
        ] {
            for line_end in ["\n", "\r\n"] {
                let output = format!("{log}{line_end}{{\"move\": 4}}{line_end}");
                assert_eq!(read(&output), Ok(Decision::Move(4.into())), "{output}");
            }
        }
        assert_eq!(read("analysis depth 3\nMove: 4\n"), Ok(Decision::Move(4.into())));
    }

    #[test]
    fn a_last_line_inside_reasoning_or_unfinished_json_is_no_answer() {
        for start in ["<think>Perhaps:", "analysisWe could play", "[", "[{\"move\": 3},", "{\"rejected\":"] {
            assert!(read(&format!("{start}\n{{\"move\": 4}}\n")).is_err(), "{start}");
        }
    }
}
