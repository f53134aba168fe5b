package rdmabench.ethernet;

import java.net.InetAddress;

/**
 * One end's addresses. Those of a layer that the frames lack are zeros.
 *
 * @param port the first flow's; each further flow takes the next
 */
public record Station(MacAddress mac, InetAddress ip, int port) {}
