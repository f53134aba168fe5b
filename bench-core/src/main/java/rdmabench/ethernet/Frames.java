package rdmabench.ethernet;

import java.nio.ByteBuffer;
import java.util.Random;

/** Builds the frames of a test, without their check sequence. Lengths and checksums follow the RFCs. */
public final class Frames {
    private static final short VLAN_TYPE = (short) 0x8100;
    private static final int VLAN_ID = 1;
    private static final int IPV4_TYPE = 0x0800;
    private static final int IPV6_TYPE = 0x86dd;
    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final int NO_NEXT_HEADER = 59;
    private static final int TCP_WINDOW = 8192;
    private static final long PAYLOAD_SEED = 0x657468;

    private final EthernetSpec spec;
    private final FrameFormat format;
    private final byte[] blank;

    public Frames(EthernetSpec spec, int sizeBytes) {
        this.spec = spec;
        this.format = spec.format();
        this.blank = new byte[sizeBytes - EthernetSpec.CHECK_SEQUENCE_BYTES];
        new Random(PAYLOAD_SEED).nextBytes(blank);
    }

    /** The frame that a queue pair sends at this place, from 0. */
    public byte[] frame(int place) {
        int flow = place / spec.burstFrames() % spec.flows();
        ByteBuffer frame = ByteBuffer.wrap(blank.clone());
        frame.put(format.remote().mac().bytes()).put(format.local().mac().bytes());
        if (format.vlanPriority().isPresent()) {
            int priority = format.vlanPriority().getAsInt();
            priority = priority == FrameFormat.EVERY_PRIORITY ? (place + 1) % FrameFormat.EVERY_PRIORITY : priority;
            frame.putShort(VLAN_TYPE).putShort((short) (priority << 13 | VLAN_ID));
        }
        int ipType = format.isIpv6() ? IPV6_TYPE : IPV4_TYPE;
        frame.putShort((short) format.etherType().orElse(format.hasIp() ? ipType : blank.length - format.ipOffset()));
        if (format.hasIp() && format.isIpv6()) {
            putIpv6(frame, flow);
        } else if (format.hasIp()) {
            putIpv4(frame);
        }
        if (format.protocol().hasPorts()) {
            putPorts(frame, flow);
        }
        return frame.array();
    }

    private void putIpv4(ByteBuffer frame) {
        int start = frame.position();
        frame.put((byte) 0x45)
                .put((byte) format.trafficClass().orElse(0))
                .putShort((short) (blank.length - start))
                .putInt(0);
        frame.put((byte) format.hopLimit()).put((byte) protocolNumber()).putShort((short) 0);
        frame.put(format.local().ip().getAddress()).put(format.remote().ip().getAddress());
        frame.putShort(start + 10, checksum(sum(frame, start, frame.position())));
    }

    private void putIpv6(ByteBuffer frame, int flow) {
        frame.putInt(6 << 28
                | format.trafficClass().orElse(0) << 20
                | format.flowLabel(flow).orElse(0));
        frame.putShort((short) (blank.length - format.portsOffset()))
                .put((byte) protocolNumber())
                .put((byte) format.hopLimit());
        frame.put(format.local().ip().getAddress()).put(format.remote().ip().getAddress());
    }

    private int protocolNumber() {
        return switch (format.protocol()) {
            case TCP -> TCP;
            case UDP -> UDP;
            default -> format.isIpv6() ? NO_NEXT_HEADER : 0;
        };
    }

    private void putPorts(ByteBuffer frame, int flow) {
        int start = frame.position();
        int length = blank.length - start;
        boolean tcp = format.protocol() == FrameFormat.Protocol.TCP;
        frame.putShort((short) (format.local().port() + flow))
                .putShort((short) (format.remote().port() + flow));
        if (tcp) {
            frame.putLong(0)
                    .putShort((short) (5 << 12))
                    .putShort((short) TCP_WINDOW)
                    .putInt(0);
        } else {
            frame.putShort((short) length).putShort((short) 0);
        }
        // Over IPv4, UDP may go without a checksum, and perftest's does.
        if (tcp || format.isIpv6()) {
            // Both IP headers end with the two addresses, which the checksum covers too.
            int addresses = start - 2 * format.local().ip().getAddress().length;
            short checksum = checksum(sum(frame, addresses, blank.length) + protocolNumber() + length);
            frame.putShort(start + (tcp ? 16 : 6), checksum == 0 && !tcp ? -1 : checksum);
        }
    }

    private static int sum(ByteBuffer frame, int from, int to) {
        int sum = 0;
        for (int at = from; at < to; at++) {
            sum += Byte.toUnsignedInt(frame.get(at)) << ((at - from) % 2 == 0 ? Byte.SIZE : 0);
        }
        return sum;
    }

    /** RFC 1071. */
    private static short checksum(int sum) {
        int folded = (sum & 0xffff) + (sum >>> 16);
        return (short) ~(folded + (folded >>> 16));
    }
}
