//! Deciding on each record in turn, against the records kept before it.
//!
//! Records go in blocks. All threads match a block against the records kept from earlier blocks;
//! then one thread goes through it in order, and matches each against those kept within it. The
//! blocks depend on the records alone, so the answers do not depend on the threads.

use simhash::parallel;

use crate::candidates::{Finder, Lists, Match, Profile};
use crate::frequencies::Frequencies;

/// Enough work to share out, and little enough that most matches lie in earlier blocks.
const BLOCK_FEATURES: usize = 1 << 17;
/// How many records lie between a prefetch and its use.
const AHEAD: usize = 2;

/// The match of each profile after the first `settled`, which are kept already. Unless
/// `among_themselves`, the others are matched only against those.
pub(crate) fn search(
    profiles: &[Profile<'_>],
    settled: usize,
    among_themselves: bool,
    frequencies: &Frequencies,
    threshold: f32,
) -> Vec<Option<Match>> {
    let new_finder = || Finder::new(profiles, frequencies, threshold);
    let prefetch =
        |lists: &Lists, rank: usize| profiles.get(rank + AHEAD).map(|later| lists.prefetch(later));
    let mut kept =
        Lists::with_room_for(if among_themselves { profiles } else { &profiles[..settled] });
    for (rank, profile) in profiles[..settled].iter().enumerate() {
        prefetch(&kept, rank);
        kept.insert(rank, profile);
    }

    let mut matches = Vec::with_capacity(profiles.len() - settled);
    let mut finder = new_finder();
    while settled + matches.len() < profiles.len() {
        let (start, mut features) = (settled + matches.len(), 0);
        let block = Vec::from_iter((start..profiles.len()).take_while(|&rank| {
            let room = features < BLOCK_FEATURES;
            features += profiles[rank].features.len().max(1);
            room
        }));
        let earlier = parallel::map(&block, new_finder, |finder, &rank| {
            prefetch(&kept, rank);
            finder.best_match(&profiles[rank], &kept)
        });
        if !among_themselves {
            matches.extend(earlier);
            continue;
        }
        let mut kept_here = Lists::with_room_for(&profiles[start..start + block.len()]);
        for (rank, earlier) in block.into_iter().zip(earlier) {
            prefetch(&kept, rank);
            let found = Match::better(earlier, finder.best_match(&profiles[rank], &kept_here));
            if found.is_none() {
                kept.insert(rank, &profiles[rank]);
                kept_here.insert(rank, &profiles[rank]);
            }
            matches.push(found);
        }
    }
    matches
}
