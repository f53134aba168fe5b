package rdmabench.verbs;

import java.util.Optional;
import rdmabench.bindings.libc.libc_h;
import rdmabench.bindings.rdma.ibv_context;
import rdmabench.bindings.rdma.verbs_context;
import rdmabench.os.Convention;
import rdmabench.os.NativeCallException;
import rdmabench.os.NativeFunction;
import rdmabench.os.RawMemory;

/**
 * The provider's function pointers. The inline functions of {@code verbs.h} have no symbol: they jump through the
 * table in {@code ibv_context}, or through the {@code verbs_context} that newer providers put in front of it.
 */
record ProviderOps(long context) {
    private static final long ABI_IS_EXTENDED = -1;

    long dataPath(long offsetInOps) {
        return RawMemory.getLong(context + ibv_context.ops$offset() + offsetInOps);
    }

    /** New fields are added at the front of {@code verbs_context}, so an older library lacks the lowest offsets. */
    Optional<NativeFunction> findExtended(String name, long offset, Convention convention) {
        long start = context - verbs_context.context$offset();
        if (RawMemory.getLong(context + ibv_context.abi_compat$offset()) != ABI_IS_EXTENDED
                || RawMemory.getLong(start + verbs_context.sz$offset()) < verbs_context.sizeof() - offset) {
            return Optional.empty();
        }
        long function = RawMemory.getLong(start + offset);
        return function == 0 ? Optional.empty() : Optional.of(new NativeFunction(name, function, convention));
    }

    /** Calls an extended verb that makes an object. {@code feature} names what the user asked for. */
    long create(String name, long offset, String feature, long... arguments) {
        String unsupported = "the device does not support " + feature;
        NativeFunction function = findExtended(name, offset, Convention.NULL_AND_ERRNO)
                .orElseThrow(() -> NativeCallException.of(name, libc_h.EOPNOTSUPP(), unsupported));
        try {
            return function.call(arguments);
        } catch (NativeCallException e) {
            throw e.errno() == libc_h.EOPNOTSUPP() ? e.because(unsupported) : Remedies.forCreation(e);
        }
    }

    /** Calls an extended verb on an object that the same provider made. */
    void call(String name, long offset, long... arguments) {
        findExtended(name, offset, Convention.ERROR_NUMBER).orElseThrow().call(arguments);
    }
}
