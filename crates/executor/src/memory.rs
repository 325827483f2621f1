//! Turns the lack of memory into an error, where the process would otherwise abort or be killed.

use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Data lives in large blocks, and counting the small ones would slow every thread.
const SMALLEST_COUNTED: usize = 1024;

/// Below this, the system is not asked how much there is.
const ALWAYS_THERE: usize = 64 << 20;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);
static BUDGET: AtomicUsize = AtomicUsize::new(ALWAYS_THERE);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// A global allocator that ends the process with an error before it uses more memory than there is.
pub struct Budgeted<A>(pub A);

// SAFETY: every request goes unchanged to the inner allocator, and its answer is returned unchanged.
unsafe impl<A: GlobalAlloc> GlobalAlloc for Budgeted<A> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        claim(layout.size());
        // SAFETY: the caller keeps the contract of `GlobalAlloc`.
        granted(unsafe { self.0.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        claim(layout.size());
        // SAFETY: the caller keeps the contract of `GlobalAlloc`.
        granted(unsafe { self.0.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        release(layout.size());
        claim(size);
        // SAFETY: the caller keeps the contract of `GlobalAlloc`.
        granted(unsafe { self.0.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        release(layout.size());
        // SAFETY: the caller keeps the contract of `GlobalAlloc`.
        unsafe { self.0.dealloc(block, layout) }
    }
}

#[inline]
fn claim(size: usize) {
    if size < SMALLEST_COUNTED {
        return;
    }
    let in_use = IN_USE.fetch_add(size, Relaxed).saturating_add(size);
    if in_use > PEAK.load(Relaxed) {
        PEAK.fetch_max(in_use, Relaxed);
    }
    if in_use > BUDGET.load(Relaxed) {
        pass_budget();
    }
}

pub(crate) fn restart_peak() {
    PEAK.store(IN_USE.load(Relaxed), Relaxed);
}

/// The most bytes in use since `restart_peak`.
pub(crate) fn peak() -> u64 {
    PEAK.load(Relaxed) as u64
}

#[inline]
fn release(size: usize) {
    if size >= SMALLEST_COUNTED {
        IN_USE.fetch_sub(size, Relaxed);
    }
}

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        exit();
    }
    block
}

#[cold]
fn pass_budget() {
    // Asking the system allocates, so there is no limit meanwhile.
    if BUDGET.compare_exchange(ALWAYS_THERE, usize::MAX, Relaxed, Relaxed).is_ok() {
        BUDGET.store(budget(), Relaxed);
    }
    if IN_USE.load(Relaxed) > BUDGET.load(Relaxed) {
        exit();
    }
}

/// Leaves room for small blocks, and for freed ones that the system has not yet been given back.
fn budget() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    match (system.available_memory() + system.free_swap()).min(container) {
        0 => usize::MAX,
        available => usize::try_from(available / 5 * 4).unwrap_or(usize::MAX).max(ALWAYS_THERE + 1),
    }
}

#[cold]
fn exit() {
    thread_local!(static IS_THE_ONE: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    if IS_EXITING.swap(true, Relaxed) {
        // Cleaning up found no memory either, and the next run will do it; or another thread is cleaning up.
        if !IS_THE_ONE.get() {
            std::thread::sleep(std::time::Duration::from_secs(10));
        }
    } else {
        IS_THE_ONE.set(true);
        BUDGET.store(usize::MAX, Relaxed);
        _ = writeln!(
            std::io::stderr(),
            "error: the data does not fit in memory\nhelp: {}",
            exl_kernel::LARGE_DATA_HELP
        );
        crate::abandon_runs();
    }
    std::process::exit(1);
}
