//! The rows of one screen.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::resize::Position;
use crate::row::Row;

#[derive(Clone, Default)]
struct Slot {
    row: Row,
    /// The copy that frames share. Editing a row of our own needs no atomic operation.
    published: Option<Arc<Row>>,
    /// Whether the row may differ from that copy.
    changed: bool,
    /// False if the row is known to hold no fresh cell.
    touched: bool,
}

impl Slot {
    #[inline(always)]
    fn edit(&mut self) -> &mut Row {
        (self.changed, self.touched) = (true, true);
        &mut self.row
    }

    fn publish(&mut self) -> Arc<Row> {
        if std::mem::take(&mut self.changed) {
            match self.published.as_mut().and_then(Arc::get_mut) {
                Some(unshared) => unshared.assign(self.row.line(0)),
                None => self.published = None,
            }
        }
        self.published.get_or_insert_with(|| Arc::new(self.row.clone())).clone()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Grid {
    slots: VecDeque<Box<Slot>>,
}

impl Grid {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn row(&self, y: usize) -> &Row {
        &self.slots[y].row
    }

    #[inline]
    pub fn row_mut(&mut self, y: usize) -> &mut Row {
        self.slots[y].edit()
    }

    /// The start of the last row that holds any text.
    pub fn end(&self, cols: usize) -> Position {
        Position {
            y: (0..self.len()).rfind(|&y| self.row(y).line(cols).used() > 0).unwrap_or(0),
            ..Position::default()
        }
    }

    /// Ends the soft wrap from row `y` into the next.
    #[inline]
    pub fn unwrap(&mut self, y: usize) {
        if self.row(y).wrapped {
            self.row_mut(y).wrapped = false;
        }
    }

    /// Adds or drops rows at the bottom.
    pub fn set_len(&mut self, len: usize) {
        self.slots.resize_with(len, Box::default);
    }

    /// Moves the first `count` of `rows` to their end.
    pub fn rotate_up(&mut self, rows: Range<usize>, count: usize) {
        self.slots.make_contiguous()[rows].rotate_left(count);
    }

    /// Moves the first row to the end, and lets `reuse` change it.
    #[inline(always)]
    pub fn cycle(&mut self, reuse: impl FnOnce(&mut Row)) {
        if let Some(mut slot) = self.slots.pop_front() {
            reuse(slot.edit());
            self.slots.push_back(slot);
        }
    }

    /// Moves the last `count` of `rows` to their start.
    pub fn rotate_down(&mut self, rows: Range<usize>, count: usize) {
        self.slots.make_contiguous()[rows].rotate_right(count);
    }

    /// The rows for a frame. Only those that have changed since the last one are copied.
    pub fn publish(&mut self) -> Vec<Arc<Row>> {
        self.slots.iter_mut().map(|slot| slot.publish()).collect()
    }

    pub fn has_fresh(&self, rows: Range<usize>, columns: Range<usize>) -> bool {
        self.slots.range(rows).any(|slot| slot.touched && slot.row.has_fresh(columns.clone()))
    }

    pub fn mark_seen(&mut self) {
        for slot in self.slots.iter_mut().filter(|slot| slot.touched) {
            slot.row.mark_seen();
            slot.touched = false;
        }
    }
}

impl FromIterator<Row> for Grid {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Self { slots: rows.into_iter().map(|row| Box::new(Slot { row, touched: true, ..Slot::default() })).collect() }
    }
}
