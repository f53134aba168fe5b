package rdmabench.diagnosis;

import java.util.ArrayList;
import java.util.List;
import rdmabench.model.CounterChange;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.PortRef;

/** Both ends count a lost packet. So a port's losses are only a note if another port of its rail explains them. */
public final class SharedLosses {
    /**
     * A lossy port counts the losses with all its partners, and each partner counts only its share. So the lossy port's
     * count is higher by at least this factor.
     */
    private static final double CULPRIT_FACTOR = 1.5;

    private SharedLosses() {}

    /**
     * What one port's counters show.
     *
     * @param trouble from {@link #worstIncrease}
     * @param blamed whether the retests found the port bad
     */
    public record Counted(PortRef port, List<Finding> findings, long trouble, boolean blamed, List<PortRef> partners) {}

    /** The largest increase of any counter of trouble. */
    public static long worstIncrease(List<CounterChange> changes) {
        return changes.stream()
                .filter(change -> CounterFindings.isTrouble(change.name()))
                .mapToLong(CounterChange::increase)
                .max()
                .orElse(0);
    }

    /** The findings of a rail's ports. {@code allMet} is whether each port was tested with every other. */
    public static List<Finding> of(List<Counted> rail, boolean allMet) {
        List<Counted> suspects =
                rail.stream().filter(port -> port.trouble() > 0).toList();
        List<Finding> findings = new ArrayList<>();
        for (Counted port : rail) {
            for (Finding finding : port.findings()) {
                boolean shared = Fault.isAny(finding, Fault.RETRANSMISSION, Fault.RETRIES_EXCEEDED)
                        && !port.blamed()
                        && suspects.stream().anyMatch(other -> explains(other, port, allMet));
                findings.add(shared ? finding.withSeverity(Finding.Severity.INFO) : finding);
            }
        }
        return findings;
    }

    /** Only a port that fails can excuse another, or the run would pass. */
    private static boolean explains(Counted other, Counted port, boolean allMet) {
        if (other.blamed()) {
            return other.trouble() >= port.trouble();
        }
        boolean met = allMet
                || port.partners().contains(other.port())
                || other.partners().contains(port.port());
        return met
                && other.trouble() >= CULPRIT_FACTOR * port.trouble()
                && other.findings().stream().anyMatch(finding -> finding.fails() && Fault.RETRANSMISSION.is(finding));
    }
}
