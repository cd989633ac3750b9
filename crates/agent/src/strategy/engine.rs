use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Map, Value, json};

use super::{
    Context, Failure, answer,
    interview::{Exchange, Question, Reply, Respondent},
    process,
};

/// A program in any language. Each question is one run: a JSON document in, a JSON object out.
pub struct Engine {
    /// A command for `sh -c`. Nothing from the chain is ever put into it.
    command: String,
    /// The variables that hold models' keys.
    hidden: Vec<String>,
    /// Whether it has been seen to stay after its one answer. Until then, one that stays may have a better answer coming.
    lingers: AtomicBool,
}

impl Engine {
    pub fn new(command: &str, hidden: &[String]) -> Self {
        Self { command: command.to_owned(), hidden: hidden.into(), lingers: false.into() }
    }
}

impl Respondent for Engine {
    fn respond(
        &self,
        Question { observation, time, .. }: &Question,
        context: &mut Context,
        exchange: &mut Exchange,
    ) -> Result<Reply, Failure> {
        exchange.prompt = json!(observation);
        let (lingers, time_limit) = (self.lingers.load(Ordering::Relaxed), time.for_answer());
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
                context.warnings.push(warning);
            }
        }
        Ok(Reply::Text(without_log(&run.output).to_owned()))
    }

    fn is_program(&self) -> bool {
        true
    }
}

/// A program that starts with its only answer may go on to log, and so may its children.
fn without_log(output: &str) -> &str {
    let (first, rest) = output.split_once('\n').unwrap_or_default();
    let starts_with_answer = serde_json::from_str::<Map<String, Value>>(first).is_ok();
    if starts_with_answer && !rest.contains('{') && !answer::is_whole(output) { first } else { output }
}
