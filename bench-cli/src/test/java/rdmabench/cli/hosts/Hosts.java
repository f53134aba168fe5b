package rdmabench.cli.hosts;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.cli.check.Judged;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Cluster;
import rdmabench.cli.rig.DescribedHost;

/** Builds small described hosts, and runs {@code check} and {@code fabric} between them. */
final class Hosts {
    /** The tests' agents share two CPUs with each other, so any step may be held up. */
    private static final String PATIENT = " --timeout 60";

    private Hosts() {}

    /** A table of 100 Gb/s InfiniBand cards of one board. More keys may follow it. */
    static String rails(String... names) {
        return ports(names) + """
                board = "RAIL"
                rate = "100 Gb/sec (4X EDR)"
                """;
    }

    static String goodRails(String... names) {
        return rails(names) + reaching("compute", 97);
    }

    /** A table of 50 Gb/s InfiniBand cards on another subnet. */
    static String storage(String... names) {
        return ports(names) + """
                board = "STORAGE"
                rate = "50 Gb/sec (2X EDR)"
                sm_lid = 7
                """;
    }

    static String ports(String... names) {
        return "[[ports]]\nnames = " + Stream.of(names).collect(Collectors.joining("\", \"", "[\"", "\"]\n"));
    }

    static String reaching(String network, double gbps) {
        return "network = \"" + network + "\"\ncarries = " + gbps + "\n";
    }

    static DescribedHost host(String... tables) {
        return DescribedHost.of(String.join("\n", tables));
    }

    static Judged check(DescribedHost near, DescribedHost far, String options) {
        try (Served server = far.named("node2").serve()) {
            return Judged.run(server.client(near.installed("check " + options + PATIENT)));
        }
    }

    static Judged check(DescribedHost both, String options) {
        return check(both, both, options);
    }

    static Judged loopback(DescribedHost host, String options) {
        return Judged.run(host.installed("check --loopback " + options + PATIENT));
    }

    static Judged fabric(String options, DescribedHost... hosts) {
        try (Cluster cluster = Cluster.of(hosts)) {
            return Judged.run(cluster.coordinator("fabric " + options + PATIENT));
        }
    }

    /** Each link as its two ports, such as {@code mlx5_0:1 mlx5_1:1}. */
    static List<String> pairs(Judged run) {
        return run.document().links().stream()
                .map(link ->
                        link.a().port().orElseThrow() + " " + link.b().port().orElseThrow())
                .toList();
    }

    /** The ports of the findings with this code, of any severity. */
    static List<String> portsWith(Judged run, String code) {
        return run.document().findings().stream()
                .filter(finding -> finding.code().equals(code))
                .map(finding -> finding.port().orElse(""))
                .toList();
    }
}
