package rdmabench.soak;

import java.util.OptionalDouble;

/**
 * One line of a soak.
 *
 * @param endSeconds from the start of the soak
 * @param worstLatencyUs of the reads that ran beside the load; empty while the link was broken
 */
public record Interval(
        double endSeconds,
        double seconds,
        double aToBGbps,
        double bToAGbps,
        double longestStallSeconds,
        OptionalDouble worstLatencyUs) {}
