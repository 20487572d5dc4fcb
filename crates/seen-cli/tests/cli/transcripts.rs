//! Every `console` block in the README and the docs prints what it shows.

use crate::{Shell, repository};

#[test]
fn transcripts_in_the_docs() {
    let docs =
        std::fs::read_dir(repository().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    for page in docs
        .chain([repository().join("README.md")])
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
    {
        let (shell, text) = (Shell::new(), std::fs::read_to_string(&page).unwrap());
        for block in text.split("```console").skip(1).filter_map(|rest| rest.split_once("\n```")) {
            for step in block.0.split("\n$ ").skip(1) {
                let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
                // The README's form, which would build the same binary.
                let output = shell.run(&format!(
                    "exec 2>&1; {}",
                    command.replace("cargo run --release --bin seen --", "seen")
                ));
                assert_eq!(
                    String::from_utf8_lossy(&output.stdout).trim_end(),
                    expected.trim_end(),
                    "{command} in {}",
                    page.display()
                );
                commands += 1;
            }
        }
    }
    assert!(commands > 10, "only {commands} commands were found");
}
