package rdmabench.diagnosis;

import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import rdmabench.model.Fault;
import rdmabench.model.Finding;
import rdmabench.model.Verdict;

/** The one rule that turns findings into a verdict, for every command. */
public final class Verdicts {
    private Verdicts() {}

    /**
     * A verdict and its cause.
     *
     * @param reason in one line; empty for a pass
     */
    public record Decision(Verdict verdict, Optional<String> reason) {}

    /**
     * A run fails on evidence of a fault, whatever else happened. Without one, it passes only if it proved all that it set out to.
     *
     * @param problems why the run could not do all its work
     */
    public static Decision decide(Collection<Finding> findings, List<String> problems) {
        List<Finding> faults = findings.stream()
                .filter(finding -> finding.fails() && !leavesOpen(finding))
                .toList();
        Optional<String> open = Stream.concat(
                        problems.stream(),
                        findings.stream().filter(Verdicts::leavesOpen).map(Verdicts::placed))
                .findFirst();
        if (faults.isEmpty()) {
            return new Decision(open.isPresent() ? Verdict.ERROR : Verdict.PASS, open);
        }
        return new Decision(
                Verdict.FAIL,
                Optional.of(placed(faults.getFirst())
                        + (faults.size() > 1 ? "; and " + (faults.size() - 1) + " more" : "")
                        + open.map(text -> "; also " + text).orElse("")));
    }

    /** These say that something was not tested. They are no evidence of a fault. */
    private static boolean leavesOpen(Finding finding) {
        return Fault.isAny(finding, Fault.HOST_LOST, Fault.NOT_PROVED, Fault.UNSUPPORTED);
    }

    private static String placed(Finding finding) {
        return finding.place() + ": " + finding.summary();
    }
}
