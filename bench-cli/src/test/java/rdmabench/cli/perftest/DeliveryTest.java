package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Pairing;
import rdmabench.cli.rig.Rig;

/** Looks into an end's buffer, which {@code --mmap} puts in a file, for what the other end sent. */
@Tag("rxe")
class DeliveryTest {
    /** A buffer is a local area and then an exposed one. */
    private static final int AREA_BYTES = 8192;

    private static final int PAGE_BYTES = 4096;

    @TempDir
    Path folder;

    private Path buffer(String name, byte[] contents) throws IOException {
        return Files.write(folder.resolve(name), contents);
    }

    @ParameterizedTest
    @CsvSource({
        "BOTH_OURS, ib_write_bw -R", "BOTH_OURS, ib_write_bw --write_with_imm", "BOTH_OURS, ib_send_bw --send_with_imm",
        "BOTH_OURS, ib_send_lat", "BOTH_OURS, ib_read_bw", "BOTH_OURS, ib_read_lat",
        "C_SERVER, ib_write_bw", "C_SERVER, ib_send_bw", "C_CLIENT, ib_read_bw"
    })
    void ourBytesArrive(Pairing pairing, String test) throws IOException {
        boolean reads = test.startsWith("ib_read");
        Path payload = Files.writeString(folder.resolve("payload"), "0x04030201,0x08070605,0x0c0b0a09,0x100f0e0d");
        Path target = buffer("target", new byte[2 * AREA_BYTES]);
        String line = test + " -n 6 -s " + AREA_BYTES;

        Rig.RXE
                .run(
                        pairing.server(line).with(reads ? "--payload_file_path=" + payload : "--mmap=" + target),
                        pairing.client(line).with(reads ? "--mmap=" + target : "--payload_file_path=" + payload))
                .assertSucceeded();

        byte[] expected = new byte[AREA_BYTES];
        for (int i = 0; i < AREA_BYTES; i++) {
            expected[i] = (byte) (i % 16 + 1);
        }
        int start = reads ? 0 : AREA_BYTES;
        assertThat(Arrays.copyOfRange(Files.readAllBytes(target), start, start + AREA_BYTES))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "BOTH_OURS, ib_atomic_bw -q 2, 400",
        "BOTH_OURS, ib_atomic_lat -R, 200",
        "C_CLIENT, ib_atomic_bw, 200",
        "BOTH_OURS, ib_atomic_bw --perform_warm_up -t 50, 250",
        "BOTH_OURS, ib_atomic_bw -A CMP_AND_SWAP, 0"
    })
    void atomicsAddUp(Pairing pairing, String test, long total) throws IOException {
        Path target = buffer("target", new byte[4 * PAGE_BYTES]);
        String line = test + " -n 200";

        Rig.RXE
                .run(pairing.server(line).with("--mmap=" + target), pairing.client(line))
                .assertSucceeded();

        assertThat(LongStream.of(MemorySegment.ofArray(Files.readAllBytes(target))
                                .toArray(ValueLayout.JAVA_LONG_UNALIGNED))
                        .sum())
                .isEqualTo(total);
    }

    @Test
    void aSwapFetchesThePeersWord() throws IOException {
        byte[] words = new byte[2 * PAGE_BYTES];
        Arrays.fill(words, (byte) 7);
        Path fetched = buffer("fetched", new byte[2 * PAGE_BYTES]);
        Launch swap = Launch.inProcess("ib_atomic_lat -A CMP_AND_SWAP -n 5");

        Rig.RXE
                .run(swap.with("--mmap=" + buffer("target", words)), swap.with("--mmap=" + fetched))
                .assertSucceeded();

        assertThat(Files.readAllBytes(fetched)).startsWith(7, 7, 7, 7, 7, 7, 7, 7, 0);
    }

    @Test
    void aFileIsUsedFromItsOffset() throws IOException {
        Path target = buffer("target", new byte[3 * PAGE_BYTES]);
        Launch test = Launch.inProcess("ib_atomic_lat -n 5");

        Rig.RXE
                .run(test.with("--mmap", target, "--mmap-offset", PAGE_BYTES), test)
                .assertSucceeded();

        assertThat(Arrays.mismatch(Files.readAllBytes(target), new byte[3 * PAGE_BYTES]))
                .isEqualTo(2 * PAGE_BYTES);
    }
}
