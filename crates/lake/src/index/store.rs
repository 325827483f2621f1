//! The files of the index. Each is written whole and then renamed, so an interrupted run spoils none.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

/// A file that starts otherwise is made again. Another release may read data differently, so its number counts too.
const SIGNATURE: &str = concat!("exl lake 2 ", env!("CARGO_PKG_VERSION"), "\n");

/// What tells that a file has changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    /// Nanoseconds from 1970.
    modified: i128,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Stamp> {
        let metadata = path.metadata()?;
        let modified = match metadata.modified()?.duration_since(SystemTime::UNIX_EPOCH) {
            Ok(after) => after.as_nanos() as i128,
            Err(before) => -(before.duration().as_nanos() as i128),
        };
        Ok(Stamp { size: metadata.len(), modified })
    }
}

/// The signature, the sizes of the head and of the body, then both.
pub fn write(path: &Path, head: &impl Serialize, body: &[u8]) -> Result<(), Error> {
    let write = || {
        let folder = path.parent().expect("the index is in a folder");
        fs::create_dir_all(folder)?;
        let head = postcard::to_stdvec(head).map_err(io::Error::other)?;
        let sizes = [head.len(), body.len()].map(|size| (size as u64).to_le_bytes());
        // Unlike a temporary file of its own, one in a temporary folder gets the usual permissions.
        let scratch = tempfile::tempdir_in(folder)?;
        let unfinished = scratch.path().join("unfinished");
        let mut file = File::create(&unfinished)?;
        [SIGNATURE.as_bytes(), sizes.as_flattened(), &head, body].iter().try_for_each(|part| file.write_all(part))?;
        drop(file);
        fs::rename(unfinished, path)
    };
    write().map_err(|cause| Error::File { path: path.into(), cause })
}

/// The head of a sound file of this format, and the file at the start of its body.
pub fn read<T: DeserializeOwned>(path: &Path) -> Option<(T, Body)> {
    let mut file = File::open(path).ok()?;
    let mut start = [0; SIGNATURE.len() + 16];
    file.read_exact(&mut start).ok()?;
    let sizes = start.strip_prefix(SIGNATURE.as_bytes())?.as_chunks().0;
    let [head_size, body_size] = [sizes[0], sizes[1]].map(u64::from_le_bytes);
    if head_size.checked_add(body_size)?.checked_add(start.len() as u64)? != file.metadata().ok()?.len() {
        return None;
    }
    let mut head = vec![0; head_size as usize];
    file.read_exact(&mut head).ok()?;
    Some((postcard::from_bytes(&head).ok()?, Body(file)))
}

pub struct Body(File);

impl Body {
    /// The next bytes if they are wanted, or else none.
    pub fn next(&mut self, size: usize, is_wanted: bool) -> io::Result<Vec<u8>> {
        if !is_wanted {
            return self.0.seek(SeekFrom::Current(size as i64)).map(|_| vec![]);
        }
        let mut bytes = vec![0; size];
        self.0.read_exact(&mut bytes).map(|()| bytes)
    }
}
