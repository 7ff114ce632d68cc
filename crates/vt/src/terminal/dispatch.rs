//! Which control or sequence does what.

use super::Terminal;
use crate::charset::Charset;
use crate::csi::Csi;
use crate::modes::Mode;
use crate::tabs::Tabs;

impl Terminal {
    #[inline(always)]
    pub fn control(&mut self, byte: u8) {
        self.end_text();
        match byte {
            b'\r' => self.carriage_return(),
            b'\n' | 0x0b | 0x0c => {
                self.index();
                if self.newline {
                    self.carriage_return();
                }
            }
            b'\t' => self.tab_forward(1),
            0x07 => self.bells += 1,
            0x08 => self.move_left(1),
            0x0e => self.charsets.active = 1,
            0x0f => self.charsets.active = 0,
            _ => {}
        }
    }

    pub fn escape_sequence(&mut self, intermediates: &[u8], action: u8) {
        match (intermediates, action) {
            // A link's terminator, and the first half of terminfo's `sgr0`, must not break a cluster.
            ([], b'\\') => return,
            ([set @ b'('..=b'+'], _) => {
                return self.charsets.sets[usize::from(set - b'(')] = Charset::from_designator(action);
            }
            ([set @ b'('..=b'+', _], _) => self.charsets.sets[usize::from(set - b'(')] = Charset::Ascii,
            ([set @ b'-'..=b'/'], _) => self.charsets.sets[usize::from(set - b',')] = Charset::Ascii,
            ([], b'6') => self.back_index(),
            ([], b'7') => self.save_cursor(),
            ([], b'8') => self.restore_cursor(),
            ([], b'9') => self.forward_index(),
            ([], b'=' | b'>') => self.modes.set(Mode::ApplicationKeypad, action == b'='),
            ([], b'D') => self.index(),
            ([], b'E') => {
                self.index();
                self.carriage_return();
            }
            ([], b'H') => self.tabs.set(self.cursor.x, true),
            ([], b'M') => self.reverse_index(),
            ([], b'N') => self.charsets.single_shift = Some(2),
            ([], b'O') => self.charsets.single_shift = Some(3),
            ([], b'V') => (self.protected, self.guarded) = (true, true),
            ([], b'W') => self.protected = false,
            ([], b'Z') => self.report_attributes(0),
            ([], b'c') => self.hard_reset(),
            // Memory lock and unlock.
            ([], b'l') if self.cursor.y + 1 < self.margins.rows.end => self.margins.rows.start = self.cursor.y,
            ([], b'm') => self.margins.rows.start = 0,
            ([], b'n') => self.charsets.active = 2,
            ([], b'o') => self.charsets.active = 3,
            ([b'#'], b'8') => self.alignment_pattern(),
            _ => {}
        }
        self.end_text();
    }

    /// SGR with one parameter.
    #[inline(always)]
    pub fn select_rendition(&mut self, code: u8) {
        self.pen.apply_parameter(code.into(), &[]);
    }

    #[inline(always)]
    pub fn control_sequence(&mut self, csi: &Csi) {
        if (csi.marker, csi.intermediate, csi.action) == (0, 0, b'm') {
            self.pen.apply_sgr(csi, 0);
        } else {
            match (csi.marker, csi.intermediate) {
                (0, 0) if !csi.has_subparams() => self.plain_sequence(csi),
                _ => self.extended_sequence(csi),
            }
            self.end_text();
        }
    }

    #[inline(never)]
    fn plain_sequence(&mut self, csi: &Csi) {
        let count = csi.count(0);
        match csi.action {
            b'@' => self.shift_characters(Self::shift_right, count),
            b'A' => self.move_up(count),
            b'B' => self.move_down(count),
            b'C' => self.move_right(count),
            b'D' => self.move_left(count),
            b'E' => {
                self.move_down(count);
                self.carriage_return();
            }
            b'F' => {
                self.move_up(count);
                self.carriage_return();
            }
            b'G' | b'`' => self.go_to(csi.position(0), self.address().1),
            b'H' | b'f' => self.go_to(csi.position(1), csi.position(0)),
            b'I' => self.tab_forward(count),
            b'J' => self.erase_in_display(csi.get(0), false),
            b'K' => self.erase_in_line(csi.get(0), false),
            b'L' => self.insert_lines(count),
            b'M' => self.delete_lines(count),
            b'P' => self.shift_characters(Self::shift_left, count),
            b'S' => self.scroll_up(count),
            // With more parameters, `T` starts highlight mouse tracking.
            b'T' | b'^' if csi.params().len() == 1 => self.scroll_down(count),
            b'X' => self.erase_characters(count),
            b'Z' => self.tab_backward(count),
            b'a' => self.go_to(self.address().0 + count, self.address().1),
            b'b' => self.repeat(count),
            b'c' if csi.get(0) == 0 => self.report_attributes(0),
            b'd' => self.go_to(self.address().0, csi.position(0)),
            b'e' => self.go_to(self.address().0, self.address().1 + count),
            b'g' if csi.get(0) == 0 => self.tabs.set(self.cursor.x, false),
            b'g' if csi.get(0) == 3 => self.tabs.clear(),
            b'h' | b'l' => self.set_ansi_modes(csi, csi.action == b'h'),
            b'n' => self.report_status(csi.get(0), false),
            b'r' => self.set_top_and_bottom(csi),
            b's' if self.modes.has(Mode::SideMargins) => self.set_left_and_right(csi),
            b's' => self.save_cursor(),
            b't' => self.window_operation(csi),
            b'u' => self.restore_cursor(),
            _ => {}
        }
    }

    #[inline(never)]
    fn extended_sequence(&mut self, csi: &Csi) {
        let (first, count) = (csi.get(0), csi.count(0));
        match (csi.marker, csi.intermediate, csi.action) {
            (0, b'$', b'r') => self.change_attributes(csi),
            _ if csi.has_subparams() => {}
            (b'?', 0, b'h' | b'l') => self.set_private_modes(csi, csi.action == b'h'),
            (b'?', 0, b'J') => self.erase_in_display(first, true),
            (b'?', 0, b'K') => self.erase_in_line(first, true),
            (b'?', 0, b'W') if first == 5 => self.tabs = Tabs::new(self.cols),
            (b'?', 0, b'n') => self.report_status(first, true),
            (b'?', 0, b'r') => self.restore_modes(csi),
            (b'?', 0, b's') => self.save_modes(csi),
            (b'>' | b'=', 0, b'c') if first == 0 => self.report_attributes(csi.marker),
            (b'>' | b'?', 0, b'm' | b'n') => self.key_modifier_options(csi),
            (b'>', 0, b'q') if first == 0 => self.report_version(),
            (_, 0, b'u') => self.kitty_keyboard(csi),
            (0 | b'?', b'$', b'p') => self.report_mode(first, csi.marker == b'?'),
            (0, b' ', b'@') => self.shift_columns(Self::shift_left, self.margins.columns.start, count),
            (0, b' ', b'A') => self.shift_columns(Self::shift_right, self.margins.columns.start, count),
            (0, b' ', b'q') if first <= 6 => self.cursor_style = first,
            (0, b'!', b'p') => self.soft_reset(),
            (0, b'"', b'q') if first <= 2 => (self.protected, self.guarded) = (first == 1, false),
            (0, b'\'', b'}') => self.shift_columns(Self::shift_right, self.cursor.x, count),
            (0, b'\'', b'~') => self.shift_columns(Self::shift_left, self.cursor.x, count),
            (0, b'$', b't') => self.reverse_attributes(csi),
            (0, b'$', b'v') => self.copy_rectangle(csi),
            (0, b'$', b'x') => self.fill_rectangle(csi),
            (0, b'$', b'z' | b'{') => self.erase_rectangle(csi, csi.action == b'{'),
            (0, b'*', b'x') if first <= 2 => self.rectangular_extent = first == 2,
            (0, b'*', b'y') => self.report_checksum(csi),
            _ => {}
        }
    }
}
