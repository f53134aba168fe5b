package rdmabench.perftest;

import java.nio.ByteBuffer;
import java.time.Duration;
import rdmabench.control.PeerState;
import rdmabench.os.Deadline;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/**
 * Tells a waiting rdmabench peer that this end is still running. A run may take any time, so without this the peer
 * could not tell a long run from a frozen process.
 *
 * <p>An end that sends traffic also sends a beat now and then, and a last message when it is done. Only tests without
 * receives need this: an end that receives sees for itself when the traffic stops.
 */
final class Heartbeat {
    private static final long RUNNING = 1;
    private static final long DONE = 2;

    private final Conversation conversation;
    private final boolean sends;
    private final boolean listens;
    private final Duration interval;
    private Deadline nextBeat = Deadline.NEVER;
    private boolean running;
    private boolean peerIsDone;

    /** {@code interval} is what the peer asked for. It is zero if the peer does not support heartbeats. */
    Heartbeat(Conversation conversation, Workload workload, Role role, Duration interval) {
        // The ends of an endless two-way run exchange a report after each interval instead.
        boolean needed = !interval.isZero()
                && !workload.usesReceives()
                && !workload.isPingPong()
                && !(workload.bidirectional() && workload.length() instanceof RunLength.Endless);
        this.conversation = conversation;
        this.sends = needed && workload.sends(role);
        this.listens = needed && workload.sends(role.opposite());
        this.interval = interval;
    }

    /** The interval that an end asks for. A few beats in a row may then be late. */
    static Duration intervalFor(Duration timeout) {
        return Duration.ofMillis(Math.clamp(timeout.toMillis() / 4, 1, Integer.MAX_VALUE));
    }

    /** Until {@link #finish}, the control channel carries nothing else. */
    void start() {
        if (!running) {
            running = true;
            peerIsDone = false;
            nextBeat = Deadline.after(interval);
        }
        service();
    }

    /** Sends a beat if one is due, and takes those that have come. */
    void service() {
        if (sends && nextBeat.hasPassed() && conversation.channel().peerState() != PeerState.GONE) {
            send(RUNNING);
            nextBeat = Deadline.after(interval);
        }
        while (listens && !peerIsDone && conversation.channel().peerState() == PeerState.WAITING) {
            receive();
        }
    }

    /** Says that this end is done, and waits for as long as the peer's beats keep coming. */
    void finish() {
        running = false;
        if (sends) {
            send(DONE);
        }
        while (listens && !peerIsDone) {
            receive();
        }
    }

    private void send(long message) {
        conversation
                .channel()
                .send(ByteBuffer.allocate(Long.BYTES).putLong(message).array(), conversation.deadline());
    }

    private void receive() {
        peerIsDone = ByteBuffer.wrap(conversation.channel().receive(Long.BYTES, Long.BYTES, conversation.deadline()))
                        .getLong()
                == DONE;
    }
}
