package rdmabench.os;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;

/** The kernel's {@code /sys} and {@code /proc} files, under a root that tests can replace. */
public record Sysfs(Path root) {
    public static final Sysfs HOST = new Sysfs(Path.of("/"));

    /** The file's text, stripped. Empty means unknown: containers hide files, and drivers fail reads. */
    public Optional<String> read(String path) {
        try {
            return Optional.of(Files.readString(root.resolve(path), StandardCharsets.ISO_8859_1)
                    .strip());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Empty also where the file holds something else, such as {@code N/A (no PMA)}. */
    public OptionalLong readLong(String path) {
        try {
            return OptionalLong.of(Long.parseLong(read(path).orElse("")));
        } catch (NumberFormatException e) {
            return OptionalLong.empty();
        }
    }

    /** The value of the first {@code name: value} line with that name, in any letter case. */
    public Optional<String> readField(String path, String name) {
        for (String line : read(path).orElse("").split("\n", -1)) {
            int colon = line.indexOf(':');
            if (colon > 0 && line.substring(0, colon).strip().equalsIgnoreCase(name)) {
                return Optional.of(line.substring(colon + 1).strip());
            }
        }
        return Optional.empty();
    }

    public static String devicePath(String device) {
        return "sys/class/infiniband/" + device;
    }

    public static String portPath(String device, int port) {
        return devicePath(device) + "/ports/" + port;
    }
}
