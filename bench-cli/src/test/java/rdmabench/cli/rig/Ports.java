package rdmabench.cli.rig;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;

/** Port numbers for test servers. Each rig has a network of its own, so counting is enough to keep them apart. */
public final class Ports {
    private static final AtomicInteger NEXT = new AtomicInteger(20_000);

    private Ports() {}

    public static int next() {
        return NEXT.incrementAndGet();
    }

    /** Looks without connecting, as that would use up a C server. */
    public static boolean hasTcpListener(int port) {
        Pattern listener = Pattern.compile(":%04X 0+:0000 0A ".formatted(port));
        try {
            return listener.matcher(
                            Files.readString(Path.of("/proc/net/tcp")) + Files.readString(Path.of("/proc/net/tcp6")))
                    .find();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
