package rdmabench.campaign;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import rdmabench.agent.client.Link;
import rdmabench.diagnosis.Ceilings;
import rdmabench.diagnosis.Expectations;
import rdmabench.diagnosis.Figures;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Latency;
import rdmabench.model.LinkRate;

/** The rules for what was measured on one link. Each takes the link in the direction that the payload went. */
public final class Judge {
    /** Healthy adapters differ in reads, sends and two-way traffic. */
    private static final double WARNING_SHARE = 0.8;

    public static final double ABOVE_THE_WIRE = 1.1;

    private final Expectations expectations;
    private final Optional<Ceiling> ceiling;

    public Judge(Link link, Expectations expectations) {
        this.expectations = expectations;
        this.ceiling = Ceilings.of(link.a().info(), link.b().info());
    }

    /** Empty for a software device, and where a port does not tell its rate. */
    public Optional<Ceiling> ceiling() {
        return ceiling;
    }

    /** Such as {@code PCIe ceiling of gpu01: PCIe Gen3 x8}. */
    public static String nameOf(Ceiling ceiling) {
        String limit = switch (ceiling.limit()) {
            case WIRE -> "wire";
            case MTU -> "MTU";
            case PCIE -> "PCIe";
        };
        return limit + " ceiling of " + ceiling.host() + ": " + ceiling.basis();
    }

    /** Whether any rule applies to the rate. */
    public boolean judgesRate() {
        return ceiling.isPresent() || expectations.gbps().isPresent();
    }

    /** The lowest rate at which large writes pass. */
    public double passMarkGbps() {
        return expectations.passMarkGbps(ceiling);
    }

    /** Whether the user named a rate and all these reached it, which excuses a link that trained low. */
    public boolean meetsNamedRate(List<Double> writesGbps) {
        return expectations.gbps().isPresent()
                && !writesGbps.isEmpty()
                && Collections.min(writesGbps) >= expectations.gbps().getAsDouble();
    }

    public List<Finding> writes(Link way, double gbps) {
        List<Finding> findings = new ArrayList<>();
        String measured = "writes " + way + " reach " + Figures.gbps(gbps);
        String remedy =
                "mend any other finding first, and see that nothing else loads the link or the processors; then test each port against a known good one, and replace the cable or adapter that stays slow";
        if (ceiling.isPresent()) {
            double expected = ceiling.get().gbps();
            String basis = "expected is " + Figures.gbps(expected) + ", the " + nameOf(ceiling.get());
            if (gbps < expected * expectations.minPercent() / 100) {
                findings.add(Fault.SLOW_WRITES.on(
                        way.a().info(),
                        measured + ", " + Figures.percent(gbps, expected) + " of expected",
                        basis + "; the pass mark is " + Figures.gbps(expected * expectations.minPercent() / 100),
                        remedy));
            } else if (!way.isOnePort()
                    && gbps
                            > ABOVE_THE_WIRE
                                    * way.a()
                                            .info()
                                            .port()
                                            .rate()
                                            .map(LinkRate::dataGbps)
                                            .orElse(gbps)) {
                findings.add(Fault.ABOVE_THE_WIRE.on(
                        way.a().info(),
                        measured + ", more than this cable can carry",
                        basis,
                        "unless the port is a bond, the traffic took another way; test against another host"));
            }
        }
        if (gbps < expectations.gbps().orElse(0) && findings.stream().noneMatch(Finding::fails)) {
            findings.add(Fault.BELOW_EXPECTED.on(
                    way.a().info(),
                    measured + ", less than --expect-gbps",
                    "--expect-gbps is " + Figures.of(expectations.gbps().getAsDouble()) + ", and counts payload only",
                    ceiling.filter(limit -> limit.gbps() < expectations.gbps().getAsDouble())
                            .map(
                                    limit -> "this link can carry at most " + Figures.gbps(limit.gbps())
                                            + " of payload: lower --expect-gbps, or find out why it trained lower than you expect")
                            .orElse(remedy)));
        }
        return findings;
    }

    /** The rate under which other traffic warns. It follows the writes, so that a slow link is reported once. */
    public double warningMarkGbps(double writesGbps, int directions) {
        return ceiling.map(limit -> WARNING_SHARE * Math.min(writesGbps, directions * limit.gbps()))
                .orElse(0.0);
    }

    /** {@code traffic} is such as {@code reads}. */
    public List<Finding> otherTraffic(Link way, String traffic, double gbps, double markGbps) {
        return gbps >= markGbps
                ? List.of()
                : List.of(
                        Fault.SLOW_TRAFFIC.on(
                                way.a().info(),
                                traffic + " " + way + " reach only " + Figures.gbps(gbps),
                                "one-way writes suggest at least " + Figures.gbps(markGbps)
                                        + ", though healthy adapters differ here",
                                "compare with a known good pair of this model; check MaxReadReq and relaxed ordering in lspci -vv, and that a processor is free at each end"));
    }

    public boolean judgesLatency() {
        return expectations.maxLatencyUs().isPresent();
    }

    public List<Finding> latency(Link way, String operation, Latency latency) {
        double limit = expectations.maxLatencyUs().orElse(Double.MAX_VALUE);
        return latency.typicalUs() <= limit
                ? List.of()
                : List.of(
                        Fault.HIGH_LATENCY.on(
                                way.a().info(),
                                "the median " + operation + " latency is " + Figures.of(latency.typicalUs())
                                        + " us one-way, more than --max-latency-us",
                                "--max-latency-us is " + Figures.of(limit) + "; " + latency.samples() + " samples",
                                "give each end a free processor with cpupower frequency-set -g performance, and look for extra hops or other traffic on the path"));
    }
}
