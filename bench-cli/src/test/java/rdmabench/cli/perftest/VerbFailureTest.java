package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;

/** Each failure gives one message, status 1 and no row, and leaves no verbs object behind. */
@Tag("ideal")
class VerbFailureTest {
    /** Findings about the host may follow it, and nothing else: a leak would add a line. */
    private static final String ONE_MESSAGE = "ib_.*\n(FAIL .*\n( {6}.*\n)+)*";

    private static Outcome failing(String test, String nic, String fault) {
        Launch launch = Launch.installed(test + " -n 200").nic(nic + " LEAKS=1");
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(launch, port);
                Running client = Rig.IDEAL.startClient(launch.nic(fault), port)) {
            Outcome failed = client.await();
            if (server.output().contains("Test\n")) {
                assertThat(server.await().assertFailed(1, "the peer").err()).hasLineCount(1);
            }
            assertThat(failed.rows()).isEmpty();
            assertThat(failed.err()).matches(ONE_MESSAGE);
            return failed;
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw      | reg_mr:ENOMEM     | ibv_reg_mr_iova2 failed with ENOMEM | ulimit -l
            ib_write_bw -q 3 | create_qp:ENOMEM:3 | ibv_create_qp failed with ENOMEM   | fewer or smaller queues
            ib_send_bw       | modify_qp:ETIMEDOUT:2 | ibv_modify_qp failed with ETIMEDOUT | no route to the peer
            ib_send_lat      | post_send:EINVAL:9 | ibv_post_send failed with EINVAL   | does not support this request
            ib_read_bw       | poll_cq:EINVAL    | ibv_poll_cq failed                  | overran
            """)
    void aFailedVerb(String test, String fault, String failure, String cause) {
        failing(test, "", "FAIL_VERB=" + fault).assertFailed(1, failure, cause);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_send_bw            | open_device
            ib_send_bw            | query_device
            ib_send_bw            | query_port
            ib_send_bw            | alloc_pd
            ib_send_bw            | create_cq:2
            ib_send_bw            | modify_qp:1
            ib_send_bw            | modify_qp:3
            ib_send_bw -e         | create_comp_channel
            ib_send_bw -e         | req_notify_cq
            ib_send_bw -c UD      | create_ah
            ib_send_bw -c XRC     | open_xrcd
            ib_send_bw -c XRC     | create_srq
            ib_send_bw --no_lock  | alloc_td
            ib_send_bw --no_lock  | alloc_parent_domain
            ib_send_lat           | post_recv:3
            ib_send_lat --use-srq | create_srq
            ib_send_lat -g -x 5   | attach_mcast
            ib_read_bw --use-null-mr      | alloc_null_mr
            ib_read_bw -q 2 --mr_per_qp   | reg_mr:2
            ib_read_bw -q 2 --threads 2   | post_send:50
            """)
    void anyOtherFailedVerb(String test, String fault) {
        String verb = fault.split(":")[0];

        failing(test, "LINK=roce", "FAIL_VERB=" + fault.replace(verb, verb + ":EINVAL"))
                .assertFailed(1, "ibv_" + verb, " failed");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw", "ib_send_bw -e", "ib_write_lat", "ib_atomic_lat"})
    void aFailedCompletion(String test) {
        failing(test, "", "FAIL_AFTER=50").assertFailed(1, "IBV_WC_RETRY_EXC_ERR", "the peer did not answer");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            PORT_STATE=DOWN | -d ideal0  | is DOWN, not ACTIVE: check the cable
            PORT_STATE=INIT | -d ideal0  | no subnet manager
            LINK=ib         | -d nosuch0 | IB device nosuch0 not found; this host has ideal0, ideal1
            LINK=ib         | -i 2       | has no port 2
            LINK=roce       | -x 7       | GID index 7 of port 1 of ideal0 is empty; these are in use: [0, 1, 4, 5, 8, 9]
            """)
    void aPortThatCannotBeUsed(String nic, String options, String cause) {
        Outcome server = Launch.installed("ib_write_bw " + options)
                .with("-p", Ports.next())
                .nic(nic + " LEAKS=1")
                .run();

        assertThat(server.assertFailed(1, cause).err()).matches(ONE_MESSAGE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_send_bw -c UD -s 8192     | a UD message cannot be longer than the MTU
            ib_write_bw -s 1G -q 2000    | more than is free
            ib_write_bw -I 1024          | inline size
            ib_write_bw --odp            | on-demand paging
            ib_write_bw --pkey_index=9   | --pkey_index is 9
            ib_write_bw --numa_node=999  | node 999 does not exist
            ib_write_bw --pin_cores=8000 | none of the CPUs
            ib_write_bw -W no/such       | is not a counter
            ib_write_bw --rate_limit=11 --rate_limit_type=HW | use SW
            """)
    void whatTheMachineCannotDoIsRefused(String test, String cause) {
        Rig.Pair pair = Rig.IDEAL.run(Launch.inProcess(test));

        assertThat(pair.server().err() + pair.client().err()).contains(cause);
        assertThat(List.of(pair.server(), pair.client()))
                .allMatch(end -> end.status() == 1 && end.rows().isEmpty());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ib_send_bw -b -e -c XRC --no_lock",
                "ib_send_lat -g -x 5 --use-srq",
                "ib_read_bw -q 2 --mr_per_qp --use-null-mr"
            })
    void aSuccessLeavesNothingBehind(String test) {
        Rig.Pair pair = Rig.IDEAL
                .run(Launch.installed(test + " -n 8").nic("LINK=roce LEAKS=1"))
                .assertSucceeded();

        assertThat(pair.server().err() + pair.client().err()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            LINK=iwarp       | ib_write_bw --data_validation | does not work on iWARP
            VENDOR_ID=0x1d0f | ib_send_bw -c UD              | runs only sends with -c UD -Q 1
            """)
    void whatAProviderWouldBreakOffIsRefused(String nic, String test, String cause) {
        Rig.IDEAL.run(Launch.installed(test).nic(nic)).client().assertFailed(1, cause);
    }
}
