//! The repository, and copies of its folders.

use std::fs;
use std::path::Path;

pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

pub fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let copy = to.join(entry.file_name());
        if entry.path().is_file() {
            fs::copy(entry.path(), copy).unwrap();
        } else if entry.file_name() != "out" && entry.file_name() != ".exl" {
            copy_folder(&entry.path(), &copy);
        }
    }
}
