//! Writing records back as they came: at once, or after they have waited in a spool.

mod spool;
mod writer;

pub(crate) use spool::Spool;
pub use writer::RecordWriter;
