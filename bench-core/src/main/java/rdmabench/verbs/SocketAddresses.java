package rdmabench.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import rdmabench.bindings.rdma.rdma_h;
import rdmabench.bindings.rdma.sockaddr_ib;
import rdmabench.bindings.rdma.sockaddr_in;
import rdmabench.bindings.rdma.sockaddr_in6;
import rdmabench.bindings.rdma.sockaddr_storage;
import rdmabench.spec.Gid;

/** Lays out the C forms of addresses for librdmacm. */
final class SocketAddresses {
    private static final ValueLayout.OfShort NETWORK_SHORT = ValueLayout.JAVA_SHORT.withOrder(ByteOrder.BIG_ENDIAN);

    private SocketAddresses() {}

    static long of(Arena arena, InetSocketAddress address) {
        MemorySegment host = MemorySegment.ofArray(address.getAddress().getAddress());
        MemorySegment storage = sockaddr_storage.allocate(arena);
        if (address.getAddress() instanceof Inet6Address six) {
            sockaddr_in6.sin6_family(storage, (short) rdma_h.AF_INET6());
            storage.set(NETWORK_SHORT, sockaddr_in6.sin6_port$offset(), (short) address.getPort());
            sockaddr_in6.sin6_addr(storage, host);
            sockaddr_in6.sin6_scope_id(storage, six.getScopeId());
        } else {
            sockaddr_in.sin_family(storage, (short) rdma_h.AF_INET());
            storage.set(NETWORK_SHORT, sockaddr_in.sin_port$offset(), (short) address.getPort());
            sockaddr_in.sin_addr(storage, host);
        }
        return storage.address();
    }

    /** A native InfiniBand address, which the kernel does not map as it would an IPv6 group's. */
    static long of(Arena arena, Gid gid) {
        MemorySegment address = sockaddr_storage.allocate(arena);
        sockaddr_ib.sib_family(address, (short) rdma_h.AF_IB());
        sockaddr_ib.sib_addr(address, MemorySegment.ofArray(gid.bytes()));
        return address.address();
    }

    /** IPv4 and IPv6 addresses keep their port at the same offset. */
    static int portOf(MemorySegment address) {
        return Short.toUnsignedInt(address.get(NETWORK_SHORT, sockaddr_in.sin_port$offset()));
    }
}
