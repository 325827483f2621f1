//! A child process with all that it starts, none of which outlives this one.

use std::io;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use super::Undo;
use crate::threads::lock;

pub struct Group {
    /// The child, then any guard. Empty once they have been ended.
    members: Arc<Mutex<Vec<Child>>>,
    _end: Undo,
}

impl Group {
    /// Gives the child's input and output too. `folder` is removed if this process is killed.
    pub fn start(mut command: Command, folder: &Path) -> io::Result<(Group, ChildStdin, ChildStdout)> {
        // A group of its own can be ended whole, and does not get the terminal's Ctrl-C before this process does.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let id = child.id();
        let members = Arc::new(Mutex::new(vec![child]));
        let doomed = members.clone();
        let group = Group { members, _end: Undo::new(move || lock(&doomed).drain(..).for_each(end)) };
        lock(&group.members).extend(guard(id, folder)?);
        Ok((group, input, output))
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        lock(&self.members).first_mut()?.try_wait().ok()?
    }
}

fn end(mut child: Child) {
    #[cfg(unix)]
    {
        _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::KILL,
        );
    }
    _ = child.kill();
    _ = child.wait();
}

/// A shell that waits on a pipe from this process. The pipe closes however this one ends, even if it is killed.
#[cfg(unix)]
fn guard(group: u32, folder: &Path) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;

    let mut command = Command::new("/bin/sh");
    command.args(["-c", r#"read -r line; kill -s KILL -- "-$0"; rm -rf -- "$1""#, &group.to_string()]).arg(folder);
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(Some)
}

#[cfg(not(unix))]
fn guard(_: u32, _: &Path) -> io::Result<Option<Child>> {
    Ok(None)
}
