//! Writes the golden file of each example that has none yet. Existing ones are never changed.

use seen_tests::examples;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, bytes) in examples::saved()?.into_iter().chain([("store", examples::store()?)]) {
        let path =
            std::path::PathBuf::from(format!("{}/golden/{name}.seen", env!("CARGO_MANIFEST_DIR")));
        if !path.exists() {
            std::fs::write(path, bytes)?;
        }
    }
    Ok(())
}
