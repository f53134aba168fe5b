package rdmabench.cli.perftest;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.OnSiw;
import rdmabench.cli.rig.Pairing;
import rdmabench.cli.rig.Rig;

/** The pairings on iWARP, which needs RDMA CM. siw has no atomics and no immediate data. */
@OnSiw
class PairingOnSiwTest {
    @TestFactory
    Stream<DynamicTest> everyTest() {
        return PairingTest.casesOn(
                Rig.SIW,
                List.of(Pairing.values()),
                Stream.of("send", "write", "read")
                        .flatMap(verb -> Stream.of("_bw", "_lat").map(metric -> "ib_" + verb + metric + " -n 20 -R"))
                        .toArray(String[]::new));
    }

    /** A send that finds no receive ends an iWARP connection, so these send more than the receive queue holds. */
    @TestFactory
    Stream<DynamicTest> sendsWaitForCredits() {
        return PairingTest.casesOn(
                Rig.SIW,
                List.of(Pairing.values()),
                "ib_send_bw -n 200 -s 64 -r 16 -R",
                "ib_send_bw -n 200 -s 64 -r 16 -b -R");
    }

    @Tag("slow")
    @TestFactory
    Stream<DynamicTest> otherModes() {
        return PairingTest.casesOn(
                Rig.SIW,
                Pairing.WITH_C,
                "ib_write_bw -n 20 -q 2 -b -R",
                "ib_read_bw -n 20 -q 3 -R",
                "ib_read_lat -n 20 -e -R",
                "ib_send_lat -n 20 --use-srq -R",
                "ib_send_bw -D 1 -s 4096 -R");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_send_bw", "ib_read_bw"})
    void dataIsValidated(String command) {
        Pairing.BOTH_OURS
                .run(Rig.SIW, command + " -n 50 -s 4096 -R --data_validation")
                .assertSucceeded();
    }
}
