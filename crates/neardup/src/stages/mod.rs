//! The four stages from records to verdicts.
//!
//! | Stage | Reads | Gives |
//! |---|---|---|
//! | [`sketch`] | one text | its digest and its signature, from which its [`rank`] and its key in each [`table`] follow |
//! | [`pair`] | one bucket of a table, sorted by key and rank | candidates, by record |
//! | [`confirm`] | one record, with the texts on its shortlist | links to the records that it matches |
//! | [`resolve`] | one component of linked records, sorted by rank | each record's verdict |
//!
//! Of the corpus, a stage knows only the [`effort`] that follows from its size. None holds more than
//! a bounded window of its input, or keeps anything from one group to the next. A runner only sorts,
//! groups and joins their rows, so the verdicts are the same however it shares the groups out.
//! `in_memory`, `large` and `distributed` are such runners.
//!
//! The stages name a record by its [`Rank`](rank::Rank), which holds its 64-bit id. They only
//! ever compare ranks, so a runner may pass any type `R` that sorts as the ranks do.

pub(crate) mod confirm;
pub(crate) mod effort;
pub(crate) mod pair;
pub(crate) mod parity;
pub(crate) mod rank;
pub(crate) mod resolve;
pub(crate) mod screen;
pub(crate) mod signature;
pub(crate) mod sketch;
pub(crate) mod table;
