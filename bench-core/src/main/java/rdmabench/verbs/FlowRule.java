package rdmabench.verbs;

import java.net.InetAddress;
import java.util.Optional;
import java.util.OptionalInt;

/** Which frames a raw packet queue pair takes from its port. */
public sealed interface FlowRule {
    /** A rule that looks at no header. */
    enum CatchAll implements FlowRule {
        /** Frames that no other rule matches. */
        UNCLAIMED,
        /** A copy of every frame. */
        SNIFFER
    }

    /** Frames with these headers. An empty field matches any value. */
    record Match(long destinationMac, OptionalInt etherType, Optional<Ip> ip, Optional<Ports> ports)
            implements FlowRule {}

    /** The IP header of a {@link Match}. */
    record Ip(
            boolean version6,
            Optional<InetAddress> source,
            Optional<InetAddress> destination,
            OptionalInt trafficClass,
            OptionalInt flowLabel) {}

    /** The UDP or TCP header of a {@link Match}. */
    record Ports(boolean tcp, int source, int destination) {}
}
