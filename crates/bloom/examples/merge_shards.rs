//! Filters that are built apart, as on several machines, and merged into one.
//!
//! Run it with `cargo run --example merge_shards`.

use std::error::Error;

use bloom::{BloomFilter, BloomView, Plan};

const SHARDS: usize = 4;
const ORDERS: u64 = 400_000;

fn orders() -> impl Iterator<Item = String> {
    (0..ORDERS).map(|number| format!("order-{number}"))
}

/// Does one machine's share of the work, and returns the bytes that it sends back.
fn build_shard(shard: usize, plan: &[u8]) -> Result<Vec<u8>, bloom::Error> {
    let mut filter = BloomFilter::builder(Plan::from_bytes(plan)?).build()?;
    filter.extend(orders().skip(shard).step_by(SHARDS));
    Ok(filter.to_bytes())
}

fn main() -> Result<(), Box<dyn Error>> {
    // Every shard is sized for the keys of all shards. Sending the plan itself keeps them alike, even
    // if the machines run different releases.
    let plan = Plan::new(ORDERS, 0.001)?;
    let shards = std::thread::scope(|scope| {
        let start = |shard| scope.spawn(move || build_shard(shard, &plan.to_bytes()));
        let running = Vec::from_iter((0..SHARDS).map(start));
        running
            .into_iter()
            .map(|shard| shard.join().expect("no shard panics"))
            .collect::<Result<Vec<_>, _>>()
    })?;

    let mut merged = BloomFilter::builder(plan).build()?;
    for bytes in &shards {
        merged.union_with(&BloomView::from_bytes(bytes)?)?;
        println!("merged a shard: about {} keys", merged.estimated_count());
    }

    let mut built_at_once = BloomFilter::builder(plan).build()?;
    built_at_once.extend(orders());
    assert!(merged.to_bytes() == built_at_once.to_bytes() && !merged.is_overfull());
    println!("the bytes are those of one build, at a rate of {:.5}", merged.false_positive_rate());

    let sized_alone = BloomFilter::new(ORDERS / SHARDS as u64, 0.001)?;
    let refusal = merged.union_with(&sized_alone).expect_err("the plans differ");
    println!("a shard with a plan of its own is refused: {refusal}");
    Ok(())
}
