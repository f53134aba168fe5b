package rdmabench.cli;

import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/** Where an option sends a result: a file, or standard output. */
public record Destination(String name) {
    public static final String STANDARD_OUTPUT = "-";

    public boolean isStandardOutput() {
        return name.equals(STANDARD_OUTPUT);
    }

    public boolean isSameAs(Path other) {
        return !isStandardOutput()
                && Path.of(name)
                        .toAbsolutePath()
                        .normalize()
                        .equals(other.toAbsolutePath().normalize());
    }

    /** Fails now what would otherwise fail only after the run. */
    public void check() {
        if (!isStandardOutput()) {
            OutputFile.checked(Path.of(name));
        }
    }

    /** Writes UTF-8, whatever the locale. */
    public void write(String text, Console console) {
        if (isStandardOutput()) {
            console.out().writeBytes(text.stripTrailing().getBytes(StandardCharsets.UTF_8));
            console.println("");
        } else {
            new OutputFile(Path.of(name)).write(text);
        }
    }
}
