package rdmabench.perftest;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import rdmabench.control.ControlChannel;
import rdmabench.endpoint.QpAddress;
import rdmabench.os.Deadline;
import rdmabench.os.RunException;

/**
 * perftest's control traffic: exchanges in which the client sends a message and the server answers with one of the same
 * type. Nothing on the wire says what a message is, so both ends must make exactly the same exchanges.
 */
final class Conversation {
    private final ControlChannel channel;
    private final boolean speaksFirst;
    private final boolean binaryKeys;
    private Duration patience;
    private boolean keysHaveGid;
    private boolean longBinaryKeys;

    /** This end's message in an exchange. */
    @FunctionalInterface
    interface Line {
        /** {@code received} is null on the client, which has heard nothing yet. */
        byte[] given(byte @Nullable [] received);
    }

    Conversation(ControlChannel channel, boolean speaksFirst, boolean binaryKeys, Duration patience) {
        this.channel = channel;
        this.speaksFirst = speaksFirst;
        this.binaryKeys = binaryKeys;
        this.patience = patience;
    }

    boolean speaksFirst() {
        return speaksFirst;
    }

    ControlChannel channel() {
        return channel;
    }

    Deadline deadline() {
        return Deadline.after(patience);
    }

    Deadline deadlinePlus(Duration extra) {
        return Deadline.after(patience.plus(extra));
    }

    void setPatience(Duration wait) {
        patience = wait;
    }

    void setKeyForm(boolean withGid, Version peer) {
        keysHaveGid = withGid;
        longBinaryKeys = peer.hasLongBinaryKey();
    }

    byte[] exchange(int minBytes, int maxBytes, Line line) {
        Deadline deadline = deadline();
        return takeTurns(() -> channel.receive(minBytes, maxBytes, deadline), line);
    }

    byte[] exchange(byte[] message) {
        return exchange(message.length, message.length, _ -> message);
    }

    int exchangeInt(int value) {
        return ByteBuffer.wrap(exchange(
                        ByteBuffer.allocate(Integer.BYTES).putInt(value).array()))
                .getInt();
    }

    private byte[] takeTurns(Supplier<byte[]> listen, Line line) {
        if (speaksFirst) {
            channel.send(line.given(null), deadline());
            return listen.get();
        }
        byte[] received = listen.get();
        channel.send(line.given(received), deadline());
        return received;
    }

    QpAddress exchangeKey(QpAddress own) {
        return exchangeKey(own, deadline());
    }

    /**
     * Also serves as a barrier. A C peer stores the address that it gets, so a barrier must send the first QP's real
     * address.
     */
    QpAddress exchangeKey(QpAddress own, Deadline deadline) {
        if (binaryKeys) {
            byte[] key = BinaryKey.encode(own, longBinaryKeys);
            return BinaryKey.decode(
                    takeTurns(() -> channel.receive(BinaryKey.SHORT_BYTES, BinaryKey.LONG_BYTES, deadline), _ -> key));
        }
        byte[] key = TextKey.encode(own, keysHaveGid);
        return TextKey.decode(takeTurns(() -> receiveTextKey(deadline), _ -> key));
    }

    private byte[] receiveTextKey(Deadline deadline) {
        byte[] start = channel.receive(TextKey.SHORT_BYTES, TextKey.SHORT_BYTES, deadline);
        if (TextKey.hasGid(start) != keysHaveGid) {
            throw new RunException(
                    (keysHaveGid
                                    ? "this end uses a GID and the peer does not"
                                    : "the peer uses a GID and this end does not")
                            + ": give both ends --gid-index, and check that they are on the same kind of link and run the same test");
        }
        if (!keysHaveGid) {
            return start;
        }
        int rest = TextKey.GID_BYTES - start.length;
        return ByteBuffer.allocate(TextKey.GID_BYTES)
                .put(start)
                .put(channel.receive(rest, rest, deadline))
                .array();
    }

    List<QpAddress> exchangeKeys(List<QpAddress> own) {
        List<QpAddress> remote = new ArrayList<>();
        for (QpAddress address : own) {
            remote.add(exchangeKey(address));
        }
        return remote;
    }

    /** Each figure is an exchange of its own, in its sender's unit. {@code first} bounds the wait for the peer to arrive. */
    Report exchangeReport(Report own, RateUnit ownUnit, boolean perPort, Deadline first) {
        long size = exchangeLong(own.sizeBytes(), first);
        long iterations = exchangeLong(own.iterations(), deadline());
        double peak = exchangeDouble(ownUnit.fromBytes(own.peakRate() * own.sizeBytes()));
        double average = exchangeDouble(ownUnit.fromBytes(own.rate() * own.sizeBytes()));
        double rate = exchangeDouble(own.rate() / 1e6) * 1e6;
        double secondPortRate = 0;
        if (perPort) {
            exchangePort(own, own.rate() - own.secondPortRate(), ownUnit);
            secondPortRate = exchangePort(own, own.secondPortRate(), ownUnit);
        }
        // The peer may use the other unit, so its bandwidths serve only to scale its message rate.
        double peakRate = average > 0 ? rate * peak / average : 0;
        return new Report(size, iterations, peakRate, rate, secondPortRate);
    }

    private double exchangePort(Report own, double rate, RateUnit unit) {
        exchangeDouble(unit.fromBytes(rate * own.sizeBytes()));
        return exchangeDouble(rate / 1e6) * 1e6;
    }

    private double exchangeDouble(double value) {
        return Double.longBitsToDouble(exchangeLong(Double.doubleToLongBits(value), deadline()));
    }

    long exchangeLong(long value, Deadline deadline) {
        byte[] message = ByteBuffer.allocate(Long.BYTES).putLong(value).array();
        return ByteBuffer.wrap(takeTurns(() -> channel.receive(Long.BYTES, Long.BYTES, deadline), _ -> message))
                .getLong();
    }
}
