package rdmabench.cli.perftest;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Outcome;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.os.Deadline;

/** The raw Ethernet commands on the ideal NIC, held against C perftest and against tshark's decoder. */
@Tag("ideal")
class RawEthernetTest {
    private static final String SERVER_MAC = "02:00:00:00:00:0A";
    private static final String CLIENT_MAC = "02:00:00:00:00:0B";
    private static final String IPV4 = " -J 192.0.2.1 -j 192.0.2.2";
    private static final String IPV6 = " --raw_ipv6 -J 2001:db8::1 -j 2001:db8:0:0:1::2";
    private static final String PORTS = " -K 5000 -k 6000";
    private static final String NIC = "LINK=roce COPY_UP_TO=1e4 VENDOR_ID=0x2c9 PART_ID=4129";

    /** Every header field but the lengths and checksums that perftest gets wrong. */
    private static final String FIELDS =
            "frame.len eth.dst eth.src eth.type eth.len vlan.priority vlan.id vlan.etype vlan.len ip.dsfield ip.len ip.id"
                    + " ip.ttl ip.proto ip.checksum ip.src ip.dst ipv6.nxt ipv6.hlim ipv6.src ipv6.dst udp.srcport udp.dstport tcp.srcport tcp.dstport"
                    + " tcp.seq_raw tcp.hdr_len tcp.flags tcp.window_size_value";

    @TempDir
    Path folder;

    /** Leaves NAME.txt with the verbs that it called, and NAME.pcap with its frames. */
    private Launch end(Launch launch, String name) {
        return launch.nic(NIC)
                .env("IDEAL_NIC_RECORD", folder.resolve(name + ".txt"))
                .env("IDEAL_NIC_CAPTURE", folder.resolve(name + ".pcap"));
    }

    private Launch ours(String line) {
        return end(Launch.installed(line), "ours").nic("LEAKS=1");
    }

    private Launch theirs(String line) {
        return end(Launch.perftest(line + " -F"), "theirs").under("stdbuf -oL");
    }

    private static Launch asServer(Launch launch) {
        return launch.with("-d", "ideal0", "--server", "-B", SERVER_MAC, "-E", CLIENT_MAC);
    }

    private static Launch asClient(Launch launch) {
        return launch.with("-d", "ideal1", "--client", "-B", CLIENT_MAC, "-E", SERVER_MAC);
    }

    private static Rig.Pair run(Launch server, Launch client) {
        try (Running serving = start(server)) {
            Outcome called = client.run();
            return new Rig.Pair(serving.await(), called);
        }
    }

    /** perftest's latency test prints its header before its queue pair can receive. */
    private static Running start(Launch server) {
        Path record = Path.of(server.environment().get("IDEAL_NIC_RECORD"));
        return server.start()
                .awaitUntil(
                        "posted a receive",
                        () -> Files.exists(record)
                                && calls(record, "post_recv").findAny().isPresent());
    }

    private static Stream<String> calls(Path record, String pattern) {
        return org.assertj.core.util.Files.linesOf(record.toFile(), StandardCharsets.UTF_8).stream()
                .filter(line -> line.matches("(" + pattern + ") .*"));
    }

    private List<String> decoded(String name, String fields) {
        Launch tshark = Launch.of(
                Launch.Kind.SYSTEM,
                "tshark -n -T fields -E separator=, -o ip.check_checksum:TRUE -o udp.check_checksum:TRUE"
                        + " -o tcp.check_checksum:TRUE -e " + fields.replace(" ", " -e "));
        return tshark.with("-r", folder.resolve(name + ".pcap"))
                .run()
                .assertSucceeded()
                .out()
                .lines()
                .toList();
    }

    /** What stands between the banner and the table. */
    private static String listing(Outcome outcome) {
        String[] parts = outcome.out().split("(?m)^-{87}\n", -1);
        return parts[parts.length - 3];
    }

    @Test
    void udpFlowsAreTheSameAsPerftests() {
        eachReceivesTheOthersFramesAndTheyAreTheSame(
                "raw_ethernet_bw -s 200 -T 32 -L 9 --flows 3 --flows_burst 2" + IPV4 + PORTS);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(
            strings = {
                "raw_ethernet_bw",
                "raw_ethernet_bw -s 64 --vlan_pcp 8",
                "raw_ethernet_bw -s 9000 -m 9018 --ethertype 0x88b5 -S 3",
                "raw_ethernet_bw --promiscuous" + IPV4,
                "raw_ethernet_bw --tcp -l 4" + IPV4 + PORTS,
                "raw_ethernet_bw --vlan_pcp 5" + IPV4 + PORTS,
                "raw_ethernet_bw -L 3" + IPV6,
                "raw_ethernet_bw -b" + IPV4 + PORTS,
                "raw_ethernet_lat",
                "raw_ethernet_lat --vlan_en",
                "raw_ethernet_lat --flows 2" + IPV4 + PORTS
            })
    void eachReceivesTheOthersFramesAndTheyAreTheSame(String test) {
        String line = test + " -n 24";
        Rig.Pair toUs = run(asServer(ours(line)), asClient(theirs(line))).assertSucceeded();
        List<String> ourRules = calls(folder.resolve("ours.txt"), "create_flow").toList();
        List<String> theirClientRules =
                calls(folder.resolve("theirs.txt"), "create_flow").toList();
        for (String name : List.of("ours.txt", "theirs.txt")) {
            assertThat(folder.resolve(name).toFile().delete()).isTrue();
        }
        Rig.Pair fromUs = run(asServer(theirs(line)), asClient(ours(line))).assertSucceeded();

        assertThat(calls(folder.resolve("theirs.txt"), "create_flow"))
                .isNotEmpty()
                .isEqualTo(ourRules);
        assertThat(calls(folder.resolve("ours.txt"), "create_flow").toList()).isEqualTo(theirClientRules);
        assertThat(decoded("ours", FIELDS).stream()
                        .sorted(Comparator.comparing(frame -> frame.indexOf(CLIENT_MAC.toLowerCase(Locale.ROOT))))
                        .toList())
                .hasSizeGreaterThanOrEqualTo(24)
                .isEqualTo(decoded("theirs", FIELDS).stream()
                        .sorted(Comparator.comparing(frame -> frame.indexOf(CLIENT_MAC.toLowerCase(Locale.ROOT))))
                        .toList());
        assertThat(toUs.server().onlyRow())
                .contains(24)
                .startsWith(fromUs.server().onlyRow()[0]);
        assertThat(toUs.server().err() + fromUs.client().err()).doesNotContain("leaked");
        assertThat(listing(toUs.server())).isEqualTo(listing(fromUs.server()));
        // perftest reads what follows a VLAN tag from the wrong place, and calls IPv6's empty next header TCP.
        if (!test.contains("--vlan_pcp") && !test.contains("--raw_ipv6")) {
            assertThat(listing(fromUs.client())).isEqualTo(listing(toUs.client()));
        }
    }

    /** tshark's status is 1 for a right checksum, and 3 for none. */
    @Tag("slow")
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-s 201 --tcp --vlan_en" + IPV4 + PORTS + " | ip.checksum.status tcp.checksum.status tcp.len | 1,1,139",
                "-s 201 -T 32 --flow_label 77" + IPV6 + PORTS
                        + " | ipv6.plen ipv6.tclass ipv6.flow udp.length udp.checksum.status | 143,0x00000020,0x00004d,143,1",
                "-s 64 --tcp" + IPV6 + PORTS + " | frame.len ipv6.plen tcp.checksum.status | 74,20,1",
                "-s 200" + IPV4 + PORTS + " | ip.checksum.status udp.length udp.checksum.status | 1,162,3"
            })
    void lengthsAndChecksumsAreRightAndPerftestTakesTheFrames(String options, String fields, String expected) {
        String line = "raw_ethernet_bw -n 5 " + options;
        run(asServer(theirs(line.replace("-s 64", "-s 78"))), asClient(ours(line)))
                .assertSucceeded();
        assertThat(decoded("ours", fields)).hasSize(5).containsOnly(expected);
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {IPV6 + PORTS, " --tcp" + IPV6 + PORTS, " --promiscuous", " --sniffer"})
    void perftestsFramesAreEachCountedOnce(String options) {
        String line = "raw_ethernet_bw -n 50 -s 128" + options;
        Launch server = ours(line)
                .nic("TALLY=1")
                .with("-d", "ideal0", "--server", "-B", options.contains("-K") ? SERVER_MAC : "02:00:00:00:00:0C");
        Outcome received = run(server, asClient(theirs(line))).assertSucceeded().server();
        assertThat(received.err()).contains("received=50");
    }

    @Tag("slow")
    @Test
    void aGroupsFramesArePerftestsAndReachItsMembers() {
        String line = "raw_ethernet_bw -n 20 --raw_mcast --local_mac " + CLIENT_MAC
                + " --local_port 7 --remote_port 7 --local_ip ";
        Launch server = end(Launch.installed(line + "239.129.2.3 --remote_ip 192.0.2.2 -d ideal0 -Z"), "server");
        String client = line + "192.0.2.2 --remote_ip 239.129.2.3 -d ideal1 -P";
        Outcome member = run(server, ours(client)).assertSucceeded().server();
        theirs(client).run().assertSucceeded();
        assertThat(member.out()).contains(" MGID: 00:00:00:00:00:00:00:00:00:00:01:00:5e:01:02:03");
        assertThat(decoded("ours", FIELDS)).hasSize(20).isEqualTo(decoded("theirs", FIELDS));
    }

    @Test
    void aForwarderReturnsEachFrameWithItsAddressesSwapped() {
        String line = "raw_ethernet_bw -s 100 -n 200 -t 4 -r 8 --vlan_pcp 8" + IPV4;
        Rig.Pair pair = run(asServer(ours(line + " -v")), asClient(end(Launch.installed(line + " -b"), "client")))
                .assertSucceeded();
        assertThat(pair.server().out()).contains("Send Bidirectional BW forwarding Test");
        assertThat(decoded("ours", "eth.src eth.dst vlan.priority ip.src data.data"))
                .hasSize(200)
                .isEqualTo(decoded("client", "eth.dst eth.src vlan.priority ip.src data.data"));
    }

    @Tag("slow")
    @Test
    void aTimedForwarderServesPerftest() {
        String line = "raw_ethernet_bw -s 64 -D 2 ";
        assertThat(run(asServer(ours(line + "-v")), asClient(theirs(line + "-b")))
                        .assertSucceeded()
                        .server()
                        .onlyRow()[1])
                .isPositive();
    }

    @Tag("slow")
    @Test
    void aServerCountsSeveralQueuePairsFramesOnOne() {
        String line = "raw_ethernet_bw -n 30 -q 3";
        Outcome server = run(asServer(ours(line)), asClient(theirs(line)))
                .assertSucceeded()
                .server();
        assertThat(server.onlyRow()).startsWith(1518, 90);
        assertThat(calls(folder.resolve("ours.txt"), "create_qp|create_flow")).hasSize(2);
    }

    @Tag("slow")
    @Test
    void packetPacingSharesTheRateBetweenTheQueuePairs() {
        asClient(
                        ours(
                                "raw_ethernet_bw -n 5 -q 2 --rate_limit 100 --rate_units M --rate_limit_type PP --typical_pkt_size 900"))
                .run()
                .assertSucceeded();
        assertThat(calls(folder.resolve("ours.txt"), "modify_qp_rate_limit"))
                .hasSize(2)
                .allMatch(call -> call.endsWith("rate_limit=419430 max_burst_sz=0 typical_pkt_sz=900"));
    }

    @Tag("slow")
    @Test
    void framesInGpuMemoryAreTheSame() {
        String line = "raw_ethernet_lat -n 10 --flows 2 --tcp" + IPV4 + PORTS;
        Launch onGpu = ours(line + " --use_cuda=0")
                .under(Launch.ROOT.resolve("lab/stand-in-gpu/run").toString());
        run(asServer(theirs(line)), asClient(onGpu)).assertSucceeded();
        assertThat(decoded("ours", "tcp.dstport tcp.checksum.status"))
                .hasSize(10)
                .containsOnly("5000,1", "5001,1");
    }

    @Test
    void aServerWaitsForItsFirstFrameButNotForLostOnes() {
        try (Running server = start(asServer(ours("raw_ethernet_bw -n 100 --timeout 1")))) {
            Deadline.after(Duration.ofMillis(1500)).await();
            asClient(theirs("raw_ethernet_bw -n 100"))
                    .nic("DROP_EVERY=10")
                    .run()
                    .assertSucceeded();
            assertThat(server.await()
                            .assertFailed(1, "only 90 of 100 messages arrived")
                            .rows())
                    .isEmpty();
        }
    }

    @Test
    void framesOfAnotherSizeAreNotCounted() {
        run(asServer(ours("raw_ethernet_bw -n 5")), asClient(theirs("raw_ethernet_bw -n 5 -s 64")))
                .server()
                .assertFailed(1, "60 bytes instead of 1514", "same --size");
    }

    @ParameterizedTest
    @CsvSource({
        "LINK=ib, port 1 of ideal0 is InfiniBand",
        "FAIL_VERB=create_qp:EPERM, need CAP_NET_RAW",
        "LINK=iwarp, ideal0 has no raw packet queue pairs",
        "FAIL_VERB=create_flow:EOPNOTSUPP, ideal0 has no flow steering"
    })
    void whatIsMissingIsNamed(String setting, String cause) {
        assertThat(asServer(ours("raw_ethernet_bw"))
                        .nic(setting)
                        .run()
                        .assertFailed(1, cause)
                        .err())
                .doesNotContain("leaked");
    }
}
