//! `cargo xtask packages`: the crates as a stranger to this checkout gets them.
//!
//! Unrelated crates in the registry are named `hashkit`, `bloom` and `simhash`. Ours depend on each
//! other by an exact version that those lack; this checks that it stays so.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

pub const LIBRARIES: [&str; 9] = [
    "hashkit",
    "seen-core",
    "bloom",
    "scalable-bloom",
    "seen-text",
    "simhash",
    "neardup",
    "seen-passages",
    "seen-records",
];
/// The folder in which the docs tell users to keep a copy of this repository.
const COPY: &str = "third_party/seen";
const VERSION: &str = env!("CARGO_PKG_VERSION");

#[derive(clap::Args)]
pub struct Options {
    /// Also build each crate from outside: by git URL, from its archive, and vendored
    #[arg(long)]
    install: bool,
    /// Also install the Python package in fresh environments: by git URL, and from its wheel
    #[arg(long)]
    python: bool,
}

fn packages(shell: &Shell, flags: &[&str]) -> Result<Vec<Value>> {
    let mut metadata: Value = serde_json::from_str(
        &cmd!(shell, "cargo metadata --quiet --format-version 1 {flags...}").read()?,
    )?;
    Ok(serde_json::from_value(metadata["packages"].take())?)
}

fn is_ours(package: &Value) -> bool {
    LIBRARIES.iter().any(|name| package["name"] == *name)
}

pub fn features_of(shell: &Shell, library: &str) -> Result<Vec<String>> {
    let packages = packages(shell, &["--no-deps"])?;
    let features = packages
        .iter()
        .find(|package| package["name"] == library)
        .and_then(|package| package["features"].as_object());
    Ok(features.context("no such package")?.keys().cloned().collect())
}

fn check_pins(shell: &Shell) -> Result<()> {
    for package in packages(shell, &["--no-deps"])? {
        for dependency in package["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|dependency| is_ours(dependency))
        {
            let pinned =
                dependency["req"] == format!("={VERSION}") && dependency["path"].is_string();
            ensure!(
                pinned,
                "{} must take {} by path and as ={VERSION}",
                package["name"],
                dependency["name"]
            );
        }
    }
    Ok(())
}

/// Asks the registry for each name at our version, which must fail for that reason alone.
fn check_registry(shell: &Shell, scratch: &Path) -> Result<()> {
    for library in LIBRARIES {
        let _project = new_project(
            shell,
            &scratch.join("registry"),
            &format!("{library} = '={VERSION}'"),
            "",
        )?;
        let output = cmd!(shell, "cargo generate-lockfile").quiet().ignore_status().output()?;
        let message = String::from_utf8_lossy(&output.stderr);
        let absent = message.contains("failed to select a version")
            || message.contains("no matching package");
        ensure!(
            absent,
            "the registry may have a stranger's {library} {VERSION}; if so, choose another version\n{message}"
        );
    }
    Ok(())
}

/// Checks that `bloom` and `scalable-bloom` stay light.
fn check_dependencies(shell: &Shell) -> Result<()> {
    let tree = cmd!(
        shell,
        "cargo tree --package scalable-bloom --edges normal,no-proc-macro --prefix none"
    )
    .read()?;
    let heavy = ["serde", "rayon", "unicode", "regex", "simhash", "sha", "md-5"];
    ensure!(
        !tree.lines().any(|line| heavy.iter().any(|name| line.starts_with(name))),
        "the filters pull in too much:\n{tree}"
    );
    Ok(())
}

/// Checks that `cargo vendor`, which empties the folder `vendor`, spares the copy that the docs advise.
fn check_vendoring(shell: &Shell, scratch: &Path) -> Result<()> {
    let advice = format!("path = \"{COPY}/crates/bloom\"");
    ensure!(
        shell.read_file("docs/verification.md")?.contains(&advice),
        "the docs do not advise {COPY}"
    );
    let _project = new_project(shell, &scratch.join("vendoring"), "itoa = '1'", "")?;
    let file = Path::new(COPY).join("README.md");
    shell.write_file(&file, "")?;
    cmd!(shell, "cargo vendor --quiet --respect-source-config").quiet().ignore_stdout().run()?;
    ensure!(
        shell.path_exists("vendor/itoa") && shell.path_exists(file),
        "`cargo vendor` deleted {COPY}"
    );
    Ok(())
}

/// Writes a project and enters it, for as long as the result lives.
fn new_project<'a>(
    shell: &'a Shell,
    path: &Path,
    dependencies: &str,
    main: &str,
) -> Result<xshell::PushDir<'a>> {
    shell.remove_path(path.join("Cargo.lock"))?;
    let package =
        format!("[package]\nname = 'outside'\nedition = '2024'\n[workspace]\nexclude = ['{COPY}']");
    shell.write_file(
        path.join("Cargo.toml"),
        format!("{package}\n[dependencies]\n{dependencies}\n"),
    )?;
    shell.write_file(path.join("src/main.rs"), format!("fn main() {{ {main} }}"))?;
    Ok(shell.push_dir(path))
}

/// Builds and runs a project with one library as its only dependency.
fn use_alone(shell: &Shell, path: &Path, library: &str, source: &str) -> Result<()> {
    let main = match library {
        "hashkit" => "assert_eq!(hashkit::Digest::new(\"md5\").unwrap().digest_size(), 16)",
        "bloom" => "assert!(bloom::BloomFilter::new(9, 0.01).unwrap().insert(\"a\"))",
        "scalable-bloom" => {
            "assert!(scalable_bloom::ScalableBloomFilter::new(0.01).unwrap().insert(\"a\").unwrap())"
        }
        "seen-core" => "assert_eq!(seen_core::memory::zeroed::<u8>(2), [0, 0])",
        "seen-passages" => {
            "assert_eq!(seen_passages::Items::new(&[\"a\"]).unwrap().unjudged(), [0])"
        }
        "seen-records" => "assert!(seen_records::Encoding::named(\"gbk\").is_some())",
        "seen-text" => "assert_eq!(seen_text::Tokens::new(\"a + b\").len(), 3)",
        "simhash" => "assert!(simhash::SimHasher::default().fingerprint(\"a\").has_features())",
        _ => {
            "assert!(!neardup::Deduplicator::new().deduplicate(&[\"a\", \"a\"]).unwrap()[1].is_kept())"
        }
    };
    eprintln!("{library} = {{ {source} }}");
    let _project = new_project(shell, path, &format!("{library} = {{ {source} }}"), main)?;
    cmd!(shell, "cargo run --quiet").quiet().run()?;
    let from_registry = |package: &Value| {
        package["source"].as_str().is_some_and(|source| !source.starts_with("git+"))
    };
    ensure!(
        !packages(shell, &[])?.iter().any(|package| is_ours(package) && from_registry(package)),
        "a stranger's crate was used"
    );
    Ok(())
}

fn check_installs(shell: &Shell, scratch: &Path) -> Result<()> {
    let (root, project) = (shell.current_dir(), scratch.join("outside"));
    // In a folder that is kept, `cargo install --git` would reuse what it built from an earlier commit.
    shell.set_var("CARGO_TARGET_DIR", scratch.join("target"));
    let install = |source: &[&str]| -> Result<()> {
        cmd!(shell, "cargo install --quiet --force --debug --root {scratch} {source...}").run()?;
        ensure!(
            cmd!(shell, "{scratch}/bin/seen uniq --rate 1e-9").stdin("a\na\n").read()? == "a",
            "the installed seen is broken"
        );
        Ok(())
    };

    let url = format!("file://{}", root.display());
    for library in LIBRARIES {
        use_alone(shell, &project, library, &format!("git = '{url}'"))?;
    }
    install(&["--locked", "--git", &url, "seen-cli"])?;

    cmd!(shell, "git clone --quiet {root} {project}/{COPY}").run()?;
    for library in LIBRARIES {
        use_alone(shell, &project, library, &format!("path = '{COPY}/crates/{library}'"))?;
    }
    let vendored = shell.push_dir(project.join(COPY));
    cmd!(shell, "cargo xtask verify blocked/default/url").ignore_stdout().run()?;
    drop(vendored);

    // An archive names its dependencies by version alone, so the user points Cargo at the others.
    cmd!(
        shell,
        "cargo package --quiet --no-verify --workspace --exclude xtask --exclude seen-tests --exclude seen-py"
    )
    .run()?;
    let unpacked = |name: &str| scratch.join(format!("{name}-{VERSION}")).display().to_string();
    for name in LIBRARIES.iter().chain(&["seen-cli"]) {
        cmd!(shell, "tar -xzf {scratch}/target/package/{name}-{VERSION}.crate -C {scratch}")
            .run()?;
    }
    let patches = LIBRARIES.map(|name| format!("{name} = {{ path = '{}' }}\n", unpacked(name)));
    shell.write_file(
        scratch.join(".cargo/config.toml"),
        format!("[patch.crates-io]\n{}", patches.concat()),
    )?;
    for library in LIBRARIES {
        use_alone(shell, &project, library, &format!("path = '{}'", unpacked(library)))?;
    }
    install(&["--path", &unpacked("seen-cli")])
}

/// Installs the Python package as its README says, and runs the example there.
fn check_python(shell: &Shell, scratch: &Path) -> Result<()> {
    let (root, readme) = (shell.current_dir(), shell.read_file("crates/seen-py/README.md")?);
    let example = readme.split("```python").nth(1).and_then(|rest| rest.split("```").next());
    let example = example.context("the README has no example")?;
    let _outside = shell.push_dir(scratch);
    shell.set_var("CARGO_TARGET_DIR", scratch.join("target"));
    let install_and_run = |name: &str, source: &str| {
        cmd!(shell, "python3 -m venv {name}").run()?;
        cmd!(shell, "{scratch}/{name}/bin/pip install --quiet {source}").run()?;
        cmd!(shell, "{scratch}/{name}/bin/python -").stdin(example).run()
    };
    let url = format!("git+file://{}#subdirectory=crates/seen-py", root.display());
    install_and_run("from-git", &url)?;
    cmd!(shell, "{scratch}/from-git/bin/pip wheel --quiet --no-deps --wheel-dir wheels {root}/crates/seen-py").run()?;
    let wheel =
        shell.read_dir("wheels")?.pop().context("pip built no wheel")?.display().to_string();
    ensure!(wheel.contains("-abi3-"), "{wheel} is for one version of Python");
    Ok(install_and_run("from-wheel", &wheel)?)
}

pub fn run(options: &Options) -> Result<()> {
    let (shell, scratch) = (crate::shell()?, tempfile::tempdir()?);
    check_pins(&shell)?;
    check_dependencies(&shell)?;
    check_registry(&shell, scratch.path())?;
    check_vendoring(&shell, scratch.path())?;
    if options.install {
        check_installs(&shell, scratch.path())?;
    }
    if options.python {
        check_python(&shell, scratch.path())?;
    }
    println!("the packages are sound");
    Ok(())
}
