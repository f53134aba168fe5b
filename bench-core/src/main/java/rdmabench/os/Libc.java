package rdmabench.os;

import java.lang.foreign.Linker;
import java.util.Locale;

/** The C library's functions that we call, each with its number of arguments and its way of failing. */
public enum Libc {
    ABS(1, Convention.NEVER_FAILS),
    CLOSE(1, Convention.NEGATIVE_AND_ERRNO),
    GETPAGESIZE(0, Convention.NEVER_FAILS),
    MEMCMP(3, Convention.NEVER_FAILS),
    MMAP(6, Convention.MAP_FAILED_AND_ERRNO),
    MUNMAP(2, Convention.NEGATIVE_AND_ERRNO),
    POLL(3, Convention.NEGATIVE_AND_ERRNO),
    SCHED_GETAFFINITY(3, Convention.NEGATIVE_AND_ERRNO),
    SCHED_GETCPU(0, Convention.NEGATIVE_AND_ERRNO),
    SCHED_SETAFFINITY(3, Convention.NEGATIVE_AND_ERRNO),
    SETENV(3, Convention.NEGATIVE_AND_ERRNO),
    STRERROR(1, Convention.NEVER_FAILS),
    SYSCONF(1, Convention.NEVER_FAILS);

    private final int arity;
    private final Convention convention;

    Libc(int arity, Convention convention) {
        this.arity = arity;
        this.convention = convention;
    }

    public int arity() {
        return arity;
    }

    public NativeFunction function() {
        return NativeFunction.find(Linker.nativeLinker().defaultLookup(), name().toLowerCase(Locale.ROOT), convention);
    }

    public long call(long... arguments) {
        assert arguments.length == arity;
        return function().call(arguments);
    }
}
