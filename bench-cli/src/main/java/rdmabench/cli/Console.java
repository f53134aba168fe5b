package rdmabench.cli;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import rdmabench.os.RunException;

/** Standard output for results and standard error for the rest. Each call is flushed, so that a pipe sees it at once. */
public record Console(PrintStream out, PrintStream err) {
    private static final int FILE_TYPE_BITS = 0xf000;
    private static final int PIPE = 0x1000;
    private static final int SOCKET = 0xc000;

    public static Console standard() {
        return new Console(System.out, System.err);
    }

    /**
     * Writes a line, or several.
     *
     * @throws RunException if it cannot be written, because a run whose result was lost must not pass
     */
    public void println(String text) {
        out.print(text + "\n");
        if (out.checkError()) {
            throw new RunException("cannot write to standard output: the pipe is closed or the disk is full");
        }
    }

    /**
     * Writes a command's whole output as UTF-8, with a line end. The reader of a pipe may stop early, as {@code head} does.
     *
     * @throws RunException if it cannot be written for another reason
     */
    public void printDocument(String text) {
        out.writeBytes(text.getBytes(StandardCharsets.UTF_8));
        out.print('\n');
        if (out.checkError() && !isPipe()) {
            throw new RunException("cannot write to standard output: the disk is full or the file is closed");
        }
    }

    /** A PrintStream hides why it failed. A pipe, or the socket that ssh gives, fails only if its reader has gone. */
    private static boolean isPipe() {
        try {
            int type = (int) Files.getAttribute(Path.of("/dev/stdout"), "unix:mode") & FILE_TYPE_BITS;
            return type == PIPE || type == SOCKET;
        } catch (IOException e) {
            return false;
        }
    }

    /** Writes one line. It may quote a user or a peer, so control characters are made harmless. */
    public void error(String line) {
        err.print(printable(line) + "\n");
        err.flush();
    }

    public static String printable(String text) {
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            if (Character.isISOControl(characters[i]) || Character.getType(characters[i]) == Character.FORMAT) {
                characters[i] = '?';
            }
        }
        return new String(characters);
    }
}
