package rdmabench.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.control.ControlChannel;
import rdmabench.control.PeerState;
import rdmabench.endpoint.QpAddress;
import rdmabench.os.Deadline;
import rdmabench.spec.Gid;

/** Over RDMA CM a release breaks the connection, or misreads the GID, unless the key has its own layout. */
class BinaryKeyTest {
    private static final QpAddress ADDRESS = new QpAddress(1, 2, 3, 4, 5, 6, new Gid(7, 8), 9);

    /** Answers each message with itself. */
    private static final class Mirror implements ControlChannel {
        private byte[] latest;

        @Override
        public void send(byte[] message, Deadline deadline) {
            latest = message;
        }

        @Override
        public byte[] receive(int minBytes, int maxBytes, Deadline deadline) {
            assertThat(latest).hasSizeBetween(minBytes, maxBytes);
            return latest;
        }

        @Override
        public PeerState peerState() {
            return PeerState.WAITING;
        }

        @Override
        public void finish(Deadline deadline) {}

        @Override
        public void close() {}
    }

    @ParameterizedTest
    @CsvSource({"6.06, 56, 32", "6.20, 56, 32", "6.28, 56, 32", "6.29, 64, 40"})
    void followsThePeersRelease(double release, int length, int gidOffset) {
        Mirror peer = new Mirror();
        Conversation conversation = new Conversation(peer, true, true, Duration.ofSeconds(1));
        conversation.setKeyForm(true, new Version(release, false));

        assertThat(conversation.exchangeKey(ADDRESS)).isEqualTo(ADDRESS);
        assertThat(peer.latest)
                .isEqualTo(ByteBuffer.allocate(length)
                        .putInt(1)
                        .putInt(2)
                        .putInt(3)
                        .putInt(4)
                        .putInt(5)
                        .putLong(24, 6)
                        .position(gidOffset)
                        .putLong(7)
                        .putLong(8)
                        .putInt(9)
                        .array());
    }
}
