//! The process control that the standard library lacks.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::BpfProgram;

const NOBODY: u32 = 65534;

fn checked(result: libc::c_int) -> io::Result<()> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn set_option(option: libc::c_int, value: libc::c_ulong) -> io::Result<()> {
    // SAFETY: the options that are used here take one number, and no pointer.
    checked(unsafe { libc::prctl(option, value, 0usize, 0usize, 0usize) })
}

fn set_inherited(descriptor: RawFd, inherited: bool) -> io::Result<()> {
    let flags = if inherited { 0 } else { libc::FD_CLOEXEC };
    // SAFETY: it takes no pointer.
    checked(unsafe { libc::fcntl(descriptor, libc::F_SETFD, flags) })
}

pub(crate) fn is_root() -> bool {
    // SAFETY: it takes nothing, and cannot fail.
    unsafe { libc::getuid() == 0 }
}

/// Lets this command, and no other, inherit the descriptors.
pub(super) fn pass_on(command: &mut Command, descriptors: Vec<RawFd>) {
    let inherit = move || descriptors.iter().try_for_each(|it| set_inherited(*it, true));
    // SAFETY: between fork and exec it only calls `fcntl`.
    unsafe { command.pre_exec(inherit) };
}

pub(super) fn inherited_socket(descriptor: RawFd) -> io::Result<UnixStream> {
    set_inherited(descriptor, false)?;
    // SAFETY: it is open, as the call above has shown, and was passed to us for this use alone.
    Ok(unsafe { UnixStream::from_raw_fd(descriptor) })
}

/// All but the three standard ones, whoever opened them.
pub(super) fn keep_descriptors_from_children() -> io::Result<()> {
    for entry in fs::read_dir("/proc/self/fd")? {
        if let Some(descriptor @ 3..) = entry?.file_name().to_str().and_then(|it| it.parse().ok()) {
            set_inherited(descriptor, false)?;
        }
    }
    Ok(())
}

pub(super) fn share_standard_pipes() -> io::Result<()> {
    // SAFETY: it takes no pointer.
    (0..3).try_for_each(|descriptor| checked(unsafe { libc::fchmod(descriptor, 0o666) }))
}

/// Leaves the program as the only holder of these two pipes.
pub(super) fn release_input_and_output() -> io::Result<()> {
    let null = File::open("/dev/null")?;
    // SAFETY: it takes no pointer, and both descriptors stay open.
    (0..2).try_for_each(|descriptor| checked(unsafe { libc::dup2(null.as_raw_fd(), descriptor) }))
}

pub(super) fn is_readable(socket: &UnixStream) -> bool {
    let mut polled = libc::pollfd { fd: socket.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`, as the count says.
    unsafe { libc::poll(&mut polled, 1, 0) > 0 }
}

/// Makes us the parent of every descendant whose own parent ends.
pub(super) fn adopt_orphans() -> io::Result<()> {
    set_option(libc::PR_SET_CHILD_SUBREAPER, 1)
}

/// Keeps processes of the same user from our memory and descriptors.
pub(super) fn refuse_inspection() -> io::Result<()> {
    set_option(libc::PR_SET_DUMPABLE, 0)
}

/// Has the system kill the command's process if the calling thread ends first.
pub(super) fn end_with_us(command: &mut Command) {
    // SAFETY: between fork and exec it only calls `prctl`.
    unsafe { command.pre_exec(|| set_option(libc::PR_SET_PDEATHSIG, libc::SIGKILL as _)) };
}

/// Gives the command a session of its own, at most `tasks` processes and threads, and the filters.
pub(super) fn restrict(command: &mut Command, is_root: bool, tasks: u64, filters: Vec<BpfProgram>) {
    if is_root {
        // No limit on processes holds for root.
        command.uid(NOBODY).gid(NOBODY);
    }
    let restrict = move || {
        // SAFETY: neither takes a pointer.
        unsafe {
            checked(libc::setsid())?;
            if is_root {
                // A user's processes are counted for each user namespace, and so apart from other
                // sandboxes. For other users bubblewrap has made one.
                checked(libc::unshare(libc::CLONE_NEWUSER))?;
            }
        }
        rlimit::Resource::NPROC.set(tasks, tasks)?;
        let apply = |filter: &BpfProgram| seccompiler::apply_filter(filter);
        filters.iter().try_for_each(apply).map_err(|_| io::Error::last_os_error())
    };
    // SAFETY: between fork and exec it only makes system calls, and allocates nothing.
    unsafe { command.pre_exec(restrict) };
}

/// Returns whether the signal was sent.
pub(super) fn signal(process: i32, signal: i32) -> bool {
    // SAFETY: it takes no pointer.
    process > 1 && unsafe { libc::kill(process, signal) == 0 }
}

pub(super) fn signal_group(group: i32, signal: i32) {
    if group > 1 {
        // SAFETY: it takes no pointer.
        unsafe { libc::killpg(group, signal) };
    }
}

/// Whether two processes have one address space, as they do between `vfork` and `exec`.
pub(super) fn share_memory(one: i32, other: i32) -> bool {
    const KCMP_VM: libc::c_int = 1;
    // SAFETY: it takes no pointer.
    unsafe { libc::syscall(libc::SYS_kcmp, one, other, KCMP_VM, 0usize, 0usize) == 0 }
}

/// The next child to end and its status, or nothing if there are no children.
pub(super) fn wait_for_child() -> Option<(i32, i32)> {
    let mut status = 0;
    loop {
        // SAFETY: the pointer is to a number of ours.
        match unsafe { libc::waitpid(-1, &mut status, libc::__WALL) } {
            -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            -1 => return None,
            process => return Some((process, status)),
        }
    }
}

/// Reaps the children that have ended, and tells whether any are left.
pub(super) fn has_children() -> bool {
    loop {
        // SAFETY: the status may be null.
        match unsafe { libc::waitpid(-1, std::ptr::null_mut(), libc::WNOHANG | libc::__WALL) } {
            -1 => return false,
            0 => return true,
            _ => {}
        }
    }
}

/// The bytes and the files in the file system at `path`.
#[allow(clippy::unnecessary_cast)] // The fields are narrower on some processors.
pub(super) fn used_space(path: &str) -> io::Result<(u64, u64)> {
    let (path, mut space) = (CString::new(path)?, MaybeUninit::<libc::statvfs>::uninit());
    // SAFETY: the path ends in a zero, and a call that succeeds fills `space`.
    let space = unsafe {
        checked(libc::statvfs(path.as_ptr(), space.as_mut_ptr()))?;
        space.assume_init()
    };
    let bytes = space.f_blocks.saturating_sub(space.f_bfree) as u64 * space.f_frsize as u64;
    Ok((bytes, space.f_files.saturating_sub(space.f_ffree) as u64))
}
