package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.TestSpec;

/** What a command line means, before any device is opened. */
class CommandLineTest {
    private static SessionSpec read(String line) {
        List<String> words = Launch.inProcess(line).words();
        return SessionOptions.read(
                Arguments.parse(Tool.named(words.getFirst()).orElseThrow(), words.subList(1, words.size())));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw -aF                               | ib_write_bw --all
            ib_write_bw -bq4 -s4096                       | ib_write_bw --bidirectional --qp=4 --size 4096
            ib_write_bw -Fbs 8                            | ib_write_bw -b -s 8
            ib_write_bw host -n 10 --report_gbit          | ib_write_bw --iters=10 --report_gbits host
            ib_write_bw --iter 0x10 -t 010 -s 0X20        | ib_write_bw -n 16 -t 8 -s 32
            ib_write_bw -s 1 --size=2 -s 3 -b -b -F -F    | ib_write_bw -s 3 -b
            ib_write_bw -s 4k                             | ib_write_bw -s 4096
            ib_write_bw -s 4K                             | ib_write_bw -s 4096
            ib_write_bw -s 1M                             | ib_write_bw -s 1048576
            ib_write_bw -s 1gib                           | ib_write_bw -s 1073741824
            ib_send_bw -c ud --force-link=ETHERNET        | ib_send_bw -c UD --force-link Ethernet
            ib_atomic_bw -A cmp_and_swap                  | ib_atomic_bw --atomic_type=CMP_AND_SWAP
            ib_read_bw -o -1                              | ib_read_bw
            ib_read_bw --rate_limit=5M --rate_limit_t=sw  | ib_read_bw --rate_limit 5 --rate_units M --rate_limit_type SW
            ib_read_bw -n 10 -- host                      | ib_read_bw host -n 10
            """)
    void meansTheSame(String habit, String plain) {
        assertThat(read(habit)).isEqualTo(read(plain));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw                    | 65536   | 128 | 1     | 1
            ib_write_bw -s 8192            | 8192    | 128 | 1     | 100
            ib_write_bw -s 64 -n 20        | 64      | 20  | 1     | 20
            ib_write_bw -a                 | 8388608 | 128 | 1     | 100
            ib_write_bw -Q 500             | 65536   | 128 | 1     | 128
            ib_write_bw -l 8               | 65536   | 128 | 1     | 8
            ib_send_bw -e                  | 65536   | 128 | 512   | 100
            ib_send_bw -r 7                | 65536   | 128 | 8     | 1
            ib_send_bw -c UD -n 50000      | 65536   | 128 | 16000 | 100
            ib_send_lat                    | 2       | 1   | 512   | 1
            ib_atomic_lat                  | 8       | 1   | 1     | 1
            """)
    void hasPerftestsDefaults(String line, int size, int txDepth, int rxDepth, int cqModeration) {
        TestSpec test = read(line).test();

        assertThat(List.of(
                        test.workload().sizeBytes(),
                        test.queues().txDepth(),
                        test.queues().rxDepth(),
                        test.queues().cqModeration()))
                .containsExactly(size, txDepth, rxDepth, cqModeration);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw --nonsense                  | --nonsense
            ib_write_bw --re                        | --re
            ib_write_bw -s                          | --size
            ib_write_bw one two                     | one host at most
            ib_write_bw -s 4x                       | --size must be a size
            ib_write_bw -s 2G                       | --size must be between
            ib_write_bw -n 4                        | --iters must be between 5
            ib_write_bw -n 99999999999999999999     | --iters must be a whole number
            ib_write_bw -D 10s                      | --duration must be a whole number
            ib_write_bw -q 16385                    | --qp must be between 1 and 16384
            ib_write_bw -p 70000                    | --port must be between
            ib_write_bw -m 1500                     | --mtu must be 256
            ib_write_bw -a -D 5                     | --all cannot be used with --duration
            ib_write_bw -a --run_infinitely         | --all cannot be used with --run_infinitely
            ib_write_bw -D 4 -f 2                   | more than twice --margin
            ib_write_bw -c UD                       | carries only sends
            ib_write_bw -c DC                       | --connection=DC is not supported
            ib_write_bw -c UC -R                    | --rdma_cm connects only RC and UD
            ib_write_bw -T 8                        | --tos needs --rdma_cm
            ib_write_bw -e                          | --events needs --write_with_imm
            ib_write_bw -l 3                        | multiple of --post_list
            ib_write_bw -H                          | not an option of ib_write_bw
            ib_write_bw --output=latency            | --output must be bandwidth or message_rate
            ib_write_bw --out_json --out_json_file=/no/such/file | its folder does not exist
            ib_write_bw --data_validation -c UC     | --data_validation needs --connection=RC
            ib_write_bw -w fast                     | --limit_bw must be a number
            ib_read_bw -I 64                        | --inline_size is for sends and writes
            ib_atomic_bw -s 16                      | 8 bytes of an atomic
            ib_send_bw -g -q 2                      | --mcg runs one way
            ib_send_bw --connectionless             | --connectionless is for a server with --mcg
            ib_send_lat -b                          | not an option of ib_send_lat
            ib_send_lat -q 2                        | for bandwidth tests
            ib_send_lat -U -n 4000000000            | when every sample is listed
            """)
    void isRefusedInOneLineThatNamesTheCause(String line, String cause) {
        Outcome outcome = Launch.inProcess(line).run().assertFailed(1, cause);

        assertThat(outcome.err()).hasLineCount(1);
        assertThat(outcome.out()).isEmpty();
    }

    @Test
    void numaOptionsChooseThePlacement() {
        assertThat(read("ib_read_bw").test().placement().followAdapter()).isTrue();
        assertThat(read("ib_read_bw --disable_numa").test().placement().followAdapter())
                .isFalse();
        assertThat(read("ib_read_bw --numa_node=1").test().placement().numaNode())
                .hasValue(1);
    }

    @Test
    void helpIsGroupedAndShowsOnlyWhatApplies() {
        assertThat(Launch.inProcess("ib_read_lat --help")
                        .run()
                        .assertSucceeded()
                        .out())
                .contains("Port and path:", "Results:", "--outs", "--report-histogram", "--connection=<RC/XRC>")
                .doesNotContain("--bidirectional", "--inline_size", "--mcg", "--aes_xts", "--report_gbits");
        assertThat(Launch.inProcess("ib_send_bw -h").run().assertSucceeded().out())
                .contains("--bidirectional", "--mcg")
                .doesNotContain("--outs", "--report-histogram");
    }

    @Test
    void versionNamesTheReleaseThatItMatches() {
        assertThat(Launch.inProcess("ib_send_bw -V").run().assertSucceeded().out())
                .isEqualTo("Version: 6.29\n");
    }
}
