package rdmabench.os;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.libc.pollfd;

/** Waits on file descriptors that belong to native libraries. */
public final class Descriptors {
    private Descriptors() {}

    /** Lays out what {@code poll} needs to wait for input on each descriptor. */
    public static MemorySegment readableSet(Arena arena, int... descriptors) {
        MemorySegment set = pollfd.allocateArray(descriptors.length, arena);
        for (int i = 0; i < descriptors.length; i++) {
            pollfd.fd(pollfd.asSlice(set, i), descriptors[i]);
            pollfd.events(pollfd.asSlice(set, i), (short) libc_h.POLLIN());
        }
        return set;
    }

    /** Returns whether one of the descriptors has input. It looks once even after the deadline. */
    public static boolean awaitReadable(Deadline deadline, int... descriptors) {
        try (Arena arena = Arena.ofConfined()) {
            return (int) Libc.POLL.call(
                            readableSet(arena, descriptors).address(), descriptors.length, deadline.remainingMillis())
                    > 0;
        } catch (NativeCallException e) {
            if (e.errno() != libc_h.EINTR()) {
                throw e;
            }
            return awaitReadable(deadline, descriptors);
        }
    }
}
