//! A verdict for people and programs to read.

mod numbers;
mod phrases;
mod text;
