package rdmabench.model;

import java.util.Optional;

/**
 * An end of a link.
 *
 * @param host the name of one of the document's hosts
 * @param port such as {@code mlx5_0:1}; empty if the peer did not say
 */
public record PortRef(String host, Optional<String> port) {
    public static PortRef of(LinkEnd end) {
        return new PortRef(end.host(), Optional.of(end.portName()));
    }

    /** Such as {@code gpu01 mlx5_0:1 -> gpu02 mlx5_0:1}. */
    public static String path(LinkEnd from, LinkEnd to) {
        return of(from) + " -> " + of(to);
    }

    @Override
    public String toString() {
        return host + port.map(name -> " " + name).orElse("");
    }
}
