package rdmabench.diagnosis;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import rdmabench.model.CounterChange;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortEvent;
import rdmabench.spec.LinkLayer;

/** What a port's counters and events show. {@link CounterKind} has the counters' names. */
public final class CounterFindings {
    /** A link fails if it loses more than one packet in this many. */
    public static final long PACKETS_PER_TOLERATED_LOSS = 10_000;

    private static final String CABLE_REMEDY =
            "reseat, clean or replace the cable and its transceivers, and check their temperature (mlxlink -m, ethtool -m)";

    /** InfiniBand's error counters are narrow, and stop at these values. */
    private static final Map<String, Long> MAXIMA = Map.of(
            "symbol_error",
            0xffffL,
            "port_rcv_errors",
            0xffffL,
            "port_rcv_remote_physical_errors",
            0xffffL,
            "link_error_recovery",
            0xffL,
            "link_downed",
            0xffL,
            "local_link_integrity_errors",
            0xfL,
            "excessive_buffer_overrun_errors",
            0xfL);

    /** A finding that any rise of one kind of counter gives. */
    private record Rule(Fault fault, CounterKind kind, String summary, String remedy) {}

    private static final Rule FLAP =
            new Rule(Fault.LINK_FLAP, CounterKind.FLAP, "the link went down during the run", CABLE_REMEDY);
    private static final List<Rule> RULES = List.of(
            new Rule(Fault.LINK_ERRORS, CounterKind.DAMAGE, "the port received damaged data", CABLE_REMEDY),
            FLAP,
            new Rule(
                    Fault.RETRIES_EXCEEDED,
                    CounterKind.RETRIES_EXCEEDED,
                    "a QP gave up waiting for its peer",
                    "allow UDP port 4791 along the path, and check the VLAN, the MTU and the P_Key"),
            new Rule(
                    Fault.PACKETS_DISCARDED,
                    CounterKind.DISCARD,
                    "the port discarded packets",
                    "look for congestion, an MTU above the switch's, or a partition that the port is not in"),
            new Rule(
                    Fault.RECEIVER_NOT_READY,
                    CounterKind.RECEIVER_NOT_READY,
                    "messages arrived before a receive was posted",
                    "give the receiver a CPU of its own, or a deeper receive queue"),
            new Rule(
                    Fault.CONGESTION, CounterKind.ECN, "a switch signalled congestion, and ECN slowed the sender", ""));

    private CounterFindings() {}

    /**
     * Judges the change over a run in which our flows did not compete for a link.
     *
     * @param payloadBytes what the run moved through the port, for a port that counts no packets
     */
    public static List<Finding> of(LinkEnd end, CounterSnapshot before, CounterSnapshot after, long payloadBytes) {
        return of(end, before, after, payloadBytes, false);
    }

    /** The same for any run. Where flows competed, as in an incast, congestion is the first suspect for loss. */
    public static List<Finding> of(
            LinkEnd end, CounterSnapshot before, CounterSnapshot after, long payloadBytes, boolean flowsCompeted) {
        List<CounterChange> changes = after.changesSince(before);
        List<Finding> findings = new ArrayList<>();
        for (Rule rule : RULES) {
            List<CounterChange> risen = among(changes, rule.kind());
            if (!risen.isEmpty()) {
                findings.add(rule.fault().on(end, rule.summary(), describe(risen), rule.remedy()));
            }
        }
        List<CounterChange> losses = among(changes, CounterKind.LOSS);
        if (!losses.isEmpty()) {
            // Several counters see each loss, so the largest stands for them all.
            long lost = largest(losses);
            long packets = Math.max(
                    Math.max(lost, largest(among(changes, CounterKind.PACKETS))),
                    payloadBytes / Math.max(1, end.port().activeMtuBytes()));
            boolean marked = !among(changes, CounterKind.ECN).isEmpty();
            boolean unmarked =
                    !marked && end.port().linkLayer() == LinkLayer.ETHERNET && counts(CounterKind.ECN, before, after);
            Finding finding = Fault.RETRANSMISSION.on(
                    end,
                    "packets were lost and sent again",
                    describe(losses) + ": 1 in " + packets / lost + " packets, where 1 in " + PACKETS_PER_TOLERATED_LOSS
                            + " is the limit" + (unmarked ? "; no ECN marks were counted" : ""),
                    lossRemedy(end, flowsCompeted || marked));
            findings.add(
                    (double) lost * PACKETS_PER_TOLERATED_LOSS > packets
                            ? finding
                            : finding.withSeverity(Finding.Severity.WARN));
        }
        findings.addAll(unreadableCounters(end, before, after));
        return findings;
    }

    private static String lossRemedy(LinkEnd end, boolean congested) {
        if (end.port().linkLayer() == LinkLayer.INFINIBAND) {
            return "find the cable with errors on the path: ibqueryerrors";
        }
        String lossless =
                "set PFC and ECN for the same priority on hosts and switches (mlnx_qos, dcb pfc show), and send in that priority";
        return congested
                ? lossless + "; look for drops with ethtool -S " + end.interfaceName()
                : "check the cables and FEC on the path first: ethtool -I --show-fec " + end.interfaceName()
                        + ", and the switch ports' CRC errors; if they are clean, " + lossless;
    }

    /** Judges the totals since the driver was loaded. They do not say when the errors happened. */
    public static List<Finding> ofTotals(LinkEnd end, CounterSnapshot now) {
        List<Finding> findings = new ArrayList<>(unreadableCounters(end, now, now));
        Map<String, Long> errors = aboveZero(now, CounterKind.DAMAGE::includes);
        if (!errors.isEmpty()) {
            findings.add(Fault.PAST_ERRORS.on(
                    end,
                    "the port has received damaged data in the past",
                    describe(errors),
                    "run rdmabench check to see whether the counters still rise"));
        }
        Map<String, Long> flaps = aboveZero(now, CounterKind.FLAP::includes);
        if (!flaps.isEmpty()) {
            findings.add(Fault.PAST_FLAPS.on(
                    end,
                    "the link has gone down in the past",
                    describe(flaps),
                    "see dmesg for the times; if no reboot or recabling explains them, " + CABLE_REMEDY));
        }
        return findings;
    }

    /** The counters with these names that are not zero. */
    public static Map<String, Long> aboveZero(CounterSnapshot now, Predicate<String> names) {
        Map<String, Long> totals = new TreeMap<>(now.values());
        totals.entrySet().removeIf(entry -> entry.getValue() == 0 || !names.test(entry.getKey()));
        return totals;
    }

    /** Whether the counter counts errors or congestion, and not ordinary traffic. */
    public static boolean isTrouble(String name) {
        return CounterKind.of(name)
                .filter(kind -> kind != CounterKind.PACKETS && kind != CounterKind.WAIT)
                .isPresent();
    }

    /** Whether the counter rises when a sender is held back. */
    public static boolean showsCongestion(String name) {
        return CounterKind.ECN.includes(name) || CounterKind.WAIT.includes(name) || name.equals("port_xmit_discards");
    }

    public static String describe(Map<String, Long> totals) {
        return totals.entrySet().stream()
                .map(entry -> entry.getKey() + " " + entry.getValue())
                .collect(Collectors.joining(", "));
    }

    public static List<Finding> ofEvents(LinkEnd end, List<PortEvent> events) {
        List<Finding> findings = new ArrayList<>();
        events.stream()
                .collect(Collectors.groupingBy(PortEvent::kind, TreeMap::new, Collectors.toList()))
                .forEach((kind, alike) -> {
                    String evidence = kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " at "
                            + alike.getFirst().time().truncatedTo(ChronoUnit.MILLIS)
                            + (alike.size() > 1 ? ", and " + (alike.size() - 1) + " more" : "");
                    if (kind == PortEvent.Kind.PORT_DOWN) {
                        findings.add(Fault.LINK_FLAP.on(end, FLAP.summary(), evidence, FLAP.remedy()));
                    } else if (kind == PortEvent.Kind.DEVICE_FATAL) {
                        findings.add(Fault.DEVICE_FAILED.on(
                                end, "the adapter failed or was removed", evidence, "see dmesg"));
                    } else if (kind != PortEvent.Kind.PORT_ACTIVE) {
                        findings.add(Fault.PORT_RECONFIGURED.on(
                                end,
                                "the port's addresses or its subnet manager changed during the run",
                                evidence,
                                "run again once the network has settled"));
                    }
                });
        return findings;
    }

    /** Whether the port put most of these bytes on its cable. Empty if it does not count them. */
    public static Optional<Boolean> sentOnCable(CounterSnapshot before, CounterSnapshot after, long payloadBytes) {
        Long from = before.values().get("port_xmit_data");
        Long to = after.values().get("port_xmit_data");
        // It counts words of four bytes. On an old adapter it has 32 bits, and sticks.
        return from == null || to == null || to < from || to == 0xffffffffL
                ? Optional.empty()
                : Optional.of((to - from) * 4 >= payloadBytes / 2);
    }

    static boolean showsCleanLink(CounterSnapshot before, CounterSnapshot after) {
        return countsErrors(before, after)
                && saturated(after).isEmpty()
                && after.changesSince(before).stream()
                        .map(CounterChange::name)
                        .noneMatch(name -> CounterKind.DAMAGE.includes(name)
                                || CounterKind.LOSS.includes(name)
                                || CounterKind.FLAP.includes(name));
    }

    /** Whether damage on the wire would show between the two snapshots. */
    public static boolean countsErrors(CounterSnapshot before, CounterSnapshot after) {
        return counts(CounterKind.DAMAGE, before, after);
    }

    private static boolean counts(CounterKind kind, CounterSnapshot before, CounterSnapshot after) {
        return after.values().keySet().stream()
                .anyMatch(name -> kind.includes(name) && before.values().containsKey(name));
    }

    private static Map<String, Long> saturated(CounterSnapshot now) {
        Map<String, Long> stuck = new TreeMap<>(now.values());
        stuck.entrySet().removeIf(entry -> !entry.getValue().equals(MAXIMA.get(entry.getKey())));
        return stuck;
    }

    private static List<Finding> unreadableCounters(LinkEnd end, CounterSnapshot before, CounterSnapshot after) {
        if (!countsErrors(before, after)) {
            return List.of(Fault.EVIDENCE_UNKNOWN.on(
                    end, "unknown: link errors", "the port's error counters cannot be read", ""));
        }
        Map<String, Long> stuck = saturated(after);
        return stuck.isEmpty()
                ? List.of()
                : List.of(Fault.COUNTER_SATURATED.on(
                        end,
                        "an error counter is stuck at its maximum, so new errors cannot be seen",
                        describe(stuck),
                        "perfquery -R -C " + end.adapter().name() + " -P "
                                + end.port().number() + " resets it; then run again"));
    }

    /** A counter that was reset to zero has changed without rising. */
    private static List<CounterChange> among(List<CounterChange> changes, CounterKind kind) {
        return changes.stream()
                .filter(change -> kind.includes(change.name()) && change.increase() > 0)
                .toList();
    }

    private static long largest(List<CounterChange> changes) {
        return changes.stream().mapToLong(CounterChange::increase).max().orElse(0);
    }

    private static String describe(List<CounterChange> changes) {
        return changes.stream()
                .map(change -> change.name() + " +" + change.increase())
                .collect(Collectors.joining(", "));
    }
}
