package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Pairing;
import rdmabench.cli.rig.Rig;

/** The eight tests on a real RDMA stack, between two of ours and in each role against C perftest. */
@Tag("rxe")
class PairingTest {
    private static final List<Pairing> EVERY_PAIRING = List.of(Pairing.values());

    @TestFactory
    Stream<DynamicTest> everyTestOverTcpAndRdmaCm() {
        return cases(
                EVERY_PAIRING,
                Stream.of(Tool.values())
                        .filter(tool -> !tool.isRaw())
                        .flatMap(tool -> Stream.of(" -n 20", " -n 20 -R").map(tool.commandName()::concat))
                        .toArray(String[]::new));
    }

    @TestFactory
    Stream<DynamicTest> mainModes() {
        return cases(
                Pairing.WITH_C,
                "ib_send_bw -n 6 -a -c UD -m 256",
                "ib_read_bw -n 20 -b",
                "ib_send_bw -D 1 -s 4096",
                "ib_read_bw -n 20 -q 3 -R",
                "ib_write_lat -n 20 -c UC",
                "ib_send_lat -n 20 -c UD -R",
                "ib_send_bw -n 20 -z",
                "ib_read_bw -n 20 --ipv6 --ipv6-addr",
                "ib_atomic_bw -n 20 -A CMP_AND_SWAP");
    }

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> otherModes() {
        return cases(
                EVERY_PAIRING,
                "ib_write_bw -n 5 -a",
                "ib_send_bw -n 6 -a -b -c UD -m 256",
                "ib_send_lat -n 6 -a -c UD -m 256",
                "ib_write_bw -n 20 -b -q 2",
                "ib_send_bw -n 20 -b -R",
                "ib_send_bw -n 20 -b -c UD -R",
                "ib_atomic_bw -n 20 -b",
                "ib_read_bw -D 1 -s 4096",
                "ib_send_bw -D 4 -b -s 4096",
                "ib_write_lat -D 4",
                "ib_send_lat -D 4",
                "ib_read_lat -D 1 -R",
                "ib_send_bw -n 20 -q 3",
                "ib_send_bw -n 20 -q 2 -c UD -R",
                "ib_write_bw -n 20 -c UC",
                "ib_send_bw -n 20 -c UC -s 4096",
                "ib_send_lat -n 20 -c UD",
                "ib_write_lat -n 20 -z",
                "ib_read_lat -n 20 -z",
                "ib_send_lat -n 20 -R --ipv6-addr --ipv6",
                "ib_atomic_lat -n 20 -A CMP_AND_SWAP",
                "ib_read_bw -n 20 --reversed",
                "ib_send_bw -n 20 --reversed",
                "ib_read_lat -n 20 -e",
                "ib_send_bw -n 20 -q 2 --use-srq",
                "ib_send_lat -n 20 --use-srq",
                "ib_send_bw -n 20 -l 4 --recv_post_list 4",
                "ib_read_bw -n 20 -q 2 --mr_per_qp --perform_warm_up",
                "ib_send_bw -n 20 -R -T 96");
    }

    /** C perftest 6.06 can miss a send test's event, and then waits for ever. */
    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> sendsWithEvents() {
        return cases(List.of(Pairing.BOTH_OURS), "ib_send_bw -n 20 -e", "ib_send_lat -n 20 -e");
    }

    private static Stream<DynamicTest> cases(List<Pairing> pairings, String... lines) {
        return casesOn(Rig.RXE, pairings, lines);
    }

    static Stream<DynamicTest> casesOn(Rig rig, List<Pairing> pairings, String... lines) {
        return Stream.of(lines)
                .flatMap(line -> pairings.stream()
                        .map(pairing -> dynamicTest(pairing + " " + line, () -> check(rig, pairing, line))));
    }

    private static void check(Rig rig, Pairing pairing, String line) {
        if (pairing != Pairing.BOTH_OURS
                && line.contains("--ipv6-addr")
                && !Launch.perftest("ib_read_bw -h").run().out().contains("ipv6-addr")) {
            // Before 6.16 perftest has IPv6 GIDs, but no IPv6 control connection.
            line = line.replace("--ipv6-addr", "").replace("-R", "");
        }
        Rig.Pair pair = pairing.run(rig, line).assertSucceeded();
        Outcome ours = pairing.ours(pair);
        boolean responds = (pairing == Pairing.C_CLIENT) != line.contains("--reversed");
        assertThat(ours.err()).matches(line.matches("ib_write_bw.*UC") ? ".*nothing confirms.*\n" : "");
        if (responds && line.matches("ib_(read|atomic)_lat.*")) {
            assertThat(ours.rows()).isEmpty();
        } else if (responds && !line.matches(".*(_lat|send_bw| -b).*")) {
            Outcome initiator = pairing == Pairing.C_CLIENT ? pair.client() : pair.server();
            assertThat(ours.onlyRow())
                    .as("the peer's report")
                    .containsExactly(initiator.rows().getLast(), within(0.011));
        } else {
            assertMeasured(ours, line);
        }
    }

    private static void assertMeasured(Outcome ours, String line) {
        int sizes = !line.contains(" -a") ? 1 : line.contains("-m 256") ? 8 : 23;
        assertThat(ours.rows())
                .as("%s", ours)
                .hasSize(sizes)
                .allSatisfy(row -> assertThat(row[row.length - 1]).isPositive());
        Matcher count = Pattern.compile("-n (\\d+)(?:.* -q (\\d+))?").matcher(line);
        if (count.find()) {
            int qps = count.group(2) == null ? 1 : Integer.parseInt(count.group(2));
            assertThat(ours.rows()).allMatch(row -> row[1] == Integer.parseInt(count.group(1)) * qps);
        }
    }
}
