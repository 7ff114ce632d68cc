//! Answers to a program's queries.

use super::Terminal;
use crate::csi::Csi;
use crate::input::{CELL_HEIGHT, CELL_WIDTH};
use crate::modes::Mode;

/// While this many bytes of replies wait to be taken, further ones are dropped.
const MAX_REPLIES: usize = 1 << 20;

/// What XTGETTCAP tells. A capability without a value is a flag.
const CAPABILITIES: &[(&str, &str)] = &[
    ("TN", "xterm-256color"),
    ("name", "xterm-256color"),
    ("Co", "256"),
    ("colors", "256"),
    ("RGB", "8"),
    ("Tc", ""),
    ("Su", ""),
    ("bce", ""),
    ("Ms", "\x1b]52;%p1%s;%p2%s\x07"),
    ("Se", "\x1b[2 q"),
    ("Ss", "\x1b[%p1%d q"),
    ("Smulx", "\x1b[4:%p1%dm"),
    ("Setulc", "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm"),
    ("Sync", "\x1b[?2026%?%p1%{1}%-%tl%eh%;"),
    ("setrgbf", "\x1b[38;2;%p1%d;%p2%d;%p3%dm"),
    ("setrgbb", "\x1b[48;2;%p1%d;%p2%d;%p3%dm"),
    ("indn", "\x1b[%p1%dS"),
];

impl Terminal {
    pub(super) fn can_reply(&self) -> bool {
        self.replies.len() < MAX_REPLIES
    }

    pub(super) fn reply(&mut self, reply: &str) {
        if self.can_reply() {
            self.replies.extend_from_slice(reply.as_bytes());
        }
    }

    /// DA1, DA2 and DA3, by their marker.
    pub(super) fn report_attributes(&mut self, marker: u8) {
        self.reply(match marker {
            b'>' => "\x1b[>41;0;0c",
            b'=' => "\x1bP!|00000000\x1b\\",
            // A VT420 with selective erase, horizontal scrolling, colour, rectangular editing and a clipboard.
            _ => "\x1b[?64;6;21;22;28;52c",
        });
    }

    /// XTVERSION.
    pub(super) fn report_version(&mut self) {
        self.reply(concat!("\x1bP>|glasstty(", env!("CARGO_PKG_VERSION"), ")\x1b\\"));
    }

    /// DSR.
    pub(super) fn report_status(&mut self, request: u16, private: bool) {
        let (x, y) = self.address();
        match (private, request) {
            (false, 5) => self.reply("\x1b[0n"),
            (false, 6) => self.reply(&format!("\x1b[{};{}R", y + 1, x + 1)),
            (true, 6) => self.reply(&format!("\x1b[?{};{};1R", y + 1, x + 1)),
            // No printer, locked function keys, a North American keyboard and no locator.
            (true, 15) => self.reply("\x1b[?13n"),
            (true, 25) => self.reply("\x1b[?21n"),
            (true, 26) => self.reply("\x1b[?27;1;0;0n"),
            (true, 55) => self.reply("\x1b[?53n"),
            (true, 996) => {
                self.reply(if self.palette.background().is_dark() { "\x1b[?997;1n" } else { "\x1b[?997;2n" })
            }
            _ => {}
        }
    }

    fn pixels(&self) -> String {
        format!("{};{}", self.rows * usize::from(CELL_HEIGHT), self.cols * usize::from(CELL_WIDTH))
    }

    /// XTWINOPS. The title is never reported, because that would let output type into the program.
    pub(super) fn window_operation(&mut self, csi: &Csi) {
        match csi.get(0) {
            11 => self.reply("\x1b[1t"),
            13 => self.reply("\x1b[3;0;0t"),
            request @ (14 | 15) => self.reply(&format!("\x1b[{};{}t", request - 10, self.pixels())),
            16 => self.reply(&format!("\x1b[6;{CELL_HEIGHT};{CELL_WIDTH}t")),
            request @ (18 | 19) => self.reply(&format!("\x1b[{};{};{}t", request - 10, self.rows, self.cols)),
            22 => self.push_title(),
            23 => self.pop_title(csi.get(1).into()),
            _ => {}
        }
    }

    pub(super) fn report_resize(&mut self) {
        if self.modes.has(Mode::ResizeReports) {
            self.reply(&format!("\x1b[48;{};{};{}t", self.rows, self.cols, self.pixels()));
        }
    }

    pub fn device_control(&mut self, string: &[u8]) {
        match string {
            [b'$', b'q', name @ ..] => match self.setting(name) {
                Some(value) => self.reply(&format!("\x1bP1$r{value}{}\x1b\\", String::from_utf8_lossy(name))),
                None => self.reply("\x1bP0$r\x1b\\"),
            },
            [b'+', b'q', names @ ..] => names.split(|&byte| byte == b';').for_each(|name| self.report_capability(name)),
            _ => {}
        }
    }

    /// DECRQSS: the parameters that would give the present setting.
    fn setting(&self, name: &[u8]) -> Option<String> {
        let (rows, columns) = (&self.margins.rows, &self.margins.columns);
        Some(match name {
            b"m" => self.pen.to_sgr(),
            b"r" => format!("{};{}", rows.start + 1, rows.end),
            b"s" => format!("{};{}", columns.start + 1, columns.end),
            b" q" => self.cursor_style.max(1).to_string(),
            b"\"q" => u8::from(self.protected).to_string(),
            b"\"p" => "64;1".into(),
            b"*x" => if self.rectangular_extent { "2" } else { "1" }.into(),
            b"t" | b"*|" => self.rows.to_string(),
            b"$|" => self.cols.to_string(),
            _ => return None,
        })
    }

    /// XTGETTCAP, for one name in hexadecimal.
    fn report_capability(&mut self, name: &[u8]) {
        if !self.can_reply() {
            return;
        }
        let hex = |text: &str| text.bytes().map(|byte| format!("{byte:02X}")).collect::<String>();
        let name = str::from_utf8(name).ok().filter(|name| name.bytes().all(|digit| digit.is_ascii_hexdigit()));
        let name = name.unwrap_or_default();
        let is_asked = |known: &str| known.len() * 2 == name.len() && hex(known).eq_ignore_ascii_case(name);
        self.reply(&match CAPABILITIES.iter().find(|(known, _)| is_asked(known)) {
            Some((_, "")) => format!("\x1bP1+r{name}\x1b\\"),
            Some((_, value)) => format!("\x1bP1+r{name}={}\x1b\\", hex(value)),
            None => format!("\x1bP0+r{name}\x1b\\"),
        });
    }
}
