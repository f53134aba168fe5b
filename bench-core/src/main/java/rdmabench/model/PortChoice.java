package rdmabench.model;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The ports that a user allows: any, those of one device, or one. */
public record PortChoice(Optional<String> device, OptionalInt port) {
    public static final PortChoice ANY = new PortChoice(Optional.empty(), OptionalInt.empty());

    private static final Pattern FORM = Pattern.compile("([^:\\s]+)(?::([1-9][0-9]{0,2}))?");

    public static PortChoice of(String device, int port) {
        return new PortChoice(Optional.of(device), OptionalInt.of(port));
    }

    /** Reads {@code DEV} or {@code DEV:PORT}. */
    public static PortChoice parse(String text) {
        Matcher parts = FORM.matcher(text);
        require(parts.matches(), "'" + text + "' is not DEV or DEV:PORT, such as mlx5_0 or mlx5_0:1");
        String port = parts.group(2);
        return new PortChoice(
                Optional.of(parts.group(1)),
                port == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(port)));
    }

    public boolean allows(LinkEnd end) {
        return allows(end.adapter().name(), end.port().number());
    }

    public boolean allows(String name, int number) {
        return device.orElse(name).equals(name) && port.orElse(number) == number;
    }

    @Override
    public String toString() {
        return device.orElse("any port") + (port.isPresent() ? ":" + port.getAsInt() : "");
    }
}
