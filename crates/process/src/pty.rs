//! A pseudo-terminal, and what its line discipline will do with input.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::sync::Arc;
use std::time::Duration;

use nix::errno::Errno;
use nix::fcntl::{OFlag, open};
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::pty::Winsize;
use nix::sys::stat::{self, fstat};
use nix::sys::termios::{self, FlushArg, InputFlags, LocalFlags, OutputFlags, SetArg, SpecialCharacterIndices as Char};
use nix::unistd::{Pid, tcgetpgrp};
use parking_lot::Mutex;
use tokio::io::Interest;

use crate::{Channel, Polling, Scan, os};

nix::ioctl_write_ptr_bad!(set_window_size, libc::TIOCSWINSZ, Winsize);

pub struct Pty {
    master: Arc<Channel>,
    /// Held until the program exits, so that closing its streams is not taken for the end.
    slave: Mutex<Option<OwnedFd>>,
    device: libc::dev_t,
}

impl Pty {
    /// Opens a terminal, and returns it with the descriptor that the program should get.
    pub fn open(cols: u16, rows: u16, echo: bool) -> io::Result<(Self, OwnedFd)> {
        let flags = OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC;
        let master = nix::pty::posix_openpt(flags)?;
        nix::pty::grantpt(&master)?;
        nix::pty::unlockpt(&master)?;
        let path = os::slave_path(&master)?;
        let theirs = open(path.as_str(), flags, stat::Mode::empty())?;
        // Opened apart from theirs, because O_NONBLOCK is shared by duplicates.
        let slave = open(path.as_str(), flags | OFlag::O_NONBLOCK, stat::Mode::empty())?;

        let mut settings = termios::tcgetattr(&slave)?;
        settings.input_flags.insert(InputFlags::IUTF8);
        settings.local_flags.set(LocalFlags::ECHO, echo);
        termios::tcsetattr(&slave, SetArg::TCSANOW, &settings)?;

        let master = Arc::new(Channel::new(master.into(), Interest::READABLE | Interest::WRITABLE)?);
        let pty = Self { master, device: fstat(&slave)?.st_rdev, slave: Mutex::new(Some(slave)) };
        pty.resize(cols, rows)?;
        Ok((pty, theirs))
    }

    pub fn master(&self) -> &Arc<Channel> {
        &self.master
    }

    /// Lets the master see the end of output once the last process lets go too.
    pub fn release_slave(&self) {
        self.slave.lock().take();
    }

    pub fn resize(&self, cols: u16, rows: u16) -> io::Result<()> {
        let size = Winsize { ws_row: rows, ws_col: cols, ws_xpixel: 0, ws_ypixel: 0 };
        // SAFETY: the descriptor is open, and `size` outlives the call.
        unsafe { set_window_size(self.master.as_fd().as_raw_fd(), &size) }?;
        Ok(())
    }

    pub fn foreground(&self) -> Option<Pid> {
        tcgetpgrp(&*self.master).ok()
    }

    pub fn mode(&self) -> io::Result<Mode> {
        let settings = termios::tcgetattr(&*self.master)?;
        Ok(Mode { local: settings.local_flags, input: settings.input_flags, chars: settings.control_chars })
    }

    /// Whether the program could read something now. Polling makes the kernel finish delivering what
    /// was written, which `FIONREAD` does not.
    pub fn has_unread(&self) -> bool {
        self.slave.lock().as_ref().is_some_and(|slave| {
            let mut watched = [PollFd::new(slave.as_fd(), PollFlags::POLLIN)];
            poll(&mut watched, PollTimeout::ZERO).is_ok() && watched[0].revents() == Some(PollFlags::POLLIN)
        })
    }

    pub fn discard_unread(&self) {
        if let Some(slave) = &*self.slave.lock() {
            // This fails only on a terminal that was hung up, which holds no input.
            let _ = termios::tcflush(slave, FlushArg::TCIFLUSH);
        }
    }

    /// A blocking read counts as a poll without a timeout.
    pub fn polling(&self, scan: &Scan) -> Polling {
        // On Linux a blocked reader holds the terminal's read lock, so even an empty read fails.
        let blocked = |slave: &OwnedFd| nix::unistd::read(slave, &mut []) == Err(Errno::EAGAIN);
        if cfg!(target_os = "linux") && self.slave.lock().as_ref().is_some_and(blocked) {
            return Polling::For(Duration::MAX);
        }
        scan.polling(self.device)
    }
}

/// Stops the host's own terminal from turning LF into CRLF, which Node's raw mode leaves on. Leaving raw mode
/// undoes this.
pub fn pass_output_unchanged() -> io::Result<()> {
    let mut settings = termios::tcgetattr(io::stdin())?;
    settings.output_flags.remove(OutputFlags::OPOST);
    Ok(termios::tcsetattr(io::stdin(), SetArg::TCSANOW, &settings)?)
}

/// The terminal's settings at one moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Mode {
    local: LocalFlags,
    input: InputFlags,
    chars: [libc::cc_t; libc::NCCS],
}

/// What a byte does to the line that the kernel is collecting.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LineEdit {
    Append,
    Erase,
    Discard,
    Submit,
}

impl Mode {
    pub fn is_line_mode(&self) -> bool {
        self.local.contains(LocalFlags::ICANON)
    }

    pub fn echoes(&self) -> bool {
        self.local.contains(LocalFlags::ECHO)
    }

    /// Whether the kernel turns `byte` into a signal.
    pub fn signals(&self, byte: u8) -> bool {
        self.local.contains(LocalFlags::ISIG) && self.is_any(byte, &[Char::VINTR, Char::VQUIT, Char::VSUSP])
    }

    pub fn line_edit(&self, byte: u8) -> LineEdit {
        let newline = byte == b'\n' || (byte == b'\r' && self.input.contains(InputFlags::ICRNL));
        if newline || self.is_any(byte, &[Char::VEOF, Char::VEOL, Char::VEOL2]) {
            LineEdit::Submit
        } else if self.signals(byte) || self.is_any(byte, &[Char::VKILL]) {
            LineEdit::Discard
        } else if self.is_any(byte, &[Char::VERASE, Char::VWERASE]) {
            LineEdit::Erase
        } else {
            LineEdit::Append
        }
    }

    fn is_any(&self, byte: u8, roles: &[Char]) -> bool {
        byte != termios::_POSIX_VDISABLE && roles.iter().any(|&role| self.chars[role as usize] == byte)
    }
}
