package rdmabench.os;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Turns the JDK's I/O exceptions into text for users. */
public final class Failures {
    private Failures() {}

    /** The cause of a failed file operation. The commonest exceptions carry only the file's name. */
    public static String causeOf(IOException e) {
        if (e instanceof NoSuchFileException) {
            return "no such file or folder";
        }
        return e instanceof AccessDeniedException ? "permission denied" : String.valueOf(e.getMessage());
    }
}
