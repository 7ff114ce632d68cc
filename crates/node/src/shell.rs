//! A persistent shell.
