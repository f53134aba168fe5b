package rdmabench.os;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file that a user named, which may be a pipe. */
public final class TextFile {
    /** A log may hold a stray NUL further on. */
    private static final int TELLING_CHARS = 100;

    private TextFile() {}

    /**
     * Returns its UTF-8 text, without byte order marks.
     *
     * @throws RunException if it cannot be read, is too large or is not such text
     */
    public static String read(Path file, int maxMebibytes) {
        try (InputStream in = Files.newInputStream(file)) {
            String text = new String(in.readNBytes(maxMebibytes << 20), StandardCharsets.UTF_8);
            if (in.read() >= 0) {
                throw unreadable(file, "it is larger than " + maxMebibytes + " MiB");
            }
            if (text.lastIndexOf('\0', TELLING_CHARS) >= 0) {
                throw unreadable(file, "it is binary, compressed or UTF-16; save it as UTF-8 text");
            }
            return text.replace("\uFEFF", "");
        } catch (IOException e) {
            throw unreadable(file, Failures.causeOf(e));
        }
    }

    public static RunException unreadable(Path file, String cause) {
        return new RunException("cannot read " + file + ": " + cause);
    }
}
