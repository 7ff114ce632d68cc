//! What the program writes: reading it, keeping it, and handing it out as bytes and as text.

mod buffer;
pub(crate) mod decoder;
mod expect;
mod hold;
mod holds;
mod plain;
mod reader;
mod rhythm;
mod scan;
pub(crate) mod shown;
mod store;
mod tap;
mod view;

pub use buffer::Buffer;
pub use expect::{Excerpt, ExpectOptions, Expectation, Finding, Match, Taken};
pub(crate) use reader::{EXIT_LAG, OutputReader};
pub(crate) use rhythm::Rhythm;
pub use store::Output;
pub use tap::{Log, Tap};
