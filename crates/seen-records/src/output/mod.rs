//! Writing records back as they came: at once, after they have waited in a spool, or less some lines.

mod cutter;
mod shard;
mod spool;
mod writer;

pub use cutter::Cutter;
pub(crate) use shard::{ShardWriter, write_shard};
pub(crate) use spool::Spool;
pub(crate) use writer::CellCuts;
pub use writer::RecordWriter;
