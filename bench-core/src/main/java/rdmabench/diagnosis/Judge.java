package rdmabench.diagnosis;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Stream;
import rdmabench.model.Ceiling;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Latency;
import rdmabench.model.LinkEnd;
import rdmabench.model.LinkRate;
import rdmabench.model.PortRef;
import rdmabench.spec.MemorySpec;

/** The pass and fail rules for the measurements in one direction of a link. */
public final class Judge {
    /** A rate this far above the wire's shows that the traffic did not cross the cable. */
    static final double ABOVE_THE_WIRE = 1.1;

    /** Healthy adapters differ in reads, sends and two-way traffic, so under this fraction of writes they only warn. */
    private static final double WARNING_SHARE = 0.8;

    private static final double FAILING_SHARE = 0.5;

    private static final String SLOW_REMEDY =
            "fix any other finding first, and check that nothing else loads the link; then test each port against a known good one, and replace the cable or adapter that stays slow";

    private final LinkEnd from;
    private final LinkEnd to;
    private final Expectations expectations;
    private final Optional<Ceiling> ceiling;

    public Judge(LinkEnd from, LinkEnd to, Expectations expectations) {
        this(from, to, expectations, Ceilings.of(from, to));
    }

    private Judge(LinkEnd from, LinkEnd to, Expectations expectations, Optional<Ceiling> ceiling) {
        this.from = from;
        this.to = to;
        this.expectations = expectations;
        this.ceiling = ceiling;
    }

    /** GPU memory has a PCIe path of its own. The inventory knows that path only for the nearest GPU. */
    public Judge forMemory(MemorySpec.Location memory) {
        if (!(memory instanceof MemorySpec.GpuMemory gpu)) {
            return this;
        }
        Optional<Ceiling> nearest = Ceilings.forGpu(from, to);
        return new Judge(
                from,
                to,
                expectations,
                gpu.isNearest()
                        ? nearest
                        : Stream.concat(nearest.stream(), ceiling.stream())
                                .min(Comparator.comparingDouble(Ceiling::gbps)));
    }

    /** For a flow that shares a wire or a PCIe link with others. The rate of {@code --expect-gbps} is for a link alone. */
    public Judge sharing(Ceiling share) {
        return new Judge(
                from,
                to,
                new Expectations(expectations.minPercent(), OptionalDouble.empty(), expectations.maxLatencyUs()),
                Optional.of(share));
    }

    /** Empty for a software device, and where no port reports its rate. */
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

    public List<Finding> writes(double gbps) {
        String measured = "writes " + this + " reach " + Figures.gbps(gbps);
        if (ceiling.isPresent()) {
            double expected = ceiling.get().gbps();
            double mark = expected * expectations.minPercent() / 100;
            String basis = "expected is " + Figures.gbps(expected) + ", the " + nameOf(ceiling.get());
            if (gbps < mark) {
                return List.of(Fault.SLOW_WRITES.on(
                        from,
                        measured + ", " + Figures.percent(gbps, expected) + " of expected",
                        basis + "; the pass mark is " + Figures.gbps(mark),
                        SLOW_REMEDY));
            }
            double wireGbps = from.port().rate().map(LinkRate::dataGbps).orElse(gbps);
            if (!from.isSamePortAs(to) && gbps > ABOVE_THE_WIRE * wireGbps && gbps >= passMarkGbps()) {
                return List.of(Fault.ABOVE_THE_WIRE.on(
                        from,
                        measured + ", more than this cable can carry",
                        basis,
                        "the traffic did not cross the cable; test against another host"));
            }
        }
        double named = expectations.gbps().orElse(0);
        return gbps >= named
                ? List.of()
                : List.of(Fault.BELOW_EXPECTED.on(
                        from,
                        measured + ", less than --expect-gbps",
                        "--expect-gbps is " + Figures.of(named) + ", and counts payload only",
                        ceiling.filter(limit -> limit.gbps() < named)
                                .map(
                                        limit -> "this link can carry at most " + Figures.gbps(limit.gbps())
                                                + " of payload: lower --expect-gbps, or find out why it trained lower than you expect")
                                .orElse(SLOW_REMEDY)));
    }

    /**
     * The rate under which other traffic warns. It is relative to the measured writes, so that a slow link is reported
     * only once.
     */
    public double warningMarkGbps(double writesGbps, int directions) {
        return ceiling.map(limit -> WARNING_SHARE * Math.min(writesGbps, directions * limit.gbps()))
                .orElse(0.0);
    }

    /** For reads or sends, which fail under half of what writes reach. {@code traffic} is such as {@code reads}. */
    public List<Finding> oneWayTraffic(String traffic, double gbps, double warningMarkGbps) {
        boolean fails = gbps < warningMarkGbps / WARNING_SHARE * FAILING_SHARE;
        return otherTraffic(traffic, gbps, warningMarkGbps).stream()
                .map(finding -> fails ? finding.withSeverity(Finding.Severity.FAIL) : finding)
                .toList();
    }

    /** For traffic that only warns, such as two-way writes. */
    public List<Finding> otherTraffic(String traffic, double gbps, double warningMarkGbps) {
        double expected = warningMarkGbps / WARNING_SHARE;
        return gbps >= warningMarkGbps
                ? List.of()
                : List.of(
                        Fault.SLOW_TRAFFIC.on(
                                from,
                                traffic + " " + this + " reach only " + Figures.gbps(gbps) + ", "
                                        + Figures.percent(gbps, expected) + " of expected",
                                "expected is " + Figures.gbps(expected)
                                        + ": the rate of one-way writes, or on a long link the limit for outstanding reads",
                                "compare with a known good pair of this model; check MaxReadReq and relaxed ordering in lspci -vv"));
    }

    /**
     * The most that reads can carry with this many bytes outstanding. Take 16 reads on each of 4 QPs, each of 256 KiB, and a round
     * trip of 4 ms: that is 16 MiB every 4 ms, or 34 Gb/s, however fast the link is.
     */
    public static double readLimitGbps(long outstandingBytes, Duration roundTrip) {
        return (double) outstandingBytes * Byte.SIZE / Math.max(1, roundTrip.toNanos());
    }

    public boolean judgesLatency() {
        return expectations.maxLatencyUs().isPresent();
    }

    public List<Finding> latency(String operation, Latency latency) {
        double limit = expectations.maxLatencyUs().orElse(Double.MAX_VALUE);
        return latency.typicalUs() <= limit
                ? List.of()
                : List.of(
                        Fault.HIGH_LATENCY.on(
                                from,
                                "the median " + operation + " latency is " + Figures.of(latency.typicalUs())
                                        + " us one-way, more than --max-latency-us",
                                "--max-latency-us is " + Figures.of(limit) + "; " + latency.samples() + " samples",
                                "run cpupower frequency-set -g performance on both hosts, and look for extra hops or other traffic on the path"));
    }

    @Override
    public String toString() {
        return PortRef.path(from, to);
    }
}
