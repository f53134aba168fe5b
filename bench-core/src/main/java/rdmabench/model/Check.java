package rdmabench.model;

import java.util.Comparator;
import java.util.List;

/**
 * One rule, and how the run fared by it.
 *
 * @param name the same from run to run, so that CI can follow it
 */
public record Check(String name, Status status, String detail) {
    /** {@code SKIPPED} is a rule that was not applied, or whose evidence could not be read. */
    public enum Status {
        PASS,
        WARN,
        FAIL,
        SKIPPED
    }

    /** By the gravest of a rule's findings. {@code detail} is for a pass. */
    public static Check of(String name, List<Finding> found, String detail) {
        return found.stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .min(Comparator.comparing(Finding::severity))
                .map(worst -> new Check(
                        name, worst.fails() ? Status.FAIL : Status.WARN, worst.place() + ": " + worst.summary()))
                .orElse(new Check(name, Status.PASS, detail));
    }
}
