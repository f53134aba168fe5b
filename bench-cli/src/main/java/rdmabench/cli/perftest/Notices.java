package rdmabench.cli.perftest;

import java.util.ArrayList;
import java.util.List;
import rdmabench.ethernet.EthernetSpec;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.Metric;
import rdmabench.spec.QueueRequest;
import rdmabench.spec.QueueSpec;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/** What is said about the options before a test starts. */
final class Notices {
    private Notices() {}

    /** perftest's own lines, in its order. */
    static List<String> forStandardOutput(Arguments arguments, SessionSpec session) {
        Workload workload = session.test().workload();
        QueueSpec queues = session.test().queues();
        List<String> lines = new ArrayList<>();
        boolean large =
                QueueRequest.signalsEveryMessage(workload, queues.eventVector().isPresent());
        if (large && arguments.has(Flag.CQ_MODERATION) && queues.cqModeration() > 1) {
            lines.addAll(List.of(
                    Formats.RULE,
                    "Warning: Large message requested and CQ moderation enabled",
                    "Warning: It can lead to inaccurate results"));
        }
        if (queues.postList() > 1 && !arguments.has(Flag.CQ_MODERATION)) {
            lines.addAll(
                    List.of(Formats.RULE, "Post List requested - CQ moderation will be the size of the post list"));
        }
        boolean onlyReceives = workload.operation().consumesReceive() && !workload.sends(session.role());
        if (workload.metric() == Metric.BANDWIDTH
                && !arguments.has(Flag.NO_PEAK)
                && (onlyReceives || !TrafficOptions.allowsPeak(workload))) {
            lines.add(" WARNING: BW peak won't be measured in this run.");
        }
        if (TrafficOptions.forbidsDynamicPolling(workload)) {
            lines.add("Disabling dynamic polling");
        }
        return lines;
    }

    /** A warning for each option that perftest accepts here, but that has no effect. */
    static List<String> warnings(Arguments arguments, Workload workload) {
        List<String> warnings = new ArrayList<>();
        if (arguments.has(Flag.RDMA_CM)) {
            addIgnored(
                    warnings,
                    arguments,
                    "with -R, where RDMA CM chooses the path",
                    Flag.SERVICE_LEVEL,
                    Flag.PKEY_INDEX,
                    Flag.FLOW_LABEL,
                    Flag.DESTINATION_LID,
                    Flag.FORCE_LINK);
        }
        if (workload.metric() == Metric.LATENCY) {
            addIgnored(warnings, arguments, "in a latency test", Flag.LIMIT_BANDWIDTH, Flag.LIMIT_MESSAGE_RATE);
        }
        if (workload.length() instanceof RunLength.Counted) {
            addIgnored(warnings, arguments, "without --duration", Flag.CPU_UTILISATION, Flag.MARGIN);
        } else {
            addIgnored(warnings, arguments, "with --duration", Flag.SORTED_SAMPLES, Flag.UNSORTED_SAMPLES, Flag.CYCLES);
        }
        if (workload.sweep()) {
            addIgnored(warnings, arguments, "with --all", Flag.SIZE, Flag.REPORT_BOTH);
        }
        if (!arguments.has(Flag.JSON)) {
            addIgnored(warnings, arguments, "without --out_json", Flag.JSON_FILE);
        }
        return warnings;
    }

    static List<String> rawWarnings(Arguments arguments, EthernetSpec ethernet, Workload workload) {
        List<String> warnings = new ArrayList<>();
        int size = ethernet.fit(workload.sizeBytes());
        if (arguments.has(Flag.SIZE) && size != workload.sizeBytes()) {
            warnings.add("--size is changed to " + size
                    + (size < workload.sizeBytes()
                            ? ", the largest frame that --mtu allows"
                            : ", the smallest frame with these headers"));
        }
        if (ethernet.reception().takesOtherTraffic() && workload.receives(ethernet.role())) {
            warnings.add("every frame that comes in counts as one of the peer's, of " + size + " bytes");
        }
        return warnings;
    }

    private static void addIgnored(List<String> warnings, Arguments arguments, String when, Flag... flags) {
        for (Flag flag : flags) {
            if (arguments.has(flag)) {
                warnings.add(flag.longName() + " has no effect " + when);
            }
        }
    }
}
