//! Modes and margins.

use super::Terminal;
use crate::csi::Csi;
use crate::modes::Mode;

const INSERT: u16 = 4;
const NEWLINE: u16 = 20;
/// Grapheme clustering, which is always on.
const CLUSTERS: u16 = 2027;

impl Terminal {
    /// SM and RM.
    pub(super) fn set_ansi_modes(&mut self, csi: &Csi, on: bool) {
        for &number in csi.params() {
            match number {
                INSERT => self.insert = on,
                NEWLINE => self.newline = on,
                _ => {}
            }
        }
    }

    /// DECSET and DECRST.
    pub(super) fn set_private_modes(&mut self, csi: &Csi, on: bool) {
        for mode in modes_in(csi) {
            self.set_mode(mode, on);
        }
    }

    /// XTSAVE.
    pub(super) fn save_modes(&mut self, csi: &Csi) {
        for mode in modes_in(csi) {
            self.saved_modes.set(mode, self.modes.has(mode));
        }
    }

    /// XTRESTORE.
    pub(super) fn restore_modes(&mut self, csi: &Csi) {
        for mode in modes_in(csi) {
            self.set_mode(mode, self.saved_modes.has(mode));
        }
    }

    fn set_mode(&mut self, mode: Mode, on: bool) {
        match mode {
            Mode::AltScreen | Mode::AltScreenClearing | Mode::AltScreenSaving => return self.set_alt_screen(mode, on),
            Mode::SynchronizedUpdate if on => return self.begin_update(),
            Mode::SynchronizedUpdate => return self.end_update(),
            Mode::SaveCursor if on => self.save_cursor(),
            Mode::SaveCursor => self.restore_cursor(),
            Mode::Columns132 if !self.modes.has(Mode::AllowColumns132) => return,
            // The size is the test's to choose, so only the side effects happen.
            Mode::Columns132 => {
                if !self.modes.has(Mode::KeepOnColumnChange) {
                    self.clear_screen();
                }
                self.margins = self.whole_screen();
                self.go_to(0, 0);
            }
            Mode::SideMargins if !on => {
                self.margins.columns = 0..self.cols;
                self.cursor.pending_wrap &= self.cursor.x + 1 == self.cols;
            }
            // Only one kind of tracking is in force, and resetting any of them ends it.
            _ if Mode::MOUSE_TRACKING.contains(&mode) => self.modes.clear(&Mode::MOUSE_TRACKING),
            _ if on && Mode::MOUSE_ENCODINGS.contains(&mode) => self.modes.clear(&Mode::MOUSE_ENCODINGS),
            _ => {}
        }
        self.modes.set(mode, on);
        match mode {
            Mode::Origin => self.go_to(0, 0),
            Mode::ResizeReports => self.report_resize(),
            _ => {}
        }
    }

    /// DECRQM.
    pub(super) fn report_mode(&mut self, number: u16, private: bool) {
        let state = |on| if on { 1 } else { 2 };
        let answer = match (private, number) {
            (false, INSERT) => state(self.insert),
            (false, NEWLINE) => state(self.newline),
            (false, _) => 0,
            (true, CLUSTERS) => 3,
            (true, _) => match Mode::from_number(number) {
                None => 0,
                Some(Mode::SynchronizedUpdate) => state(self.in_update),
                Some(mode) if Mode::ALT_SCREENS.contains(&mode) => state(self.alt_screen),
                Some(mode) => state(self.modes.has(mode)),
            },
        };
        self.reply(&format!("\x1b[{}{number};{answer}$y", if private { "?" } else { "" }));
    }

    /// DECSTBM.
    pub(super) fn set_top_and_bottom(&mut self, csi: &Csi) {
        let rows = csi.position(0)..csi.or(1, self.rows).min(self.rows);
        if rows.len() > 1 {
            self.margins.rows = rows;
            self.go_to(0, 0);
        }
    }

    /// DECSLRM.
    pub(super) fn set_left_and_right(&mut self, csi: &Csi) {
        let columns = csi.position(0)..csi.or(1, self.cols).min(self.cols);
        if columns.len() > 1 {
            self.margins.columns = columns;
            self.go_to(0, 0);
        }
    }
}

fn modes_in(csi: &Csi) -> impl Iterator<Item = Mode> {
    csi.params().iter().filter_map(|&number| Mode::from_number(number))
}
