package rdmabench.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the rig to its own manual. C perftest measures, so a fault of ours cannot hide one of the rig's. */
@Tag("ideal")
class DescribedHostTest {
    /** The rates are low, so that a full queue outlasts the pauses of a busy machine. */
    private static final DescribedHost HOST = DescribedHost.of("""
            [[ports]]
            names = ["mlx5_0", "mlx5_1"]
            network = "lab"
            carries = 8
            """);

    private static final String MEASURE = " -F --report_gbits -s 1048576 -n 300 -t 300 -Q 1 -N";

    /** Runs a pair for each of the first {@code ports} devices at once, and returns the clients' end. */
    private static Outcome run(DescribedHost near, DescribedHost far, String line, int ports) {
        int first = Ports.next();
        int last = ports == 1 ? first : Ports.next();
        String each = "for i in $(seq 0 %d); do %s -d mlx5_$i -p $((%d + i)) ".formatted(ports - 1, line, first);
        try (Running servers =
                far.named("far").on(Launch.shell(each + "& done; wait")).start()) {
            servers.awaitUntil("listened", () -> Ports.hasTcpListener(first) && Ports.hasTcpListener(last));
            return near.on(Launch.shell(each + "127.0.0.1 & done; wait")).run();
        }
    }

    private static double gbps(DescribedHost near, DescribedHost far, String line) {
        return run(near, far, line + MEASURE, 1).onlyRow()[3];
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ib_write_bw      |                                                   |              | 8
            ib_write_bw      | sends = 4                                         |              | 4
            ib_write_bw      |                                                   | receives = 4 | 4
            ib_read_bw       |                                                   | sends = 4    | 4
            ib_read_bw       | read_slowdown = 2                                 |              | 4
            ib_write_bw      | layer = "Ethernet"; bond_members = [4000, 4000]   | same         | 4
            ib_write_bw -q 2 | layer = "Ethernet"; bond_members = [4000, 4000]   | same         | 8
            """)
    void trafficMeetsTheDescribedRate(String line, String nearKeys, String farKeys, double expected) {
        DescribedHost near = nearKeys == null ? HOST : HOST.plus(nearKeys.replace(';', '\n'));
        DescribedHost far = farKeys == null ? HOST : farKeys.equals("same") ? near : HOST.plus(farKeys);
        assertThat(gbps(near, far, line)).isBetween(0.85 * expected, 1.02 * expected);
    }

    @Test
    void portsBelowOneSwitchAreFastAloneAndSlowTogether() {
        DescribedHost near = HOST.with("switches.left.carries = 8").plus("switch = 'left'");
        assertThat(gbps(near, HOST, "ib_write_bw")).isBetween(6.8, 8.2);
        assertThat(run(near, HOST, "ib_write_bw -F --report_gbits -s 1048576 -t 32 -Q 1 -D 3 -f 1", 2)
                        .rows())
                .hasSize(2)
                .allSatisfy(row -> assertThat(row[3]).isBetween(3.0, 5.0));
    }

    /** Four reads of 1 MiB in each round trip of 10 ms, and 1 ms on the wire, are 3.04 Gb/s. */
    @Test
    void outstandingReadsSetTheRateOfALongLink() {
        DescribedHost host = HOST.with("nic.LATENCY_NS = 5000000").plus("max_rd_atomic = 4");
        assertThat(gbps(host, host, "ib_read_bw")).isBetween(2.7, 3.1);
    }

    @Test
    void aPingCrossesALongLinkInItsDelay() {
        DescribedHost host = HOST.with("nic.LATENCY_NS = 5000000");
        assertThat(run(host, host, "ib_write_lat -F -n 20", 1).onlyRow()[2]).isBetween(4900.0, 7000.0);
    }

    @Test
    void anotherNetworkIsOutOfReach() {
        Outcome outcome = run(HOST, HOST.replacing("lab", "storage"), "ib_write_bw" + MEASURE, 1);
        assertThat(outcome.err()).contains("Failed status 12");
    }

    @Test
    void sysfsShowsWhatWasDescribed() {
        DescribedHost host = HOST.with("virtual = true\narm = true\nswitches.left.pcie = 'Gen4 x16'")
                .plus("""
                        switch = "left"
                        driver_version = "24.10"
                        vpd = { VA = "SMDL=SW_MNG" }
                        [[ports]]
                        names = ["vf"]
                        function_of = "mlx5_0"
                        [[ports]]
                        names = ["guest"]
                        driver = "vfio-pci"
                        [[ports]]
                        names = ["unseen"]
                        hidden = "device-node"
                        [[gpus]]
                        switch = "left"
                        """);
        Outcome outcome = host.on(Launch.shell("""
                        cd /sys/class/infiniband; echo *; echo /dev/infiniband/*
                        readlink -f vf/device/physfn /sys/bus/pci/devices/0000:1b:00.0
                        cat mlx5_0/device/driver/module/version; grep -ao 'SMDL=SW_MNG' mlx5_0/device/vpd
                        ls -l /sys/bus/pci/devices/*/driver | grep -c vfio-pci; ! grep hypervisor /proc/cpuinfo
                        """)).run();
        String upstream = "/sys/devices/pci0000:14/0000:14:01.0/0000:15:00.0/";
        assertThat(outcome.assertSucceeded().out().lines())
                .containsExactly(
                        "mlx5_0 mlx5_1 unseen vf",
                        "/dev/infiniband/uverbs0 /dev/infiniband/uverbs1 /dev/infiniband/uverbs2",
                        upstream + "0000:18:01.0/0000:19:00.0",
                        upstream + "0000:28:01.0/0000:1b:00.0",
                        "24.10",
                        "SMDL=SW_MNG",
                        "1");
    }

    /** The buffer is 128 KiB. 128 sends of 256 bytes and one receive are 36, the CQ is 16, and the doorbells 4. */
    @Test
    void lockedMemoryIsCountedAsMlx5CountsIt() {
        String line = "ib_write_bw -F -n 200 -I 0 --use_old_post_send";
        Outcome fits = run(HOST.with("nic.PINNED = 1\nnic.MEMLOCK_KIB = 184"), HOST, line, 1);
        assertThat(fits.rows()).hasSize(1);
        assertThat(fits.err()).contains("pinned at most 184 KiB");
        assertThat(run(HOST.with("nic.MEMLOCK_KIB = 180"), HOST, line, 1).err()).contains("Unable to create QP");
    }

    @Test
    void aMistypedKeyIsRefused() {
        HOST.plus("caries = 1").on(Launch.shell("true")).run().assertFailed(1, "unknown key: caries");
    }

    @Test
    void aClusterOfHealthyHostsPasses() {
        DescribedHost host = HOST.replacing("carries = 8", "carries = 7.9\nrate = '10 Gb/sec (4X SDR)'");
        try (Cluster cluster = Cluster.of(host, host)) {
            cluster.coordinator("fabric -d mlx5_0").run().assertSucceeded();
        }
    }
}
