//! The settings that change what keys send.

use super::Terminal;
use crate::InputModes;
use crate::csi::Csi;

const MAX_DEPTH: usize = 16;
const ALL_FLAGS: u16 = 0b1_1111;

/// One screen's flags for the kitty keyboard protocol.
#[derive(Clone, Default)]
pub(super) struct KeyboardStack {
    pub flags: u8,
    pub below: Vec<u8>,
}

impl Terminal {
    pub fn input_modes(&self) -> InputModes {
        InputModes {
            modes: self.modes,
            newline: self.newline,
            modify_other_keys: self.modify_other_keys,
            kitty_flags: self.screen.keyboard.flags,
        }
    }

    /// `CSI ? u`, `CSI > u`, `CSI < u` and `CSI = u`.
    pub(super) fn kitty_keyboard(&mut self, csi: &Csi) {
        if !self.config.kitty_keyboard {
            return;
        }
        let KeyboardStack { flags, below } = &mut self.screen.keyboard;
        let given = (csi.get(0) & ALL_FLAGS) as u8;
        match (csi.marker, csi.count(1)) {
            (b'?', _) => self.reply(&format!("\x1b[?{}u", self.screen.keyboard.flags)),
            (b'>', _) => {
                if below.len() == MAX_DEPTH {
                    below.remove(0);
                }
                below.push(std::mem::replace(flags, given));
            }
            (b'<', _) => {
                for _ in 0..csi.count(0).min(MAX_DEPTH + 1) {
                    *flags = below.pop().unwrap_or(0);
                }
            }
            (b'=', 1) => *flags = given,
            (b'=', 2) => *flags |= given,
            (b'=', 3) => *flags &= !given,
            _ => {}
        }
    }

    /// XTMODKEYS, its query and its opposite. Only modifyOtherKeys, resource 4, can be changed.
    pub(super) fn key_modifier_options(&mut self, csi: &Csi) {
        match (csi.marker, csi.action, csi.params()) {
            (b'>', b'm', [4, level, ..]) => self.modify_other_keys = (*level).min(2) as u8,
            (b'>', b'm', [0 | 4]) | (b'>', b'n', [4]) => self.modify_other_keys = 0,
            (b'?', b'm', [4]) => self.reply(&format!("\x1b[>4;{}m", self.modify_other_keys)),
            _ => {}
        }
    }
}
