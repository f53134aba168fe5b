package rdmabench.perftest;

import static rdmabench.spec.InvalidSpecException.requireRange;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Optional;
import rdmabench.os.RunException;

/**
 * How the two ends find each other.
 *
 * @param host the server's name; empty on the server
 * @param localAddress where to listen or connect from; empty for any
 * @param negotiates whether to compare options with a peer that can
 */
public record ControlSpec(
        Method method,
        Optional<String> host,
        int port,
        boolean ipv6,
        Optional<String> localAddress,
        boolean negotiates,
        ComparedOnly comparedOnly) {
    /** What carries the handshake, and what connects the test's queue pairs. */
    public enum Method {
        TCP,
        /** {@code -z}: RDMA CM for the handshake only. */
        CM_HANDSHAKE,
        /** {@code -R}: RDMA CM for everything. */
        CM,
        /** A multicast receiver or a raw Ethernet end, which has no control connection. */
        NONE
    }

    /**
     * Options that rdmabench ignores but must send, because a C server compares them with its own.
     *
     * @param endlessIterations the count that perftest keeps during {@code --run_infinitely}
     */
    public record ComparedOnly(boolean noEnhancedReorder, long endlessIterations) {}

    public ControlSpec {
        requireRange("--port", port, 1, 65_535);
    }

    public boolean isClient() {
        return host.isPresent();
    }

    InetSocketAddress serverAddress() {
        return new InetSocketAddress(resolve(host.orElseThrow()), port);
    }

    InetSocketAddress listenAddress() {
        return new InetSocketAddress(resolve(localAddress.orElse(ipv6 ? "::" : "0.0.0.0")), port);
    }

    Optional<InetAddress> sourceAddress() {
        return localAddress.map(this::resolve);
    }

    /** Prefers the chosen address family. A name with only the other family still works. */
    private InetAddress resolve(String name) {
        try {
            InetAddress[] addresses = InetAddress.getAllByName(name);
            for (InetAddress address : addresses) {
                if ((address instanceof Inet6Address) == ipv6) {
                    return address;
                }
            }
            return addresses[0];
        } catch (UnknownHostException e) {
            throw new RunException("cannot find the address of " + e.getMessage(), e);
        }
    }
}
