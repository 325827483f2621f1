//! Ctrl-C, and the other signals that ask a command to end.

const INTERRUPTED: i32 = 130;

/// Makes them end what the command has started, and remove what it has half written.
pub fn clean_up_on_them() -> anyhow::Result<()> {
    #[cfg(unix)]
    let is_under_nohup = ignore_hang_up();
    ctrlc::set_handler(|| {
        exl_executor::abandon_runs();
        std::process::exit(INTERRUPTED);
    })?;
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hang_up();
    }
    Ok(())
}

/// Returns whether it was ignored already.
#[cfg(unix)]
fn ignore_hang_up() -> bool {
    // SAFETY: no code runs for a signal that is ignored.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}
