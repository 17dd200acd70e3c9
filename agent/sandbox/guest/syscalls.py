"""The system calls that code may make on Linux. There are none for sockets or for new processes."""

import errno
import fcntl
import mmap
import os
import termios

import pyseccomp as seccomp
from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, NE, Arg

ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    fstat stat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    ftruncate fsync fdatasync fadvise64 umask poll ppoll select pselect6
    brk munmap mremap mprotect madvise msync membarrier get_mempolicy
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom uname sysinfo exit exit_group
"""
# Landlock cannot confine these, yet shutil.copy and pytest fail if they fail. They succeed and do nothing.
IGNORED = "chmod fchmod fchmodat"
# With this answer libc and Python fall back to an older call.
ABSENT = "clone3 openat2 renameat2 sendfile copy_file_range"
UNSUPPORTED = "listxattr llistxattr flistxattr"

FCNTL = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_SETFL),
    *(fcntl.F_GETLK, fcntl.F_SETLK),
)
IOCTL = (termios.TCGETS, termios.TIOCGWINSZ, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
CLONE_THREAD = 0x10000
MAP_GROWSDOWN = 0x100


def restrict() -> None:
    rules = seccomp.SyscallFilter(ERRNO(errno.EPERM))

    def add(names: str, *conditions: Arg, action: int = ALLOW) -> None:
        for name in names.split():
            # Negative for a call that this architecture lacks or this libseccomp does not know.
            if (number := seccomp.resolve_syscall(seccomp.Arch.NATIVE, name)) >= 0:
                rules.add_rule(action, number, *conditions)

    add(ALLOWED)
    add(IGNORED, action=ERRNO(0))
    add("utimensat", Arg(2, NE, 0), action=ERRNO(0))  # without times it must fail, or touch() creates nothing
    add(ABSENT, action=ERRNO(errno.ENOSYS))
    add(UNSUPPORTED, action=ERRNO(errno.ENOTSUP))
    add("clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    add("kill tgkill", Arg(0, EQ, os.getpid()))
    add("prlimit64", Arg(0, EQ, 0))
    for command in FCNTL:
        add("fcntl", Arg(1, EQ, command))
    for command in IOCTL:
        add("ioctl", Arg(1, EQ, command))
    # The memory limit counts neither shared anonymous mappings nor those that grow down.
    add("mmap", Arg(3, MASKED_EQ, mmap.MAP_SHARED | MAP_GROWSDOWN, 0))
    add("mmap", Arg(3, MASKED_EQ, mmap.MAP_ANONYMOUS | MAP_GROWSDOWN, 0))
    # Before Linux 6.2, Landlock lets a read-only open truncate a file.
    for name, flags in (("open", 1), ("openat", 2)):
        add(name, Arg(flags, MASKED_EQ, os.O_TRUNC, 0))
        add(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_WRONLY))
        add(name, Arg(flags, MASKED_EQ, os.O_ACCMODE, os.O_RDWR))
    rules.load()
