package rdmabench.diagnosis;

/**
 * A wire or a PCIe link, in one direction, that several flows can share.
 *
 * @param key equal for all flows that use it in this direction
 * @param gbps the payload that those flows can carry together
 * @param description such as {@code PCIe Gen5 x16 at gpu01 0000:18:00}
 */
public record SharedLimit(Object key, double gbps, String description) {}
