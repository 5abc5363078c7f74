//! The web platform behind the traits of the pure layers.

#[cfg(feature = "ui")]
pub mod lazy;
