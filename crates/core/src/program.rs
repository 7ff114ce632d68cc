//! A session's program, from its start to its end.

use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use glasstty_process::{Channel, Command, Job, Pty, Signal, SpawnError};
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use crate::drain::Drained;
use crate::env::{EnvOptions, Resolved};
use crate::error::reject_nul;
use crate::input::Sink;
use crate::runtime::Latch;
use crate::screen::{Screen, ScreenOptions};
use crate::secrets::Secrets;
use crate::session::Phase;
use crate::{Error, Exit, Kind, Result, Session, SessionOptions};

pub const DEFAULT_GRACE: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
pub struct ProgramOptions {
    command: String,
    args: Vec<String>,
    cwd: Option<String>,
    env: EnvOptions,
    session: SessionOptions,
    transport: Transport,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Transport {
    Pty { screen: ScreenOptions, echo: bool },
    Pipes { separate_stderr: bool },
}

pub struct Opened {
    pub session: Arc<Session>,
    pub stderr: Option<Arc<Session>>,
}

#[derive(Serialize)]
pub struct Member {
    pid: i32,
    command: String,
}

/// Starts a program, which is closed when `owner` is set. Must be called inside the runtime.
pub fn open(options: ProgramOptions, owner: Latch) -> Result<Opened> {
    let ProgramOptions { command, args, cwd, env, session, transport } = options;
    reject_nul("command", &command)?;
    reject_nul("cwd", cwd.as_deref().unwrap_or_default())?;
    args.iter().enumerate().try_for_each(|(index, arg)| reject_nul(&format!("args[{index}]"), arg))?;
    let terminal = matches!(transport, Transport::Pty { .. });
    let launch = Launch {
        env: env.resolve(terminal)?,
        secrets: Secrets::new(&session.secrets),
        command,
        args,
        cwd,
        options: session,
    };
    let opened = match transport {
        Transport::Pty { screen, echo } => launch.on_pty(Screen::new(&screen)?, echo),
        Transport::Pipes { separate_stderr } => launch.on_pipes(separate_stderr),
    };
    let opened = opened.map_err(|cause| Error::spawn(&launch.command, &cause).redacted(&launch.secrets))?;
    opened.session.state.lock().suspicions = launch.env.suspicions(terminal);
    opened.session.state.lock().stderr = opened.stderr.clone();
    tokio::spawn(supervise(opened.session.clone(), opened.stderr.clone(), owner));
    Ok(opened)
}

struct Launch {
    command: String,
    args: Vec<String>,
    cwd: Option<String>,
    env: Resolved,
    options: SessionOptions,
    secrets: Secrets,
}

impl Launch {
    fn on_pty(&self, screen: Screen, echo: bool) -> std::result::Result<Opened, SpawnError> {
        let (pty, slave) = Pty::open(screen.config().cols, screen.config().rows, echo)?;
        let job = self.start(&[slave.as_fd(); 3], true)?;
        let master = pty.master().clone();
        let session = self.session(Sink::Terminal { pty: Arc::new(pty), echo }, job);
        session.state.lock().screen = Some(screen);
        session.start_reader(master);
        tokio::spawn(session.clone().send_replies());
        Ok(Opened { session, stderr: None })
    }

    fn on_pipes(&self, separate_stderr: bool) -> std::result::Result<Opened, SpawnError> {
        let (input, stdin) = Channel::to_program()?;
        let (output, stdout) = Channel::from_program()?;
        let errors = separate_stderr.then(Channel::from_program).transpose()?;
        let stderr = errors.as_ref().map_or(&stdout, |(_, stderr)| stderr);
        let job = self.start(&[stdin.as_fd(), stdout.as_fd(), stderr.as_fd()], false)?;
        let read = |source, sink| {
            let session = self.session(sink, job.clone());
            session.start_reader(Arc::new(source));
            session
        };
        let stderr = errors.map(|(errors, _)| read(errors, Sink::Stderr));
        Ok(Opened { session: read(output, Sink::Pipe(Arc::new(input))), stderr })
    }

    fn start(&self, descriptors: &[BorrowedFd], terminal: bool) -> std::result::Result<Arc<Job>, SpawnError> {
        Job::start(&Command {
            program: &self.command,
            args: &self.args,
            env: &self.env.variables,
            search_path: &self.env.search_path,
            cwd: self.cwd.as_deref().map(Path::new),
            descriptors,
            terminal,
        })
    }

    fn session(&self, sink: Sink, job: Arc<Job>) -> Arc<Session> {
        let words = std::iter::once(&self.command).chain(&self.args);
        let name = words.map(String::as_str).collect::<Vec<_>>().join(" ");
        let session = Session::new(name, &self.options, self.secrets.clone(), sink, Some(job));
        session.state.lock().holds.keep_start();
        session
    }
}

async fn supervise(session: Arc<Session>, stderr: Option<Arc<Session>>, owner: Latch) {
    let Some(job) = session.job.clone() else { return };
    let outputs = || stderr.iter().chain([&session]);
    let run_its_course = async {
        let exit = job.exited().await;
        outputs().for_each(|output| output.publish_exit(exit));
        job.vanished().await;
        // A handle that is never closed must not keep a terminal.
        session.until(&session.turned, |state| state.eof.then_some(())).await;
        session.release_input();
    };
    tokio::pin!(run_its_course);
    tokio::select! {
        () = &mut run_its_course => {}
        () = owner.wait() => {
            let close = async {
                for output in outputs().rev() {
                    output.close(DEFAULT_GRACE, None).await;
                }
            };
            tokio::join!(run_its_course, close);
        }
    }
}

impl Session {
    /// The exit is not the end of output, so this reads on first.
    fn publish_exit(&self, exit: Exit) {
        let pty = self.sink.lock().pty().cloned();
        let mut drained = self.drain_all();
        if let Some(pty) = pty {
            // Only now: macOS discards unread output when the last slave closes.
            pty.release_slave();
            drained = self.drain();
        }
        let ended = (drained == Drained::Ended).then(|| self.source.lock().take());
        self.turn(|state| {
            state.exit = Some(exit);
            state.eof |= ended.is_some();
            if let Some(screen) = &mut state.screen {
                if state.eof { screen.finish() } else { screen.finish_update() }
            }
        });
    }

    fn release_input(&self) {
        *self.sink.lock() = Sink::None("the session is over");
    }

    pub fn kill(&self, signal: &str, tree: bool) -> Result<()> {
        let signal = parse_signal(signal)?;
        self.ensure_open()?;
        match &self.job {
            Some(job) if tree => job.signal_tree(signal),
            Some(job) => job.signal(signal).map_err(|errno| {
                Error::new(Kind::Other, format!("cannot signal the program: {}", errno.desc()))
                    .with_code(format!("{errno:?}"))
            })?,
            None => {}
        }
        Ok(())
    }

    pub fn processes(&self) -> Vec<Member> {
        let secrets = self.secrets();
        let members = self.job.iter().flat_map(|job| job.members());
        members
            .map(|member| Member { pid: member.pid.as_raw(), command: secrets.redact(&member.command_line()) })
            .collect()
    }

    pub fn resize(&self, cols: u16, rows: u16) -> Result<()> {
        self.ensure_open()?;
        // What was written for the old size is shown at the old size, and nothing is read in between.
        self.drain();
        let _reading = self.source.lock();
        let resized = self.turn(|state| {
            let screen = state.screen.as_mut()?;
            let changed = screen.size() != (cols, rows);
            screen.resize(cols, rows, screen.anchor());
            state.recording.push_resize(self.started.elapsed(), cols, rows, screen.anchor());
            state.rhythm.note_input();
            state.exit.is_none().then_some(changed)
        });
        if let (Some(changed), Some(pty), Some(job)) = (resized, self.sink.lock().pty(), &self.job) {
            pty.resize(cols, rows)
                .map_err(|error| Error::new(Kind::Other, format!("cannot resize the terminal: {error}")))?;
            // The kernel signals only the foreground group, and only when the size changes.
            if !changed || pty.foreground() != Some(job.pid()) {
                let _ = job.signal(Signal::SIGWINCH);
            }
        }
        Ok(())
    }

    /// Cancels input at once. Later calls wait for the first.
    pub async fn close(self: &Arc<Self>, grace: Duration, quit: Option<String>) {
        self.turn(|state| state.phase = state.phase.max(Phase::Closing));
        self.closed.get_or_init(|| self.shut_down(grace, quit)).await;
    }

    async fn shut_down(self: &Arc<Self>, grace: Duration, quit: Option<String>) {
        let is_stderr = matches!(*self.sink.lock(), Sink::Stderr);
        if is_stderr {
            self.discard_further_output();
        } else if let Some(line) = quit {
            self.say_goodbye(line, grace).await;
        }
        if let Some(job) = self.job.as_ref().filter(|_| !is_stderr) {
            job.end(grace).await;
            // Bounded, because a process that is stuck in the kernel never exits.
            let _ = timeout(DEFAULT_GRACE, self.exited()).await;
            self.drain_all();
        }
        self.end_output(None);
        let reader = self.reader.lock().take();
        if let Some(reader) = reader {
            reader.abort();
            let _ = reader.await;
        }
        self.input.flushed().await;
        self.release_input();
        self.turn(|state| state.phase = Phase::Closed);
    }
}

/// Takes a number, or a name in any case, with or without `SIG`.
fn parse_signal(text: &str) -> Result<Signal> {
    let name = text.to_ascii_uppercase();
    let named = || format!("SIG{}", name.strip_prefix("SIG").unwrap_or(&name)).parse().ok();
    let signal = text.parse::<i32>().map_or_else(|_| named(), |number| Signal::try_from(number).ok());
    signal.ok_or_else(|| Error::new(Kind::Range, format!("signal {text:?} is not a signal's name or number")))
}

/// An exit as JavaScript shows it.
#[derive(Serialize)]
pub struct ExitStatus {
    code: Option<i32>,
    signal: Option<String>,
}

impl From<Exit> for ExitStatus {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Code(code) => Self { code: Some(code), signal: None },
            Exit::Signal(number) => Self { code: None, signal: Some(signal_name(number)) },
        }
    }
}

fn signal_name(number: i32) -> String {
    Signal::try_from(number).map_or_else(|_| format!("SIG{number}"), |signal| signal.as_str().into())
}

pub(crate) fn describe_exit(exit: Exit) -> String {
    match exit {
        Exit::Code(code) => format!("exited with code {code}"),
        Exit::Signal(number) => format!("was ended by {}", signal_name(number)),
    }
}
