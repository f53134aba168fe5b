package rdmabench.memory;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import rdmabench.os.Failures;
import rdmabench.os.Pages;
import rdmabench.os.RunException;
import rdmabench.spec.MemorySpec;

/** A shared mapping of part of a file, such as a device's PCI resource. */
record FileBuffer(MemorySegment memory, Arena arena) implements Buffer {
    static FileBuffer map(MemorySpec.MappedFile location, long bytes) {
        Path file = location.file();
        if (location.offsetBytes() % Pages.PAGE_BYTES != 0) {
            throw new RunException("--mmap-offset must be a multiple of the page size, " + Pages.PAGE_BYTES);
        }
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            if (Files.isRegularFile(file) && channel.size() < location.offsetBytes() + bytes) {
                throw new RunException("--mmap: " + file + " has " + channel.size() + " bytes, and the test needs "
                        + (location.offsetBytes() + bytes));
            }
            @SuppressWarnings("MustBeClosedChecker") // The buffer closes it.
            Arena arena = Arena.ofConfined();
            return new FileBuffer(
                    channel.map(FileChannel.MapMode.READ_WRITE, location.offsetBytes(), bytes, arena), arena);
        } catch (IOException e) {
            throw new RunException("--mmap cannot map " + file + ": " + Failures.causeOf(e), e);
        }
    }

    @Override
    public void close() {
        arena.close();
    }
}
