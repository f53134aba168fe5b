package rdmabench.os;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;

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

    /** The first group of the first match in the file, where {@code ^} is the start of any line. */
    public Optional<String> find(String path, String pattern) {
        return Pattern.compile(pattern, Pattern.MULTILINE)
                .matcher(read(path).orElse(""))
                .results()
                .findFirst()
                .map(match -> match.group(1));
    }

    /** No bytes if it cannot be read. */
    public byte[] readBytes(String path) {
        try {
            return Files.readAllBytes(root.resolve(path));
        } catch (IOException e) {
            return new byte[0];
        }
    }

    public boolean exists(String path) {
        return Files.exists(root.resolve(path));
    }

    /** The names in a folder, sorted; none if it cannot be read. */
    public List<String> list(String folder) {
        String[] names = root.resolve(folder).toFile().list();
        return names == null ? List.of() : Stream.of(names).sorted().toList();
    }

    /** The path with its links followed. */
    public Optional<String> resolve(String path) {
        try {
            return Optional.of(root.toRealPath()
                    .relativize(root.resolve(path).toRealPath())
                    .toString());
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public static String lastName(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String devicePath(String device) {
        return "sys/class/infiniband/" + device;
    }

    public static String portPath(String device, int port) {
        return devicePath(device) + "/ports/" + port;
    }
}
