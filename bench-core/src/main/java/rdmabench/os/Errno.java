package rdmabench.os;

import java.util.Map;
import rdmabench.bindings.libc.libc_h;

/** Names for error numbers. */
final class Errno {
    private static final Map<Integer, String> NAMES = Map.ofEntries(
            Map.entry(libc_h.EPERM(), "EPERM"),
            Map.entry(libc_h.ENOENT(), "ENOENT"),
            Map.entry(libc_h.EINTR(), "EINTR"),
            Map.entry(libc_h.EAGAIN(), "EAGAIN"),
            Map.entry(libc_h.ENOMEM(), "ENOMEM"),
            Map.entry(libc_h.EACCES(), "EACCES"),
            Map.entry(libc_h.EFAULT(), "EFAULT"),
            Map.entry(libc_h.EBUSY(), "EBUSY"),
            Map.entry(libc_h.ENODEV(), "ENODEV"),
            Map.entry(libc_h.EINVAL(), "EINVAL"),
            Map.entry(libc_h.ENOSYS(), "ENOSYS"),
            Map.entry(libc_h.ENODATA(), "ENODATA"),
            Map.entry(libc_h.EOPNOTSUPP(), "EOPNOTSUPP"),
            Map.entry(libc_h.EPROTONOSUPPORT(), "EPROTONOSUPPORT"),
            Map.entry(libc_h.EADDRINUSE(), "EADDRINUSE"),
            Map.entry(libc_h.EADDRNOTAVAIL(), "EADDRNOTAVAIL"),
            Map.entry(libc_h.ENETUNREACH(), "ENETUNREACH"),
            Map.entry(libc_h.ECONNREFUSED(), "ECONNREFUSED"),
            Map.entry(libc_h.ETIMEDOUT(), "ETIMEDOUT"),
            Map.entry(libc_h.EHOSTUNREACH(), "EHOSTUNREACH"));

    private Errno() {}

    static String describe(int errno) {
        return NAMES.getOrDefault(errno, "error " + errno) + " (" + RawMemory.getString(Libc.STRERROR.call(errno))
                + ")";
    }
}
