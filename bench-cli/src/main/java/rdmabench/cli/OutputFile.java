package rdmabench.cli;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import rdmabench.os.Failures;
import rdmabench.os.RunException;

/** A result file, which is written whole or not at all. A link is followed, and stays a link. */
public record OutputFile(Path path) {
    /** As many as Linux follows. */
    private static final int MOST_LINKS = 40;

    /** Fails before the run if the file cannot be written. */
    public static OutputFile checked(Path path) {
        OutputFile file = new OutputFile(path);
        try {
            if (Files.isDirectory(path)) {
                throw new IOException("it is a folder");
            }
            boolean allowed = (!Files.exists(path) || Files.isWritable(path))
                    && (file.isStream() || Files.isWritable(file.target().resolveSibling(".")));
            if (!allowed) {
                throw new AccessDeniedException(path.toString());
            }
        } catch (IOException e) {
            throw file.failure(e);
        }
        return file;
    }

    /** Whether writing this file would change the other, which need not exist yet. */
    public boolean isSameAs(Path other) {
        try {
            return (Files.exists(path) && Files.exists(other))
                    ? Files.isSameFile(path, other)
                    : target().equals(new OutputFile(other).target());
        } catch (IOException e) {
            return path.equals(other);
        }
    }

    public void write(String text) {
        try {
            if (isStream()) {
                Files.writeString(path, text, StandardOpenOption.APPEND);
            } else {
                replace(target(), text);
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** A pipe, a device, or a file that the shell has opened, such as /dev/stdout. These cannot be replaced. */
    private boolean isStream() {
        return Files.exists(path)
                && (!Files.isRegularFile(path)
                        || Stream.of("/dev/stdout", "/dev/stderr", "/dev/fd", "/proc")
                                .anyMatch(path::startsWith));
    }

    /** The path without links. Unlike {@link Path#toRealPath}, the file itself need not exist. */
    private Path target() throws IOException {
        Path target = path.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MOST_LINKS) {
                throw new IOException("it is a loop of links");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        Path folder = target.resolveSibling(".");
        if (!Files.isDirectory(folder)) {
            throw new IOException("its folder does not exist");
        }
        return folder.toRealPath().resolve(target.getFileName());
    }

    private RunException failure(IOException e) {
        return new RunException("cannot write " + path + ": " + Failures.causeOf(e), e);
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
