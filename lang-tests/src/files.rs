//! Finding files in the repository.

use std::fs;
use std::path::{Path, PathBuf};

pub fn repository_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace")
}

/// Every file with this extension in or below a folder of the repository, sorted.
pub fn files_under(folder: impl AsRef<Path>, extension: &str) -> Vec<PathBuf> {
    let folder = repository_root().join(folder);
    let mut found = Vec::new();
    for entry in fs::read_dir(&folder).unwrap_or_else(|e| panic!("{}: {e}", folder.display())) {
        let path = entry.expect("the folder is readable").path();
        if path.is_dir() {
            found.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|its| its == extension) {
            found.push(path);
        }
    }
    found.sort();
    found
}
