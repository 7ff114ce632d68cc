//! A screen as SVG, PNG or an HTML trace.
//!
//! All three share one grid, one reading of a style, and one set of outlines for the characters that must join.

#![forbid(unsafe_code)]

mod font;
mod markup;
mod png;
mod scene;
mod shapes;
mod sprite;
mod svg;
mod viewer;

pub use png::{TooLarge, to_png};
pub use svg::to_svg;
pub use viewer::Film;
