package rdmabench.cli;

import java.io.PrintStream;
import rdmabench.os.RunException;

/** Standard output for results and standard error for the rest. Each call is flushed, so that a pipe sees it at once. */
public record Console(PrintStream out, PrintStream err) {
    public static Console standard() {
        return new Console(System.out, System.err);
    }

    /**
     * Writes a line, or several.
     *
     * @throws RunException if it cannot be written, since a result that nobody got must not pass
     */
    public void println(String text) {
        out.print(text + "\n");
        if (out.checkError()) {
            throw new RunException("cannot write to standard output: the pipe is closed or the disk is full");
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
