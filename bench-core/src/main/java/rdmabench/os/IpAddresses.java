package rdmabench.os;

import java.net.InetAddress;

/** IP addresses as C prints them. */
public final class IpAddresses {
    private IpAddresses() {}

    /** With no scope, and without the longest run of zero groups, which the JDK spells out. */
    public static String text(InetAddress address) {
        return address.getHostAddress()
                .replaceFirst("%.*", "")
                .replaceFirst("(?:^|:)(0(?::0)+)(?::|$)(?!.*\\b\\1:0\\b)", "::");
    }
}
