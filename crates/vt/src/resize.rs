//! Fitting a screen to a new size.

use std::collections::VecDeque;

use crate::Line;
use crate::cell::Cell;
use crate::grid::Grid;
use crate::history::History;
use crate::row::Row;

/// What stays in place when the height changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Anchor {
    /// Only as many top rows go as keep the cursor on the screen. New rows are added at the bottom.
    #[default]
    Cursor,
    /// The bottom rows stay. New rows come back from the scrollback, while it has any.
    Bottom,
}

/// A cursor's place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    pub x: usize,
    pub y: usize,
    /// The character at `x` has just been written, and the next one wraps.
    pub pending_wrap: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Resize {
    pub old_cols: usize,
    pub cols: usize,
    pub rows: usize,
    pub anchor: Anchor,
}

impl Resize {
    /// Reflows the main screen and its history. `cursors` stay on their characters, and the first stays on the screen.
    pub fn main(self, grid: &mut Grid, history: &mut History, cursors: &mut [Position]) {
        let grows_upwards = self.anchor == Anchor::Bottom && self.rows > grid.len();
        if self.cols != self.old_cols || grows_upwards && history.len() > 0 {
            let height = grid.len().max(self.rows);
            self.reflow(grid, history, cursors, if grows_upwards { height } else { grid.len() });
        }
        self.set_height(grid, history, cursors);
    }

    /// Crops the alternate screen, which its program will paint again.
    pub fn alternate(self, grid: &mut Grid, cursors: &mut [Position]) {
        if self.cols != self.old_cols {
            for y in 0..grid.len() {
                grid.row_mut(y).truncate(self.cols);
                grid.unwrap(y);
            }
            for cursor in cursors.iter_mut() {
                cursor.x = (cursor.x + usize::from(cursor.pending_wrap)).min(self.cols - 1);
                cursor.pending_wrap = false;
            }
        }
        self.set_height(grid, &mut History::new(0), cursors);
    }

    fn set_height(self, grid: &mut Grid, history: &mut History, cursors: &mut [Position]) {
        let kept_bottom = match self.anchor {
            Anchor::Cursor => cursors[0].y + 1,
            Anchor::Bottom => grid.len(),
        };
        let dropped = kept_bottom.saturating_sub(self.rows);
        for y in 0..dropped {
            history.push(grid.row(y).line(self.cols));
        }
        grid.rotate_up(0..grid.len(), dropped);
        grid.set_len(self.rows);
        grid.unwrap(self.rows - 1);
        for cursor in cursors {
            cursor.y = cursor.y.saturating_sub(dropped).min(self.rows - 1);
        }
    }

    fn reflow(self, grid: &mut Grid, history: &mut History, cursors: &mut [Position], height: usize) {
        let used = grid.end(self.old_cols).y.max(cursors[0].y) + 1;
        let mut flow = Flow::new(self.cols, History::new(history.limit));
        for line in history.lines(self.old_cols) {
            flow.add(line, &mut []);
            flow.spill_until(flow.count().saturating_sub(height));
        }
        let old_top = flow.count();
        let mut marks: Vec<_> = cursors.iter().map(|&from| Mark { from, to: None }).collect();
        for y in 0..used {
            let mut line = grid.row(y).line(self.old_cols);
            line.wrapped &= y + 1 < used;
            let mut here: Vec<_> = marks.iter_mut().filter(|mark| mark.from.y == y).collect();
            flow.add(line, &mut here);
        }
        let end = flow.count();
        for (cursor, Mark { from, to }) in cursors.iter_mut().zip(marks) {
            *cursor = to.unwrap_or_else(|| Position {
                x: from.x.min(self.cols - 1),
                y: end + from.y - used,
                pending_wrap: false,
            });
        }

        // A full screen stays full. Otherwise its first line stays first, as long as the rest fits.
        let fitting = end.saturating_sub(height);
        let top = if used == grid.len() { fitting } else { old_top.saturating_sub(height - grid.len()).max(fitting) };
        let top = top.min(cursors[0].y);
        flow.spill_until(top);
        for cursor in cursors {
            cursor.y = cursor.y.saturating_sub(top).min(height - 1);
        }
        flow.history.scrolled =
            history.scrolled + top.saturating_sub(history.len()) as u64 * u64::from(history.limit > 0);
        *history = flow.history;
        *grid = flow.rows.into_iter().take(height).collect();
        grid.set_len(height);
    }
}

/// A cursor on its way through a reflow. The new row is counted from the start of the history.
struct Mark {
    from: Position,
    to: Option<Position>,
}

/// Lines being laid out at a new width.
struct Flow {
    cols: usize,
    history: History,
    spilled: usize,
    /// Finished rows that may still be on the screen.
    rows: VecDeque<Row>,
    row: Row,
    x: usize,
    spare: Vec<Row>,
}

impl Flow {
    fn new(cols: usize, history: History) -> Self {
        Self { cols, history, spilled: 0, rows: VecDeque::new(), row: Row::default(), x: 0, spare: Vec::new() }
    }

    /// The number of finished rows.
    fn count(&self) -> usize {
        self.spilled + self.rows.len()
    }

    fn spill_until(&mut self, count: usize) {
        for mut row in self.rows.drain(..count.saturating_sub(self.spilled)) {
            self.history.push(row.line(self.cols));
            self.spilled += 1;
            row.clear();
            self.spare.push(row);
        }
    }

    fn finish_row(&mut self, wrapped: bool) {
        self.row.wrapped = wrapped;
        let next = self.spare.pop().unwrap_or_default();
        self.rows.push_back(std::mem::replace(&mut self.row, next));
        self.x = 0;
    }

    fn add(&mut self, line: Line<'_>, marks: &mut [&mut Mark]) {
        if !line.wrapped && self.x == 0 && marks.is_empty() && line.cells.len() <= self.cols {
            self.row.assign(line);
            return self.finish_row(false);
        }
        let column = |mark: &Mark| mark.from.x + usize::from(mark.from.pending_wrap);
        let len = if line.wrapped {
            line.text_cols()
        } else {
            // The blanks before a cursor are text, such as the space after a prompt.
            marks.iter().map(|mark| column(mark)).fold(line.used(), usize::max)
        };
        for at in (0..len).filter(|&at| !line.raw(at).is_tail()) {
            let cell = line.raw(at);
            let columns = at..at + usize::from(cell.width());
            let width = columns.len().min(self.cols);
            if self.x + width > self.cols {
                if self.x < self.cols {
                    self.row.put(self.x, Cell::FILLER);
                }
                self.finish_row(true);
            }
            for mark in marks.iter_mut().filter(|mark| columns.contains(&column(mark))) {
                let x = self.x + (column(mark) - at).min(width - 1);
                mark.to = Some(Position { x, y: self.count(), pending_wrap: false });
            }
            let cell = cell.as_text().with_width(width as u8);
            self.row.import(self.x, cell, line);
            self.x += width;
        }
        for mark in marks.iter_mut().filter(|mark| mark.to.is_none()) {
            mark.to =
                Some(Position { x: self.x.min(self.cols - 1), y: self.count(), pending_wrap: self.x == self.cols });
        }
        if !line.wrapped {
            self.finish_row(false);
        }
    }
}
