//! Between URIs and paths.

use std::path::{Path, PathBuf};

use lsp_types::Url;

/// Nothing for a text that is not on the disk.
pub fn to_path(uri: &Url) -> Option<PathBuf> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok())??;
    // A buffer without a name is `file://` in Neovim.
    path.file_name()?;
    Some(path.to_str().and_then(with_capital_drive).map_or(path, PathBuf::from))
}

/// Editors on Windows spell one drive both ways, even in one session.
fn with_capital_drive(path: &str) -> Option<String> {
    let (drive, rest) = path.split_once(":\\").filter(|(drive, _)| drive.len() == 1)?;
    Some(format!("{}:\\{rest}", drive.to_ascii_uppercase()))
}

/// A path in `folder` that stands for a text that is not on the disk, so that its data is sought there.
pub fn stand_in(uri: &Url, folder: &Path) -> PathBuf {
    folder.join(uri.as_str().replace(|letter: char| !letter.is_alphanumeric(), "_"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drive_letters_have_one_spelling() {
        assert_eq!(with_capital_drive(r"c:\work\a.exl").as_deref(), Some(r"C:\work\a.exl"));
        assert_eq!(with_capital_drive(r"/work/c:\a.exl"), None);
    }

    #[test]
    fn escapes_do_not_make_another_file() {
        let path = |uri: &str| to_path(&Url::parse(uri).unwrap());
        assert_eq!(path("file:///c%3A/caff%C3%A8%20e/a.exl").unwrap(), path("file:///c:/caffè e/a.exl").unwrap());
        assert_eq!((path("untitled:Untitled-1"), path("file://")), (None, None));
    }
}
