package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.model.Flow;
import rdmabench.model.RunEvent;
import rdmabench.os.Deadline;

/** The ideal NIC under a {@code /sys} of the kernel's layout, so that evidence travels from the far host to the verdict. */
@Tag("ideal")
@Tag("slow")
class CheckSysfsTest {
    private static final String LINK = Served.COPYING + "ACTIVE_SPEED=32 ";
    private static final String CARD = "devices/pci0000:15/0000:15:01.0/0000:16:00.0";
    private static final String SYMBOL_ERRORS = CARD + "/infiniband/ideal0/ports/1/counters/symbol_error";

    @TempDir
    Path folder;

    /** Returns the prefix that runs a command on a host whose card has this many Gen4 lanes, beside these processors. */
    private String host(String name, int lanes, String localCpus) throws IOException {
        Path sys = Files.createDirectory(folder.resolve(name));
        Launch.shell("""
                cd "$0"; card=$1
                mkdir -p class/infiniband $card/infiniband/ideal0/ports/1/counters
                ln -s ../../$card/infiniband/ideal0 class/infiniband/ideal0
                ln -s ../../../0000:16:00.0 $card/infiniband/ideal0/device
                echo 0 >$4
                cd $card
                echo '16.0 GT/s PCIe' | tee max_link_speed >current_link_speed
                echo 16 >max_link_width; echo $2 >current_link_width
                echo 1 >numa_node; echo $3 >local_cpulist
                printf '#!/bin/sh\\nmount --bind %s /sys && exec "$@"\\n' "$0" >"$0.sh"
                """).with(sys, CARD, lanes, localCpus, SYMBOL_ERRORS).run().assertSucceeded();
        return "unshare --mount sh " + sys + ".sh";
    }

    private static Served serve(String host, String settings) {
        return Served.start(
                Launch.installed("serve -d ideal0").nic(LINK + settings).under(host), "127.0.0.1");
    }

    @Test
    void aNarrowSlotSetsTheCeilingAndFailsUnlessItsRateIsAccepted() throws IOException {
        try (Served server = serve(host("far", 4, "8000-8001"), "GBPS=56")) {
            Launch check = server.idealClient("check", LINK + "GBPS=56").under(host("near", 16, "0-4095"));
            Judged run = Judged.run(check);
            assertThat(run.assertFailed("pcie-limits-link").host()).isEqualTo("127.0.0.1");

            assertThat(run.text()).contains("Expected 56.4 Gb/s, the PCIe ceiling of 127.0.0.1", "[wrong-numa-node]");

            Judged accepted = Judged.run(check.with("--expect-gbps", 20, "--min-percent", 40))
                    .assertPassed();
            double bits = 8.0 * accepted.bandwidth("write", Flow.A_TO_B).messages() * (128 << 10);
            assertThat(accepted.link().bitErrorRate().orElseThrow()).isBetween(0.01 / bits, 100 / bits);
            assertThat(accepted.text()).contains("Bit error rate: under").doesNotContain("unknown");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"check", "soak --duration 1 --max-stall 1h"})
    void errorsThatTheFarPortCountsFail(String line) throws IOException {
        try (Served server = serve(host("far", 16, "0-4095"), "GBPS=100");
                Running client =
                        Judged.start(server.idealClient(line, LINK + "GBPS=100").under(host("near", 16, "0-4095")))) {
            for (int errors = 1; !client.hasEnded(); errors++) {
                Files.move(
                        Files.writeString(folder.resolve("next"), errors + "\n"),
                        folder.resolve("far").resolve(SYMBOL_ERRORS),
                        StandardCopyOption.ATOMIC_MOVE);
                Deadline.after(Duration.ofMillis(50)).await();
            }
            Judged run = Judged.of(client.await());
            assertThat(run.assertFailed("link-errors").host()).isEqualTo("127.0.0.1");
            assertThat(run.link().bitErrorRate()).isEmpty();
            assertThat(run.document().events()).extracting(RunEvent::kind).contains(RunEvent.Kind.COUNTER_CHANGE);
        }
    }
}
