package rdmabench.agent.launch;

import static rdmabench.spec.InvalidSpecException.require;
import static rdmabench.spec.InvalidSpecException.requireRange;

import java.util.Objects;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A host of the fabric.
 *
 * @param name as the user named it, with the port if there is one
 * @param servicePort where its {@code serve} listens
 */
public record Host(String name, String address, OptionalInt servicePort) {
    private static final Pattern WITH_PORT = Pattern.compile("(?:\\[(.+)]|([^:]+)):(\\d{1,9})");
    private static final int LONGEST_NAME = 255;

    /** Reads {@code host}, {@code host:port} or {@code [IPv6 address]:port}. */
    public static Host parse(String name) {
        require(name.length() <= LONGEST_NAME, "a host name has at most " + LONGEST_NAME + " characters");
        Matcher parts = WITH_PORT.matcher(name);
        boolean hasPort = parts.matches();
        String address = hasPort
                ? Objects.requireNonNullElse(parts.group(1), parts.group(2))
                : name.replaceFirst("^\\[(.+)]$", "$1");
        // The resolver would read a bare number, such as a count of slots, as an IPv4 address.
        require(!address.matches("\\d+|[^:]*:[^:]*"), "'" + name + "' is not a host name");
        if (hasPort) {
            requireRange("the port of " + address, Integer.parseInt(parts.group(3)), 1, 65_535);
        }
        return new Host(
                name,
                Launcher.requireHostName(address),
                hasPort ? OptionalInt.of(Integer.parseInt(parts.group(3))) : OptionalInt.empty());
    }
}
