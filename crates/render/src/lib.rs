//! A screen as SVG, PNG or an HTML trace.
