//! The screen, and everything that is read from its frames.

mod frame;
pub mod history;
pub mod info;
mod live;
mod nearest;
pub mod search;
pub mod style;
mod text;

pub use frame::{lines, memory, same_cells, to_text};
pub use live::{Screen, ScreenOptions, anchor};
pub(crate) use nearest::nearest;
pub(crate) use text::{Blanks, ScreenText};
