package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import rdmabench.os.RunException;

/** Checks for rdma-core's libraries before anything that would fail to initialise without them. */
final class Libraries {
    private Libraries() {}

    static void requireInstalled() {
        for (String library : List.of("libibverbs.so.1", "librdmacm.so.1")) {
            try {
                SymbolLookup.libraryLookup(library, Arena.global());
            } catch (IllegalArgumentException e) {
                throw new RunException(
                        library + " cannot be loaded: install rdma-core (on Debian, ibverbs-providers and librdmacm1)",
                        e);
            }
        }
    }
}
