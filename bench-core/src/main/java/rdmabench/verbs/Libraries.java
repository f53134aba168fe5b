package rdmabench.verbs;

import java.util.List;
import rdmabench.os.SharedLibrary;

/** Checks for rdma-core's libraries before anything that would fail to initialise without them. */
final class Libraries {
    private Libraries() {}

    static void requireInstalled() {
        for (String library : List.of("libibverbs.so.1", "librdmacm.so.1")) {
            SharedLibrary.require(library, "install rdma-core (on Debian, ibverbs-providers and librdmacm1)");
        }
    }
}
