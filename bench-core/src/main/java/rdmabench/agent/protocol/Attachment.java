package rdmabench.agent.protocol;

import static rdmabench.spec.InvalidSpecException.require;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import rdmabench.endpoint.LinkTerms;
import rdmabench.model.TrafficClass;
import rdmabench.spec.InvalidSpecException;
import rdmabench.spec.PathSpec;
import rdmabench.spec.PortSpec;
import rdmabench.verbs.Mtu;

/**
 * The port, addresses and path settings of one end of a test.
 *
 * @param gidIndex empty on InfiniBand with no routing header
 * @param ipAddress the port's own, for RDMA CM and TCP
 * @param software whether either end is a software device
 */
public record Attachment(
        String device,
        int port,
        OptionalInt gidIndex,
        int partitionIndex,
        TrafficClass traffic,
        int mtuBytes,
        Optional<String> ipAddress,
        boolean throughCm,
        boolean software) {
    /** Both ends lay out their buffers by these, whatever their real page and cache line sizes are. */
    static final int PAGE_BYTES = 4096;

    static final int CACHE_LINE_BYTES = 64;

    /** About half a second, as a software device answers only when the scheduler lets it. */
    private static final int SOFTWARE_ACK_TIMEOUT = 17;
    /** Soft-RoCE treats a retry count of 7 as unlimited. */
    private static final int SOFTWARE_RETRY_COUNT = 6;

    public PathSpec path() {
        return new PathSpec(
                traffic.serviceLevel().orElse(0),
                traffic.trafficClass().orElse(0),
                partitionIndex,
                software ? SOFTWARE_ACK_TIMEOUT : PathSpec.DEFAULT.ackTimeout(),
                software ? SOFTWARE_RETRY_COUNT : PathSpec.DEFAULT.retryCount(),
                List.of(),
                OptionalInt.empty(),
                Optional.empty());
    }

    public PortSpec portSpec() {
        return new PortSpec(Optional.of(device), port, gidIndex, false, Optional.empty(), false);
    }

    public LinkTerms terms() {
        require(Mtu.isValid(mtuBytes), "there is no MTU of " + mtuBytes);
        return new LinkTerms(mtuBytes, PAGE_BYTES, CACHE_LINE_BYTES, gidIndex.isPresent(), Integer.MAX_VALUE, false);
    }

    /** With a port number for the kernel to choose. */
    public InetSocketAddress localAddress() {
        return address(ipAddress.orElse(""), 0);
    }

    /** Accepts only a numeric IP address, so that a peer cannot make this host look a name up. */
    public static InetSocketAddress address(String literal, int servicePort) {
        try {
            return new InetSocketAddress(InetAddress.ofLiteral(literal), servicePort);
        } catch (IllegalArgumentException e) {
            throw new InvalidSpecException("not an IP address and port: " + literal + " " + servicePort);
        }
    }
}
