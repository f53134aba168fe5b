package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Calls;
import rdmabench.cli.rig.Launch;

/** Options that matter only on real adapters must lead to the same verbs calls, with the same attributes, as in C perftest. */
@Tag("ideal")
class RecordedCallsTest {
    /** Queries change nothing, events depend on timing, and perftest does not release all that it makes. */
    private static final String IGNORED =
            "(destroy_|dealloc_|dereg_|close_|detach_|query_|qp_to_qp_ex|get_device|free_device|get_cq_event|ack_cq_events|req_notify_cq).*";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LINK=roce                      | ib_write_bw -s 64 --tclass=106 -S 3 -u 18 -t 4 -Q 2
            LINK=ib-grh PKEYS=0xffff,0x8001 | ib_read_bw -x 0 --pkey_index=1 -o 4 -m 1024 -q 2
            VENDOR_ID=0x2c9 PART_ID=4129   | ib_write_lat
            VENDOR_ID=0x14e4 PART_ID=5968  | ib_send_lat
            VENDOR_ID=0x2c9 PART_ID=4129   | ib_send_bw -s 64 -I 64
            ODP=all                        | ib_read_lat --odp
            LINK=ib                        | ib_atomic_bw -c XRC
            """)
    void matchPerftests(String nic, String test) throws IOException {
        String line = test + " -F -n 8";
        Calls theirs = Calls.of(Launch.perftest(line).nic(nic), folder);
        Calls ours = Calls.of(Launch.installed(line).nic(nic), folder);

        assertThat(comparable(ours.client(), test))
                .anyMatch(call -> call.contains("state=RTR"))
                .isEqualTo(comparable(theirs.client(), test));
        assertThat(comparable(ours.server(), test)).isEqualTo(comparable(theirs.server(), test));
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LINK=roce                      | ib_read_bw -x 5 --ipv6
            LINK=ib                        | ib_read_bw --force-link=Ethernet
            LINK=ib                        | ib_read_bw --dlid=77 -S 5
            LINK=ib                        | ib_read_bw --rate_limit=10 -b
            LINK=ib                        | ib_read_bw -q 2 --mr_per_qp --disable_pcie_relaxed
            LINK=ib                        | ib_read_bw --reversed
            LINK=ib                        | ib_atomic_lat -A CMP_AND_SWAP
            PORTS=2                        | ib_read_bw -O
            PORTS=2                        | ib_read_lat -i 2
            COMP_VECTORS=4                 | ib_read_lat -e -X 3
            LINK=ib                        | ib_send_bw -s 64 -c UC -l 4 --recv_post_list 2
            LINK=ib                        | ib_send_bw -r 4 --use-srq
            LINK=ib                        | ib_send_bw -c XRC
            LINK=roce                      | ib_send_bw -c UD -g -x 5 -s 512
            VENDOR_ID=0x2c9 PART_ID=4129 LINK=roce | ib_send_lat -c UD --tclass=96 -S 3
            VENDOR_ID=0x8086 PART_ID=5522  | ib_write_lat -I 48
            """)
    void matchPerftestsForRarerOptions(String nic, String test) throws IOException {
        matchPerftests(nic, test);
    }

    /** Leaves out the order of the calls, and the differences that no adapter acts on. */
    private static List<String> comparable(List<String> calls, String test) {
        return calls.stream()
                .filter(call -> !call.matches(IGNORED))
                .map(call -> call.replaceAll(" data=.*| file=\\w+", ""))
                // perftest opens a send test's queue pairs to writes, which nobody makes.
                .map(call -> call.replace("INIT access=LOCAL_WRITE|REMOTE_WRITE", "INIT access=0"))
                // An XRC target has no receive queue.
                .map(call -> call.contains("XRC_RECV") ? call.replaceAll(" max_recv_\\w+=\\d+", "") : call)
                // We leave room for the routing header in both halves of a datagram buffer.
                .map(call -> test.contains("UD")
                        ? call.replaceAll("^(reg_mr.*) length=\\d+|^(post_recv.*) local=\\d+", "$1$2")
                        : call)
                .sorted()
                .toList();
    }
}
