package rdmabench.ethernet;

import java.net.InetAddress;

/**
 * One end's addresses. The IP address and the port are zero if the frames have no such header.
 *
 * @param port the first flow's; each further flow takes the next
 */
public record Station(MacAddress mac, InetAddress ip, int port) {}
