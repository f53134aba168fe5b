package rdmabench.perftest;

import java.nio.ByteBuffer;
import rdmabench.endpoint.QpAddress;
import rdmabench.spec.Gid;

/** A queue pair's address as perftest sends it over RDMA CM. Release 6.29 added eight bytes ahead of the GID. */
public final class BinaryKey {
    public static final int SHORT_BYTES = 56;
    static final int LONG_BYTES = 64;

    private static final int ADDRESS_OFFSET = 24;
    /** The GID, the shared queue's number and the GID's index end both forms. */
    private static final int TAIL_BYTES = Gid.BYTES + 2 * Integer.BYTES;

    private BinaryKey() {}

    public static byte[] encode(QpAddress address, boolean longForm) {
        ByteBuffer key = ByteBuffer.allocate(longForm ? LONG_BYTES : SHORT_BYTES);
        key.putInt(address.lid())
                .putInt(address.reads())
                .putInt(address.qpNumber())
                .putInt(address.psn())
                .putInt(address.remoteKey());
        key.putLong(ADDRESS_OFFSET, address.memoryAddress());
        return key.position(key.capacity() - TAIL_BYTES)
                .put(address.gid().bytes())
                .putInt(address.xrcQueue())
                .array();
    }

    public static QpAddress decode(byte[] message) {
        ByteBuffer key = ByteBuffer.wrap(message);
        int tail = message.length - TAIL_BYTES;
        return new QpAddress(
                key.getInt(),
                key.getInt(),
                key.getInt(),
                key.getInt(),
                key.getInt(),
                key.getLong(ADDRESS_OFFSET),
                new Gid(key.getLong(tail), key.getLong(tail + Long.BYTES)),
                key.getInt(tail + Gid.BYTES));
    }
}
