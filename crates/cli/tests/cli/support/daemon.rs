use std::process::{Child, Command, ExitStatus, Stdio};

use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use serde_json::Value;

/// A command that keeps running, from the moment that it has printed its JSON document.
pub struct Daemon {
    pub announcement: Value,
    child: Child,
}

impl Daemon {
    pub fn start(mut command: Command) -> Self {
        let mut daemon = Self { announcement: Value::Null, child: command.stdout(Stdio::piped()).spawn().unwrap() };
        let mut documents = serde_json::Deserializer::from_reader(daemon.child.stdout.as_mut().unwrap()).into_iter();
        daemon.announcement = documents.next().unwrap().unwrap();
        assert!(daemon.announcement["error"].is_null(), "{}", daemon.announcement);
        daemon
    }

    pub fn pid(&self) -> Pid {
        Pid::from_raw(self.child.id().cast_signed())
    }

    pub fn stop(&mut self, signal: Signal) -> ExitStatus {
        if self.child.try_wait().unwrap().is_none() {
            kill(self.pid(), signal).unwrap();
        }
        self.wait()
    }

    pub fn wait(&mut self) -> ExitStatus {
        super::eventually(|| self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.stop(Signal::SIGTERM);
    }
}
