package rdmabench.soak;

import java.util.List;
import java.util.OptionalDouble;
import rdmabench.model.PortRef;

/**
 * One line of a soak. Its rates are summed over all links.
 *
 * @param endSeconds from the start of the soak
 * @param verifiedGbps the part of both directions whose bytes were compared
 * @param worstLatencyUs of the reads that ran beside the load; empty if none finished
 * @param slowSenders the ports that sent less than their pass mark
 * @param limitedByHost whether a rate was low because our threads could not keep a link full
 */
public record Interval(
        double endSeconds,
        double aToBGbps,
        double bToAGbps,
        double verifiedGbps,
        double longestStallSeconds,
        OptionalDouble worstLatencyUs,
        List<PortRef> slowSenders,
        boolean limitedByHost) {}
