package rdmabench.diagnosis;

import java.time.Duration;
import java.util.List;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Hint;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortRef;

/** Findings about what a link did over the many intervals of a soak. */
public final class SoakFindings {
    private SoakFindings() {}

    /** {@code end} and {@code cause} are those of the first break. */
    public static Finding linkBroke(LinkEnd end, String cause, long breaks, long reconnections, boolean brokenAtEnd) {
        String ending = !brokenAtEnd
                ? ", and came back"
                : reconnections > 0 ? ", and was broken at the end" : ", and did not come back";
        return Fault.LINK_BROKE.on(
                end,
                "the link broke " + times(breaks) + ending,
                cause,
                FailureDiagnosis.RESEAT + "; check the cooling too");
    }

    public static Finding stalls(LinkEnd from, LinkEnd to, Duration longest, Duration limit, long stalls) {
        return TrafficFindings.stall(
                from,
                to,
                longest,
                "--max-stall is " + limit.toMillis() + " ms, and was exceeded " + times(stalls),
                "match the stalls' times with the counter changes, dmesg and the switch's log; look for pause storms, link retraining and retransmission timeouts");
    }

    /** {@code judge} is the one that the slowest interval was held to. */
    public static List<Finding> slowIntervals(
            Judge judge, double slowestGbps, double endSeconds, long slow, long judged) {
        String when = "; " + slow + " of " + judged + " intervals were slow, and the slowest ended at "
                + Figures.of(endSeconds) + " s";
        return judge.writes(slowestGbps).stream()
                .map(finding -> finding.withEvidence(finding.evidence() + when))
                .toList();
    }

    /** A rate is not proved if the host, and not the link, limited most intervals. */
    public static List<Finding> ofHostLimit(LinkEnd from, LinkEnd to, long limitedByHost, long judged) {
        return limitedByHost <= judged
                ? List.of()
                : List.of(Fault.NOT_PROVED
                        .on(
                                from,
                                "the rate of " + PortRef.path(from, to) + " was not proved",
                                "the test could not keep the link full in " + limitedByHost + " of "
                                        + (limitedByHost + judged) + " intervals",
                                "stop other work on this host (top shows it), and run again")
                        .withHint(Hint.Option.DEV, "to soak fewer links at once"));
    }

    private static String times(long count) {
        return count == 1 ? "once" : count + " times";
    }
}
