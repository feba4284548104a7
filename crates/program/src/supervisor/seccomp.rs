//! The system calls that would take a confined program past its limits or out of its sandbox.

use std::collections::BTreeMap;

use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

#[cfg(not(target_arch = "arm"))]
const MMAP: libc::c_long = libc::SYS_mmap;
/// There the filters cannot be made, and the sandbox refuses. This only lets the rest build.
#[cfg(target_arch = "arm")]
const MMAP: libc::c_long = libc::SYS_mmap2;
/// libc has no name for it on some processors.
const MEMFD_SECRET: libc::c_long = 447;

/// These fail as if the system lacked them, which libraries cope with.
const ABSENT: &[libc::c_long] = &[
    // Memory that belongs to no process, and so would not be counted.
    libc::SYS_memfd_create,
    MEMFD_SECRET,
    libc::SYS_shmget,
    libc::SYS_msgget,
    libc::SYS_semget,
    libc::SYS_mq_open,
    // New namespaces, in which it could mount more space. No filter can read `clone3`'s flags.
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_clone3,
    // The user's keys and the kernel's log are in no namespace.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_syslog,
    // Large parts of the kernel that no bot needs. The first would get around this filter.
    libc::SYS_io_uring_setup,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_ptrace,
];

/// A system call, and the cases in which it is refused. With none it always is.
type Refusal = (libc::c_long, Vec<SeccompRule>);

/// The case in which all these arguments, by their index, compare so.
fn case(tests: &[(u8, SeccompCmpOp, i32)]) -> Result<SeccompRule, BackendError> {
    let condition = |(index, comparison, value): &(u8, SeccompCmpOp, i32)| {
        SeccompCondition::new(*index, SeccompCmpArgLen::Dword, comparison.clone(), *value as u64)
    };
    SeccompRule::new(tests.iter().map(condition).collect::<Result<_, _>>()?)
}

fn with_flags(index: u8, flags: i32) -> Result<SeccompRule, BackendError> {
    case(&[(index, MaskedEq(flags as u64), flags)])
}

fn filter(refusals: Vec<Refusal>, error: i32) -> Result<BpfProgram, BackendError> {
    let mut rules = BTreeMap::new();
    for (call, cases) in refusals {
        #[allow(clippy::useless_conversion)] // It is narrower on some processors.
        let call = i64::from(call);
        if cfg!(target_arch = "x86_64") {
            // The same call through the x32 interface.
            rules.insert(call | 0x4000_0000, cases.clone());
        }
        rules.insert(call, cases);
    }
    let (refuse, processor) = (SeccompAction::Errno(error as u32), std::env::consts::ARCH);
    SeccompFilter::new(rules, SeccompAction::Allow, refuse, processor.try_into()?)?.try_into()
}

pub(super) fn filters() -> Result<Vec<BpfProgram>, BackendError> {
    let absent = ABSENT.iter().map(|call| (*call, Vec::new())).collect();
    // Other kinds, such as a virtual machine's sockets to its host, ignore the network namespace.
    let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    let on_supervisor = || case(&[(0, Eq, 1)]);
    let forbidden = vec![
        (libc::SYS_clone, vec![with_flags(0, libc::CLONE_NEWUSER)?]),
        (libc::SYS_socket, vec![case(&families.map(|family| (0, Ne, family)))?]),
        // It may have the supervisor's user, and must not cripple or slow it.
        (libc::SYS_prlimit64, vec![case(&[(0, Ne, 0)])?]),
        (libc::SYS_setpriority, vec![case(&[(0, Ne, 0)])?, case(&[(1, Ne, 0)])?]),
        (libc::SYS_sched_setscheduler, vec![on_supervisor()?]),
        (libc::SYS_sched_setattr, vec![on_supervisor()?]),
        (libc::SYS_sched_setaffinity, vec![on_supervisor()?]),
    ];
    // Such memory stays in use when it is unmapped in part, and then no count shows it.
    let shared = vec![(MMAP, vec![with_flags(3, libc::MAP_SHARED | libc::MAP_ANONYMOUS)?])];
    Ok(vec![
        filter(absent, libc::ENOSYS)?,
        filter(forbidden, libc::EPERM)?,
        filter(shared, libc::ENOMEM)?,
    ])
}
