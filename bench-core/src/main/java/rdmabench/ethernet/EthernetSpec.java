package rdmabench.ethernet;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.List;
import java.util.OptionalInt;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.Role;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;

/**
 * What a raw Ethernet test has beyond a send test. Its sizes count the whole frame with its check sequence.
 *
 * @param burstFrames frames on one flow before the next one's turn
 * @param forwards whether this end only sends back what it receives, with the MAC addresses swapped
 * @param typicalFrameBytes a hint for the adapter's packet pacing, or 0
 */
public record EthernetSpec(
        Role role,
        FrameFormat format,
        int flows,
        int burstFrames,
        Reception reception,
        boolean forwards,
        int largestFrameBytes,
        OptionalInt serviceLevel,
        int typicalFrameBytes) {
    /** The adapter adds the frame check sequence, and takes it off. */
    public static final int CHECK_SEQUENCE_BYTES = 4;

    public static final int USUAL_LARGEST_FRAME_BYTES = 1518;
    private static final int SMALLEST_FRAME_BYTES = 64;
    private static final int MAX_FRAME_BYTES = 9600;
    private static final int MAX_PORT = 0xffff;

    /** Each frame of a cycle through the flows is laid out beforehand. */
    private static final int MAX_CYCLE_FRAMES = 1 << 17;

    /** Which frames a receiver takes. */
    public enum Reception {
        /** Those that its flow rules match. */
        STEERED,
        /** Also those that nothing else on the port takes. */
        PROMISCUOUS,
        /** A copy of all of the port's. */
        SNIFFER,
        /** Those for the group that the server's IPv4 address names. */
        MULTICAST;

        public boolean takesOtherTraffic() {
            return this == PROMISCUOUS || this == SNIFFER;
        }
    }

    public EthernetSpec {
        requireRange("--flows", flows, 1, MAX_PORT);
        requireRange("--flows_burst", burstFrames, 1, MAX_PORT);
        requireRange("--flows times --flows_burst", (long) flows * burstFrames, 1, MAX_CYCLE_FRAMES);
        require(flows == 1 || format.protocol().hasPorts(), "--flows needs UDP or TCP ports");
        require(flows > 1 || burstFrames == 1, "--flows_burst needs --flows");
        for (Station station : List.of(format.local(), format.remote())) {
            requireRange(
                    flows == 1 ? "a port" : "the first port of these --flows", station.port(), 0, MAX_PORT + 1 - flows);
        }
        requireRange("--mtu", largestFrameBytes, smallestFrameBytes(format), MAX_FRAME_BYTES);
        requireRange("--typical_pkt_size", typicalFrameBytes, 0, 0xffff);
    }

    private static int smallestFrameBytes(FrameFormat format) {
        return Math.max(SMALLEST_FRAME_BYTES, format.headerBytes() + CHECK_SEQUENCE_BYTES);
    }

    /** The nearest size that a frame can have. */
    public int fit(int sizeBytes) {
        return Math.clamp(sizeBytes, smallestFrameBytes(format), largestFrameBytes);
    }

    /** How many frames pass before they repeat. */
    public int cycleFrames() {
        int cycle = flows * burstFrames;
        boolean everyPriority = format.vlanPriority().orElse(0) == FrameFormat.EVERY_PRIORITY;
        return everyPriority
                ? cycle * FrameFormat.EVERY_PRIORITY / Math.min(Integer.lowestOneBit(cycle), FrameFormat.EVERY_PRIORITY)
                : cycle;
    }

    /** Refuses a test that these frames cannot carry, or whose figure would be false. */
    public void requireFits(TestSpec test) {
        Workload workload = test.workload();
        QueueSpec queues = test.queues();
        require(
                workload.length().messagesPerQp() >= (long) flows * burstFrames,
                "--iters must be at least --flows times --flows_burst");
        require(
                queues.postList() == 1 || queues.postList() % cycleFrames() == 0,
                "--post_list must be a multiple of " + cycleFrames() + ", the number of different frames");
        require(
                queues.qps() == 1 || !workload.receives(role),
                "--qp cannot be used with --bidirectional: a frame would be counted on every queue pair");
        require(
                !workload.bothSend() || reception == Reception.STEERED || reception == Reception.PROMISCUOUS,
                "--raw_mcast and --sniffer are for one-way bandwidth tests");
        if (forwards) {
            require(
                    queues.postList() == 1
                            && queues.receivePostList() == 1
                            && queues.eventVector().isEmpty()
                            && test.pacing().rateLimit().isEmpty(),
                    "--mac_fwd cannot be used with post lists, --events or --rate_limit");
            require(!test.memory().isOnGpu(), "--mac_fwd changes each frame with the CPU, so it cannot use GPU memory");
        }
    }
}
