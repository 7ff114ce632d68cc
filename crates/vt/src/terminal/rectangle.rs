//! The VT420's operations on rectangles.

use super::{Area, Terminal};
use crate::cell::Cell;
use crate::csi::Csi;
use crate::unicode::Class;
use crate::{Attrs, Style, Underline};

impl Terminal {
    /// Reads top, left, bottom and right from parameter `first` on. Either range may be empty.
    fn corners(&self, csi: &Csi, first: usize) -> Area {
        let Area { rows, columns } = self.addressable();
        let span = |within: std::ops::Range<usize>, i| {
            let start = within.start + csi.position(i);
            start.min(within.end)..(within.start + csi.or(i + 2, within.len())).min(within.end)
        };
        Area { rows: span(rows, first), columns: span(columns, first + 1) }
    }

    fn rectangle(&self, csi: &Csi, first: usize) -> Option<Area> {
        Some(self.corners(csi, first)).filter(|area| !area.rows.is_empty() && !area.columns.is_empty())
    }

    /// DECERA and DECSERA.
    pub(super) fn erase_rectangle(&mut self, csi: &Csi, selective: bool) {
        if let Some(Area { rows, columns }) = self.rectangle(csi, 0) {
            self.erase(rows, columns, selective != self.guarded);
        }
    }

    /// DECFRA.
    pub(super) fn fill_rectangle(&mut self, csi: &Csi) {
        let c = char::from_u32(csi.get(0).into()).filter(|&c| Class::of(c).width() == 1);
        if let (Some(c), Some(area)) = (c, self.rectangle(csi, 1)) {
            let c = self.charsets.translate(c);
            self.fill(area, self.template().with_char(c), &self.pen.clone());
        }
    }

    pub(super) fn fill(&mut self, Area { rows, columns }: Area, cell: Cell, style: &Style) {
        self.before_losing(rows.clone(), columns.clone());
        for y in rows {
            let row = self.screen.grid.row_mut(y);
            let cell = cell.with_style(row.intern(style)).with_width(1);
            row.fill(columns.clone(), cell);
            row.wrapped &= columns.end < self.cols;
        }
    }

    /// DECCRA.
    pub(super) fn copy_rectangle(&mut self, csi: &Csi) {
        let Some(source) = self.rectangle(csi, 0) else { return };
        let Area { rows, columns } = self.addressable();
        let (y, x) = ((rows.start + csi.position(5)).min(rows.end), (columns.start + csi.position(6)).min(columns.end));
        let (height, width) = (source.rows.len().min(rows.end - y), source.columns.len().min(columns.end - x));
        self.before_losing(y..y + height, x..x + width);
        let copies: Vec<_> = source.rows.take(height).map(|from| self.screen.grid.row(from).clone()).collect();
        for (to, copy) in (y..).zip(copies) {
            let columns = source.columns.start..source.columns.start + width;
            self.screen.grid.row_mut(to).copy(x, copy.line(self.cols), columns);
        }
    }

    /// DECCARA.
    pub(super) fn change_attributes(&mut self, csi: &Csi) {
        self.restyle(csi, |style| match csi.params().get(4..) {
            None | Some([] | [0]) => (style.attrs, style.underline) = (Attrs::empty(), None),
            Some(_) => style.apply_sgr(csi, 4),
        });
    }

    /// DECRARA.
    pub(super) fn reverse_attributes(&mut self, csi: &Csi) {
        let codes = csi.params().get(4..).filter(|codes| !codes.is_empty()).unwrap_or(&[0]);
        self.restyle(csi, |style| {
            for code in codes {
                style.attrs ^= match code {
                    0 => Attrs::BOLD | Attrs::BLINK | Attrs::INVERSE,
                    1 => Attrs::BOLD,
                    5 => Attrs::BLINK,
                    7 => Attrs::INVERSE,
                    8 => Attrs::HIDDEN,
                    _ => Attrs::empty(),
                };
                if matches!(code, 0 | 4) {
                    style.underline = style.underline.xor(Some(Underline::Single));
                }
            }
        });
    }

    fn restyle(&mut self, csi: &Csi, change: impl Fn(&mut Style)) {
        let Area { rows, columns } = self.corners(csi, 0);
        let line = self.addressable().columns;
        for y in rows.clone() {
            let start = if self.rectangular_extent || y == rows.start { columns.start } else { line.start };
            let end = if self.rectangular_extent || y + 1 == rows.end { columns.end } else { line.end };
            self.screen.grid.row_mut(y).restyle(start..end, &change);
        }
    }

    /// DECRQCRA: the negated sum of the characters and their attributes, as a VT520 and xterm give it.
    pub(super) fn report_checksum(&mut self, csi: &Csi) {
        let Area { rows, columns } = self.corners(csi, 2);
        let mut sum = 0u16;
        for line in rows.map(|y| self.screen.grid.row(y).line(self.cols)) {
            for x in columns.clone() {
                let glyph = line.cell(x as u16);
                let has = |attr| glyph.style.attrs.contains(attr);
                let weights = [
                    (line.raw(x).is_protected(), 0x04),
                    (has(Attrs::HIDDEN), 0x08),
                    (glyph.style.underline.is_some(), 0x10),
                    (has(Attrs::INVERSE), 0x20),
                    (has(Attrs::BLINK), 0x40),
                    (has(Attrs::BOLD), 0x80),
                ];
                let attributes = weights.into_iter().filter_map(|(on, weight)| on.then_some(weight));
                sum = glyph.text().chars().map(|c| c as u16).chain(attributes).fold(sum, u16::wrapping_add);
            }
        }
        self.reply(&format!("\x1bP{}!~{:04X}\x1b\\", csi.get(0), sum.wrapping_neg()));
    }
}
