package rdmabench.os;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a file that a user named, which may be a pipe. The text is UTF-8, with or without a byte order mark. */
public final class TextFile {
    /** A NUL this early means that the file is not text. A log may hold a stray one further on. */
    private static final int SNIFFED_BYTES = 100;

    /** Makes a value of a file's text. Its {@link RunException} gives only the cause, without the file's name. */
    public interface Parser<T> {
        T parse(BufferedReader text) throws IOException;
    }

    private TextFile() {}

    /**
     * Returns the whole text.
     *
     * @throws RunException if it cannot be read, is too large or is not such text
     */
    public static String read(Path file, int maxMebibytes) {
        return read(file, maxMebibytes, text -> text.readAllAsString().replace("\uFEFF", ""));
    }

    /** Gives the text to a parser as a stream. */
    public static <T> T read(Path file, int maxMebibytes, Parser<T> parser) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] start = in.readNBytes(SNIFFED_BYTES);
            if (new String(start, StandardCharsets.ISO_8859_1).indexOf('\0') >= 0) {
                throw new RunException("it is binary, compressed or UTF-16; save it as UTF-8 text");
            }
            InputStream whole = new SequenceInputStream(new ByteArrayInputStream(start), in);
            BufferedReader text =
                    new BufferedReader(new InputStreamReader(new Limited(whole, maxMebibytes), StandardCharsets.UTF_8));
            text.mark(1);
            if (text.read() != '\uFEFF') {
                text.reset();
            }
            return parser.parse(text);
        } catch (IOException e) {
            throw unreadable(file, Failures.causeOf(e));
        } catch (RunException e) {
            throw unreadable(file, String.valueOf(e.getMessage()));
        }
    }

    public static RunException unreadable(Path file, String cause) {
        return new RunException("cannot read " + file + ": " + cause);
    }

    /** A pipe has no size to check beforehand. A reader takes whole arrays, so only those are counted. */
    private static final class Limited extends FilterInputStream {
        private final int maxMebibytes;
        private long bytes;

        Limited(InputStream in, int maxMebibytes) {
            super(in);
            this.maxMebibytes = maxMebibytes;
        }

        @Override
        public int read(byte[] buffer, int offset, int length) throws IOException {
            int count = in.read(buffer, offset, length);
            bytes += Math.max(0, count);
            if (bytes > (long) maxMebibytes << 20) {
                throw new IOException("it is larger than " + maxMebibytes + " MiB");
            }
            return count;
        }
    }
}
