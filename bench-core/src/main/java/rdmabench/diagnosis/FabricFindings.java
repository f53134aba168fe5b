package rdmabench.diagnosis;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Groups;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;

/** Findings about the ports, hosts and paths of a fabric, from the results of its retests. */
public final class FabricFindings {
    /** The host name of a finding that blames no host. A script that drains hosts then leaves the good ones alone. */
    public static final String FABRIC = "fabric";

    private static final PortRef NOWHERE = new PortRef(FABRIC, Optional.empty());
    private static final int LISTED = 4;
    private static final String NOT_PROVED = "the port was not proved good";
    private static final String NOT_PROVED_REMEDY =
            "fix any other finding, and run again with more hosts that are known to be good";
    private static final String HOST_REMEDY =
            "run rdmabench doctor there, and compare its PCIe links, NUMA nodes, memory speed, IOMMU and firmware set-up with a good host's";
    private static final String LOAD_REMEDY =
            "look for dead uplinks, unbalanced routes or missing PFC and ECN (ibdiagnet, or the switches' counters); if ports share a slot or uplinks by design, lower --parallel or --min-percent";

    /** A warning or a note that holds in more places than this is listed once. */
    private static final int MAX_REPEATS = 3;

    private FabricFindings() {}

    /** The directions in which a port or a host fell short. */
    public enum Directions {
        SENDING("when sending"),
        RECEIVING("when receiving"),
        BOTH("in both directions");

        private final String words;

        Directions(String words) {
            this.words = words;
        }

        /** Takes true for each end that sent, and false for each that received. */
        public static Directions of(Stream<Boolean> sends) {
            Set<Boolean> all = sends.collect(Collectors.toSet());
            return all.size() > 1 ? BOTH : all.contains(true) ? SENDING : RECEIVING;
        }
    }

    /** One direction between two ports. */
    public record Path(LinkEnd from, LinkEnd to) {
        @Override
        public String toString() {
            return PortRef.path(from, to);
        }
    }

    /** A port's fastest test that passed. */
    public record BestPass(double gbps, LinkEnd partner) {}

    public static Finding slowPort(LinkEnd end, Directions directions, List<? extends PairResult> results) {
        return located(
                Fault.SLOW_PORT,
                PortRef.of(end),
                "the port is",
                " " + directions.words,
                "tested alone, with ports that passed: ",
                results,
                FailureDiagnosis.RESEAT + "; if it stays slow, replace the adapter");
    }

    /** For a host on which each port is slow alone. */
    public static Finding slowHost(String host, int ports, Directions directions, List<? extends PairResult> results) {
        return located(
                Fault.SLOW_HOST,
                new PortRef(host, Optional.empty()),
                "all " + ports + " of its ports are",
                " " + directions.words,
                "tested alone, with ports that passed: ",
                results,
                HOST_REMEDY);
    }

    public static Finding slowHostUnderLoad(String host, Directions directions, List<? extends PairResult> results) {
        return located(
                Fault.SLOW_HOST,
                new PortRef(host, Optional.empty()),
                "its ports pass one at a time, but together they are",
                " " + directions.words,
                "tested with hosts that passed: ",
                results,
                HOST_REMEDY);
    }

    public static Finding slowPaths(String rail, List<? extends PairResult> results) {
        return located(
                Fault.SLOW_PATH,
                NOWHERE,
                paths(rail, results),
                "",
                "both ports pass with other partners; tested alone: ",
                results,
                "trace the route between the two (ibtracert, or traceroute), and read the errors and rates of its switch ports (ibqueryerrors, ibdiagnet)");
    }

    public static Finding slowRail(String rail, List<? extends PairResult> results) {
        return located(
                Fault.SLOW_FABRIC,
                NOWHERE,
                "rail " + rail + " is",
                " everywhere",
                "no pair passed; tested alone: ",
                results,
                "look for what the rail's hosts share: the switches, their settings, the traffic class, or a slot or firmware setting; rdmabench check examines one pair in depth");
    }

    public static Finding slowPortOrPath(String rail, List<? extends PairResult> results) {
        return located(
                Fault.SLOW_PATH,
                NOWHERE,
                "a port or " + paths(rail, results),
                "",
                "there are too few good ports to find out whether a port or the path is at fault; tested alone: ",
                results,
                "run again with two more hosts that are known to be good");
    }

    public static Finding slowTogether(List<? extends PairResult> results) {
        return located(
                Fault.SLOW_FABRIC,
                NOWHERE,
                "pairs pass alone, but most are",
                " when all run together",
                "",
                results,
                LOAD_REMEDY);
    }

    public static Finding intermittent(String rail, List<? extends PairResult> failed) {
        return located(
                Fault.SLOW_PATH,
                NOWHERE,
                paths(rail, failed),
                " at times",
                "the retests did not find the cause: ",
                failed,
                "");
    }

    /** A test that failed outright keeps its own code and remedy. Only its place comes from the retests. */
    private static Finding located(
            Fault fault,
            PortRef place,
            String subject,
            String when,
            String how,
            List<? extends PairResult> results,
            String remedy) {
        Optional<Finding> failure =
                results.stream().flatMap(result -> result.failure().stream()).findFirst();
        PairResult best = Collections.max(results, Comparator.comparingDouble(PairResult::gbps));
        String tests = how + list(results.stream().map(PairResult::describe).toList());
        return failure.map(cause -> new Finding(
                        cause.code(),
                        Finding.Severity.FAIL,
                        place.host(),
                        place.port(),
                        subject + " failing" + when + ": " + cause.summary(),
                        cause.evidence() + "; " + tests,
                        cause.remedy()))
                .orElseGet(() -> fault.on(
                        place.host(),
                        place.port(),
                        subject + " slow" + when + ": " + best.figure(),
                        tests + "; the pass mark is "
                                + Figures.gbps(best.judge().passMarkGbps()),
                        remedy));
    }

    private static String paths(String rail, List<? extends PairResult> results) {
        PairResult first = results.getFirst();
        long pairs = results.stream()
                .map(result -> Set.of(PortRef.of(result.from()), PortRef.of(result.to())))
                .distinct()
                .count();
        return pairs > 1
                ? pairs + " paths of rail " + rail + " are"
                : "the path " + PortRef.of(first.from()) + (results.size() > 1 ? " <-> " : " -> ")
                        + PortRef.of(first.to()) + " is";
    }

    /** The first few, and how many more there are. */
    private static String list(List<?> items) {
        return items.stream().limit(LISTED).map(String::valueOf).collect(Collectors.joining("; "))
                + (items.size() > LISTED ? "; and " + (items.size() - LISTED) + " more" : "");
    }

    public static Finding notRetested(List<Path> paths) {
        return Fault.NOT_PROVED.on(
                FABRIC,
                Optional.empty(),
                paths.size() + " slow or failed directions were not retested",
                list(paths),
                "fix the other findings, then run again and let the run finish");
    }

    public static Finding passedWhenRetested(List<Path> paths, long tested) {
        return Fault.SLOW_UNDER_LOAD.on(
                FABRIC,
                Optional.empty(),
                paths.size() + " of " + tested + " directions were slow in their round, and passed when retested",
                list(paths),
                "if it happens again, " + LOAD_REMEDY);
    }

    /** For a port that met its pass mark in both directions, and was still not proved good. */
    public static Finding portInDoubt(LinkEnd end, boolean unprovedUnderLoad) {
        return Fault.NOT_PROVED.on(
                end,
                NOT_PROVED,
                unprovedUnderLoad
                        ? "it passed alone, but its host has not passed with all ports loaded"
                        : "it passed once, but was also one end of a slow or failed pair",
                NOT_PROVED_REMEDY);
    }

    public static Finding portBelowMark(
            LinkEnd end, double markGbps, Directions directions, Optional<BestPass> best, boolean hasFastPartner) {
        return Fault.NOT_PROVED.on(
                end,
                NOT_PROVED + (hasFastPartner ? "" : ": no other port on its rail is fast enough"),
                "it did not reach its pass mark of " + Figures.gbps(markGbps) + " " + directions.words + "; "
                        + best.map(pass -> "its best pass was " + Figures.gbps(pass.gbps()) + ", with "
                                        + PortRef.of(pass.partner()))
                                .orElse("it passed no test"),
                hasFastPartner
                        ? NOT_PROVED_REMEDY
                        : "add a host with an equally fast port, or accept the lower rate with --expect-gbps");
    }

    /** For a finding of the pass in GPU memory, whose ports have all passed in host memory. */
    public static Finding inGpuMemory(Finding finding) {
        String summary = "in GPU memory, " + finding.summary();
        if (Fault.NOT_PROVED.is(finding)) {
            return Fault.NOT_PROVED.on(finding.host(), finding.port(), summary, finding.evidence(), finding.remedy());
        }
        Fault fault = Fault.isAny(finding, Fault.SLOW_PORT, Fault.SLOW_HOST, Fault.SLOW_PATH, Fault.SLOW_FABRIC)
                ? Fault.SLOW_GPU
                : Fault.GPU_UNUSABLE;
        return finding.fails()
                ? fault.on(finding.host(), finding.port(), summary, finding.evidence(), TrafficFindings.GPU_REMEDY)
                : finding;
    }

    /** Merges each warning or note that holds in many places into one finding. */
    public static List<Finding> folded(List<Finding> all) {
        return all.stream()
                .collect(Groups.by(finding -> List.of(finding.severity(), finding.code(), finding.summary())))
                .values()
                .stream()
                .flatMap(alike -> {
                    Finding first = alike.getFirst();
                    return first.fails() || alike.size() <= MAX_REPEATS
                            ? alike.stream()
                            : Stream.of(new Finding(
                                    first.code(),
                                    first.severity(),
                                    FABRIC,
                                    Optional.empty(),
                                    first.summary() + " (in " + alike.size() + " places)",
                                    "at " + first.place() + ": " + first.evidence() + "; the places are "
                                            + alike.stream().map(Finding::place).collect(Collectors.joining(", ")),
                                    first.remedy()));
                })
                .toList();
    }
}
