package rdmabench.cli;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.List;

/** Where an option sends a result: a file, or standard output. */
public record Destination(String name) {
    public static final String STANDARD_OUTPUT = "-";

    public boolean isStandardOutput() {
        return name.equals(STANDARD_OUTPUT);
    }

    /** Whether both names lead to one file, also through links. */
    public boolean isSameAs(Destination other) {
        return (isStandardOutput() || other.isStandardOutput())
                ? equals(other)
                : new OutputFile(Path.of(name)).isSameAs(Path.of(other.name));
    }

    /** Refuses to overwrite a file that the command reads. */
    public void protect(List<Path> inputs) {
        for (Path input : inputs) {
            require(
                    isStandardOutput() || !new OutputFile(Path.of(name)).isSameAs(input),
                    "writing " + name + " would overwrite the run " + input);
        }
    }

    /** Fails before the run if the file cannot be written. */
    public void check() {
        if (!isStandardOutput()) {
            OutputFile.checked(Path.of(name));
        }
    }

    /** Writes UTF-8, whatever the locale. */
    public void write(String text, Console console) {
        if (isStandardOutput()) {
            console.printDocument(text.stripTrailing());
        } else {
            new OutputFile(Path.of(name)).write(text);
        }
    }
}
