package rdmabench.diagnosis;

import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import rdmabench.model.CounterChange;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortEvent;
import rdmabench.spec.LinkLayer;

/** What a port's counters and events show. The names are those of InfiniBand, mlx5, bnxt_re, irdma and Soft-RoCE. */
public final class CounterFindings {
    /** A link fails if it loses more than one packet in this many. */
    public static final long PACKETS_PER_TOLERATED_LOSS = 10_000;

    private static final String CABLE_REMEDY =
            "reseat, clean or replace the cable and its transceivers, and check their temperature (mlxlink -m, ethtool -m)";
    private static final String LINK_DOWNED = "link_downed";
    /** Each with the value at which InfiniBand's narrow counter sticks. */
    private static final Map<String, Long> ERRORS = Map.of(
            "symbol_error",
            0xffffL,
            "port_rcv_errors",
            0xffffL,
            "port_rcv_remote_physical_errors",
            0xffffL,
            "link_error_recovery",
            0xffL,
            "local_link_integrity_errors",
            0xfL,
            "excessive_buffer_overrun_errors",
            0xfL,
            CounterSnapshot.CRC_ERRORS,
            Long.MAX_VALUE);

    private static final Set<String> LOSSES = Set.of(
            "out_of_sequence",
            "packet_seq_err",
            "implied_nak_seq_err",
            "local_ack_timeout_err",
            "roce_adp_retrans",
            "to_retransmits",
            "seq_err_naks_rcvd",
            "oos_drop_count",
            "RetransSegs",
            "tcpRetransSegs",
            "Nak Sequence Error",
            "Nak Sequence Error Implied",
            "RTO",
            "out_of_seq_request",
            "rcvd_seq_err");
    private static final Set<String> PACKETS =
            Set.of("port_xmit_packets", "port_rcv_packets", "tx_pkts", "rx_pkts", "sent_pkts", "rcvd_pkts");
    private static final Set<String> MARKS =
            Set.of("np_ecn_marked_roce_packets", "np_cnp_sent", "rp_cnp_handled", "RxECNMrkd", "cnpSent", "cnpHandled");

    /** A finding that any rise of some counters gives. */
    private record Rule(Fault fault, Set<String> counters, String summary, String remedy) {}

    private static final Rule FLAP =
            new Rule(Fault.LINK_FLAP, Set.of(LINK_DOWNED), "the link went down during the run", CABLE_REMEDY);
    private static final List<Rule> RULES = List.of(
            new Rule(Fault.LINK_ERRORS, ERRORS.keySet(), "the port received damaged data", CABLE_REMEDY),
            FLAP,
            new Rule(
                    Fault.RETRIES_EXCEEDED,
                    Set.of("retry_exceeded_err", "req_transport_retries_exceeded", "max_retry_exceeded"),
                    "a queue pair gave up waiting for its peer",
                    "allow UDP port 4791 along the path, and check the VLAN, the MTU and the P_Key"),
            new Rule(
                    Fault.PACKETS_DISCARDED,
                    Set.of("port_xmit_discards", "port_xmit_constraint_errors", "port_rcv_constraint_errors"),
                    "the port discarded packets",
                    "look for congestion, an MTU above the switch's, or a partition that the port is not in"),
            new Rule(
                    Fault.RECEIVER_NOT_READY,
                    Set.of(
                            "out_of_buffer",
                            "rnr_nak_retry_err",
                            "rnr_naks_rcvd",
                            "rx_out_of_buffer",
                            "RNR sent",
                            "RNR received",
                            "send_rnr_err",
                            "rcvd_rnr_err"),
                    "messages arrived before a receive was posted",
                    "give the receiver a processor of its own, or a deeper receive queue"),
            new Rule(Fault.CONGESTION, MARKS, "a switch signalled congestion, and ECN slowed the sender", ""));

    private CounterFindings() {}

    /**
     * Judges the change over a run.
     *
     * @param payloadBytes what the run moved through the port, for a port that counts no packets
     */
    public static List<Finding> of(LinkEnd end, CounterSnapshot before, CounterSnapshot after, long payloadBytes) {
        List<CounterChange> changes = after.changesSince(before);
        List<Finding> findings = new ArrayList<>();
        for (Rule rule : RULES) {
            List<CounterChange> risen = among(changes, rule.counters());
            if (!risen.isEmpty()) {
                findings.add(rule.fault().on(end, rule.summary(), describe(risen), rule.remedy()));
            }
        }
        List<CounterChange> losses = among(changes, LOSSES);
        if (!losses.isEmpty()) {
            // Several counters see each loss, so the largest stands for them all.
            long lost = largest(losses);
            long packets = Math.max(
                    Math.max(lost, largest(among(changes, PACKETS))),
                    payloadBytes / Math.max(1, end.port().activeMtuBytes()));
            Finding finding = Fault.RETRANSMISSION.on(
                    end,
                    "packets were lost and sent again",
                    describe(losses) + ": 1 in " + packets / lost + " packets, where 1 in " + PACKETS_PER_TOLERATED_LOSS
                            + " is the limit",
                    end.port().linkLayer() == LinkLayer.ETHERNET
                            ? (among(changes, MARKS).isEmpty() ? "no ECN marks were seen: " : "")
                                    + "set PFC and ECN for one priority on hosts and switches (mlnx_qos, dcb pfc show), and send in it with --tclass; look for drops with ethtool -S "
                                    + end.interfaceName()
                            : "find the link with errors on the path: ibqueryerrors");
            findings.add(
                    (double) lost * PACKETS_PER_TOLERATED_LOSS > packets
                            ? finding
                            : finding.withSeverity(Finding.Severity.WARN));
        }
        findings.addAll(blindSpots(end, before, after));
        return findings;
    }

    /** Judges the totals since the driver was loaded, which may be old news. */
    public static List<Finding> ofTotals(LinkEnd end, CounterSnapshot now) {
        List<Finding> findings = new ArrayList<>(blindSpots(end, now, now));
        Map<String, Long> errors = errorTotals(now);
        errors.keySet().retainAll(ERRORS.keySet());
        if (!errors.isEmpty()) {
            findings.add(Fault.PAST_ERRORS.on(
                    end,
                    "the port has received damaged data at some time",
                    describe(errors),
                    "rdmabench check shows whether the counters still rise"));
        }
        return findings;
    }

    /** Those of the error, flap and loss counters that are not zero. */
    public static Map<String, Long> errorTotals(CounterSnapshot now) {
        Map<String, Long> totals = new TreeMap<>(now.values());
        totals.entrySet().removeIf(entry -> entry.getValue() == 0 || !isTrouble(entry.getKey()));
        return totals;
    }

    /** Whether the counter is one that a finding rests on, as opposed to a count of traffic. */
    public static boolean isTrouble(String name) {
        return LOSSES.contains(name)
                || RULES.stream().anyMatch(rule -> rule.counters().contains(name));
    }

    /** Whether the counter rises when a sender is held back. */
    public static boolean showsCongestion(String name) {
        return MARKS.contains(name) || name.equals("port_xmit_wait") || name.equals("port_xmit_discards");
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
                        .noneMatch(
                                name -> ERRORS.containsKey(name) || LOSSES.contains(name) || name.equals(LINK_DOWNED));
    }

    /** Whether damage on the wire would show between the two snapshots. */
    public static boolean countsErrors(CounterSnapshot before, CounterSnapshot after) {
        return ERRORS.keySet().stream()
                .anyMatch(name ->
                        before.values().containsKey(name) && after.values().containsKey(name));
    }

    private static Map<String, Long> saturated(CounterSnapshot now) {
        Map<String, Long> stuck = new TreeMap<>(now.values());
        stuck.entrySet()
                .removeIf(entry -> !entry.getValue()
                        .equals(entry.getKey().equals(LINK_DOWNED) ? Long.valueOf(0xff) : ERRORS.get(entry.getKey())));
        return stuck;
    }

    private static List<Finding> blindSpots(LinkEnd end, CounterSnapshot before, CounterSnapshot after) {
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
    private static List<CounterChange> among(List<CounterChange> changes, Set<String> names) {
        return changes.stream()
                .filter(change -> names.contains(change.name()) && change.increase() > 0)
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
