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
     * A run fails if it found a fault, whatever else happened. With no fault, it passes only if it finished every test.
     *
     * @param problems why the run could not do all its work
     */
    public static Decision decide(Collection<Finding> findings, List<String> problems) {
        List<Finding> faults = findings.stream()
                .filter(finding -> finding.fails() && !isInconclusive(finding))
                .toList();
        Optional<String> open = Stream.concat(
                        problems.stream(),
                        findings.stream().filter(Verdicts::isInconclusive).map(Verdicts::placed))
                .findFirst();
        String more = faults.size() > 1 ? "; and " + (faults.size() - 1) + " more" : "";
        return decide(faults.stream().findFirst().map(first -> placed(first) + more), open);
    }

    /**
     * The same, for a run whose fault has no finding, such as a perftest command that missed {@code --limit_bw}.
     *
     * @param problem why the run could not do all its work
     */
    public static Decision decide(Optional<String> fault, Optional<String> problem) {
        return fault.map(text -> new Decision(
                        Verdict.FAIL,
                        Optional.of(
                                text + problem.map(other -> "; also " + other).orElse(""))))
                .orElseGet(() -> new Decision(problem.isPresent() ? Verdict.ERROR : Verdict.PASS, problem));
    }

    /**
     * The perftest commands give figures and leave the judging to {@code check}, so what they notice only warns.
     *
     * @param causes already reported as the causes of a failure, and so left out
     */
    public static List<Finding> asWarnings(List<Finding> noticed, List<Finding> causes) {
        return noticed.stream()
                .filter(finding ->
                        causes.stream().noneMatch(cause -> cause.code().equals(finding.code())))
                .map(finding -> finding.fails() ? finding.withSeverity(Finding.Severity.WARN) : finding)
                .toList();
    }

    /** These say that something was not tested. They are no evidence of a fault. */
    private static boolean isInconclusive(Finding finding) {
        return Fault.isAny(finding, Fault.HOST_LOST, Fault.NOT_PROVED, Fault.UNSUPPORTED);
    }

    private static String placed(Finding finding) {
        return finding.place() + ": " + finding.summary();
    }
}
