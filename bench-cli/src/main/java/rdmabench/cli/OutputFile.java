package rdmabench.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import rdmabench.os.Failures;
import rdmabench.os.RunException;

/** A result file, which is written whole or not at all. */
public record OutputFile(Path path) {
    /** Fails now what would otherwise fail only after the run. */
    public static OutputFile checked(Path path) {
        Path folder = path.toAbsolutePath().getParent();
        if (folder == null || Files.isDirectory(path)) {
            throw new RunException("cannot write " + path + ": it is a folder");
        }
        if (!Files.isWritable(Files.exists(path) ? path : folder)) {
            throw new RunException("cannot write " + path + ": "
                    + (Files.exists(folder) ? "permission denied" : "its folder does not exist"));
        }
        return new OutputFile(path);
    }

    public void write(String text) {
        try {
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                // A pipe or a device cannot be replaced.
                Files.writeString(path, text);
            } else {
                replace(Files.exists(path) ? path.toRealPath() : path.toAbsolutePath(), text);
            }
        } catch (IOException e) {
            throw new RunException("cannot write " + path + ": " + Failures.causeOf(e), e);
        }
    }

    private static void replace(Path target, String text) throws IOException {
        Path draft = target.resolveSibling("." + target.getFileName() + "."
                + Long.toHexString(ThreadLocalRandom.current().nextLong()));
        try {
            Files.writeString(draft, text, StandardOpenOption.CREATE_NEW);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }
}
