//! Writes the golden file of each example that has none yet. Existing ones are never changed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for (name, bytes) in seen_tests::examples::saved()? {
        let path =
            std::path::PathBuf::from(format!("{}/golden/{name}.seen", env!("CARGO_MANIFEST_DIR")));
        if !path.exists() {
            std::fs::write(path, bytes)?;
        }
    }
    Ok(())
}
