//! What the cross-crate tests and the fuzz targets share.

pub mod examples;
pub mod readers;
