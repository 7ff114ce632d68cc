//! The scrollback: lines packed into pages, which frames share.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::cell::Cell;
use crate::{Line, Style};

const PAGE_LINES: usize = 64;
const SHELF_PAGES: usize = 64;

/// Where a line starts in each part of its page. It ends where the next one starts.
#[derive(Clone, Copy)]
struct Entry {
    cells: u32,
    styles: u32,
    clusters: u32,
    wrapped: bool,
}

#[derive(Clone, Default)]
struct Page {
    entries: Vec<Entry>,
    cells: Vec<Cell>,
    styles: Vec<Style>,
    clusters: String,
}

impl Page {
    fn sized_like(other: &Page) -> Self {
        Self {
            entries: Vec::with_capacity(PAGE_LINES),
            cells: Vec::with_capacity(other.cells.len() * 5 / 4),
            styles: Vec::with_capacity(other.styles.len() * 5 / 4),
            clusters: String::with_capacity(other.clusters.len() * 5 / 4),
        }
    }

    #[inline]
    fn end(&self, wrapped: bool) -> Entry {
        Entry {
            cells: self.cells.len() as u32,
            styles: self.styles.len() as u32,
            clusters: self.clusters.len() as u32,
            wrapped,
        }
    }

    #[inline]
    fn push(&mut self, line: Line<'_>) {
        self.entries.push(self.end(line.wrapped));
        self.cells.extend_from_slice(line.cells);
        if !line.styles.is_empty() {
            self.styles.extend_from_slice(line.styles);
        }
        if !line.clusters.is_empty() {
            self.clusters.push_str(line.clusters);
        }
    }

    fn line(&self, index: usize, cols: usize) -> Line<'_> {
        let start = self.entries[index];
        let end = self.entries.get(index + 1).copied().unwrap_or(self.end(false));
        Line {
            cells: &self.cells[start.cells as usize..end.cells as usize],
            styles: &self.styles[start.styles as usize..end.styles as usize],
            clusters: &self.clusters[start.clusters as usize..end.clusters as usize],
            cols: cols as u16,
            wrapped: start.wrapped,
        }
    }

    fn cleared(mut self) -> Self {
        self.entries.clear();
        self.cells.clear();
        self.styles.clear();
        self.clusters.clear();
        self
    }
}

/// Full pages, oldest first. They stand on shelves so that adding one copies few pointers when a frame shares the
/// rest. Only the first and the last shelf can be short.
#[derive(Clone, Default)]
struct Shelves {
    shelves: VecDeque<Arc<VecDeque<Arc<Page>>>>,
    pages: usize,
}

impl Shelves {
    fn push(&mut self, page: Page) {
        let page = Arc::new(page);
        match self.shelves.back_mut().filter(|shelf| shelf.len() < SHELF_PAGES) {
            Some(shelf) => Arc::make_mut(shelf).push_back(page),
            None => self.shelves.push_back(Arc::new([page].into())),
        }
        self.pages += 1;
    }

    /// Drops the oldest page, and returns it if no frame holds it.
    fn pop(&mut self) -> Option<Page> {
        let shelf = Arc::make_mut(self.shelves.front_mut()?);
        let page = shelf.pop_front()?;
        if shelf.is_empty() {
            self.shelves.pop_front();
        }
        self.pages -= 1;
        Arc::into_inner(page)
    }

    /// The line that is `age` lines older than the newest one, which is in `tail`.
    fn line<'a>(&'a self, tail: &'a Page, age: usize, cols: usize) -> Line<'a> {
        let index = self.pages * PAGE_LINES + tail.entries.len() - 1 - age;
        let number = index / PAGE_LINES;
        let page = if number == self.pages {
            tail
        } else {
            match number.checked_sub(self.shelves[0].len()) {
                None => &self.shelves[0][number],
                Some(later) => &self.shelves[1 + later / SHELF_PAGES][later % SHELF_PAGES],
            }
        };
        page.line(index % PAGE_LINES, cols)
    }
}

/// The scrollback at one moment.
#[derive(Clone, Default)]
pub(crate) struct Scrollback {
    full: Arc<Shelves>,
    tail: Arc<Page>,
    pub len: usize,
    pub scrolled: u64,
}

impl Scrollback {
    /// The line that is `age` lines older than the newest one.
    pub fn line(&self, age: usize, cols: usize) -> Line<'_> {
        self.full.line(&self.tail, age, cols)
    }

    pub fn emptied(&self) -> Self {
        Self { scrolled: self.scrolled, ..Self::default() }
    }
}

/// The scrollback as it grows.
#[derive(Clone, Default)]
pub(crate) struct History {
    full: Arc<Shelves>,
    /// Holds the newest line, if there is any.
    tail: Page,
    published_tail: Option<Arc<Page>>,
    pub limit: usize,
    /// How many lines have ever been pushed.
    pub scrolled: u64,
}

impl History {
    pub fn new(limit: usize) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn from_scrollback(scrollback: &Scrollback, limit: usize) -> Self {
        let Scrollback { full, tail, scrolled, .. } = scrollback.clone();
        Self { full, tail: Page::clone(&tail), published_tail: Some(tail), limit, scrolled }
    }

    pub fn len(&self) -> usize {
        (self.full.pages * PAGE_LINES + self.tail.entries.len()).min(self.limit)
    }

    #[inline]
    pub fn push(&mut self, line: Line<'_>) {
        if self.limit == 0 {
            return;
        }
        if self.tail.entries.len() == PAGE_LINES {
            self.turn_page();
        }
        self.tail.push(line);
        self.published_tail = None;
        self.scrolled += 1;
    }

    #[inline(never)]
    fn turn_page(&mut self) {
        let full = Arc::make_mut(&mut self.full);
        let oldest = if full.pages * PAGE_LINES >= self.limit { full.pop() } else { None };
        let next = oldest.map_or_else(|| Page::sized_like(&self.tail), Page::cleared);
        full.push(std::mem::replace(&mut self.tail, next));
    }

    /// Ends the soft wrap from the newest line into the screen.
    pub fn unwrap_newest(&mut self) {
        if let Some(entry) = self.tail.entries.last_mut().filter(|entry| entry.wrapped) {
            entry.wrapped = false;
            self.published_tail = None;
        }
    }

    pub fn emptied(&self) -> Self {
        Self { scrolled: self.scrolled, ..Self::new(self.limit) }
    }

    /// Oldest first.
    pub fn lines(&self, cols: usize) -> impl Iterator<Item = Line<'_>> {
        (0..self.len()).rev().map(move |age| self.full.line(&self.tail, age, cols))
    }

    pub fn publish(&mut self) -> Scrollback {
        let tail = self.published_tail.get_or_insert_with(|| Arc::new(self.tail.clone())).clone();
        Scrollback { full: self.full.clone(), tail, len: self.len(), scrolled: self.scrolled }
    }
}
