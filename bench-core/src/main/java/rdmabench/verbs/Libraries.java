package rdmabench.verbs;

import java.util.List;
import rdmabench.os.SharedLibrary;

/** Checks for rdma-core's libraries first, so that a missing one gives a clear error. */
final class Libraries {
    private Libraries() {}

    static void requireInstalled() {
        for (String library : List.of("libibverbs.so.1", "librdmacm.so.1")) {
            SharedLibrary.require(library, "install rdma-core (on Debian, ibverbs-providers and librdmacm1)");
        }
    }
}
