package rdmabench.model;

/**
 * The most payload that a link can carry one way, and what sets that limit.
 *
 * @param host the end that sets it, as the user named it
 * @param basis such as {@code 200 Gb/s (4X HDR) at MTU 4096} or {@code PCIe Gen3 x8}
 */
public record Ceiling(double gbps, Limit limit, String host, String basis) {
    /** {@code MTU} is the wire's ceiling at a smaller MTU than the ports could use. */
    public enum Limit {
        WIRE,
        MTU,
        PCIE
    }
}
