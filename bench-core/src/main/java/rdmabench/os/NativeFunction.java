package rdmabench.os;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;

/**
 * A C function of at most six integer or pointer arguments, for calls outside the measured loops.
 *
 * <p>All of them share one downcall handle, which is sound on 64-bit Linux because each such argument travels in a
 * register of its own. A generated wrapper cannot capture {@code errno}, and linking one for each signature would add
 * about 6 ms a signature to every command's start.
 */
public record NativeFunction(String name, long address, Convention convention) {
    public static final int MAX_ARGUMENTS = 6;

    private static final MethodHandle CALL = Linker.nativeLinker()
            .downcallHandle(
                    FunctionDescriptor.of(
                            ValueLayout.JAVA_LONG,
                            ValueLayout.JAVA_LONG,
                            ValueLayout.JAVA_LONG,
                            ValueLayout.JAVA_LONG,
                            ValueLayout.JAVA_LONG,
                            ValueLayout.JAVA_LONG,
                            ValueLayout.JAVA_LONG),
                    Linker.Option.captureCallState("errno"));
    private static final long ERRNO_OFFSET =
            Linker.Option.captureStateLayout().byteOffset(MemoryLayout.PathElement.groupElement("errno"));
    private static final ThreadLocal<MemorySegment> CALL_STATE =
            ThreadLocal.withInitial(() -> Arena.ofAuto().allocate(Linker.Option.captureStateLayout()));

    public static NativeFunction find(SymbolLookup library, String name, Convention convention) {
        MemorySegment address = library.find(name)
                .orElseThrow(() -> new RunException("the installed libraries are too old: they lack " + name));
        return new NativeFunction(name, address.address(), convention);
    }

    /**
     * Returns the function's result. Cast it where the function returns less than 64 bits.
     *
     * @throws NativeCallException if the function fails
     */
    public long call(long... arguments) {
        long[] a = Arrays.copyOf(arguments, MAX_ARGUMENTS);
        MemorySegment state = CALL_STATE.get();
        long result;
        try {
            result = (long)
                    CALL.invokeExact(MemorySegment.ofAddress(address), state, a[0], a[1], a[2], a[3], a[4], a[5]);
        } catch (Throwable e) {
            throw new AssertionError("a downcall cannot throw", e);
        }
        int status = (int) result;
        boolean failed = switch (convention) {
            case NULL_AND_ERRNO -> result == 0;
            case NEGATIVE_AND_ERRNO -> status < 0;
            case MAP_FAILED_AND_ERRNO -> result == -1;
            case ERROR_NUMBER -> status != 0;
            case NEVER_FAILS -> false;
        };
        if (failed) {
            boolean returned = convention == Convention.ERROR_NUMBER && status != -1;
            throw new NativeCallException(
                    name, returned ? Math.abs(status) : state.get(ValueLayout.JAVA_INT, ERRNO_OFFSET));
        }
        return result;
    }
}
