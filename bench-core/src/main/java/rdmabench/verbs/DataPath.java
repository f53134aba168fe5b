package rdmabench.verbs;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import rdmabench.os.Jit;
import rdmabench.os.Libc;

/**
 * The calls of the measured loops. The function is an argument, so that the same compiled code can run against a
 * provider or, to warm up without traffic, against {@link #ECHO}.
 */
@Jit.Inlined
public final class DataPath {
    /** Returns its first argument. As a post, 0 means success. As a poll, N means N completions. */
    static final long ECHO = Libc.ABS.function().address();

    private static final FunctionDescriptor THREE_WORDS = FunctionDescriptor.of(
            ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG);
    private static final MethodHandle BRIEF =
            Linker.nativeLinker().downcallHandle(THREE_WORDS, Linker.Option.critical(false));

    private DataPath() {}

    /**
     * Calls a function that never sleeps, without the thread-state change of an ordinary downcall. Soft-RoCE's post
     * enters the kernel but does not sleep there. At worst it delays a safepoint.
     */
    public static int call(long function, long first, long second, long third) {
        try {
            return (int) BRIEF.invokeExact(MemorySegment.ofAddress(function), first, second, third);
        } catch (Throwable e) {
            throw callFailure(e);
        }
    }

    /** Calls a function that may sleep. */
    public static int callBlocking(long function, long first, long second, long third) {
        try {
            return (int) Blocking.CALL.invokeExact(MemorySegment.ofAddress(function), first, second, third);
        } catch (Throwable e) {
            throw callFailure(e);
        }
    }

    @Jit.Cold
    private static AssertionError callFailure(Throwable e) {
        return new AssertionError("a downcall cannot throw", e);
    }

    /** Linked on first use, because most runs never sleep. */
    private static final class Blocking {
        static final MethodHandle CALL = Linker.nativeLinker().downcallHandle(THREE_WORDS);
    }
}
