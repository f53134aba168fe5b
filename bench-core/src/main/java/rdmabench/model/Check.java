package rdmabench.model;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * One rule, and whether the run met it.
 *
 * @param name the same from run to run, so that CI can follow it
 * @param host present if this is the result of one host of a fabric
 */
public record Check(String name, Optional<String> host, Status status, String detail) {
    /** {@code SKIPPED} is a rule that was not applied, or whose evidence could not be read. */
    public enum Status {
        PASS,
        WARN,
        FAIL,
        SKIPPED
    }

    public Check(String name, Status status, String detail) {
        this(name, Optional.empty(), status, detail);
    }

    /** The most severe of a rule's findings decides. {@code detail} is for a pass. */
    public static Check of(String name, List<Finding> found, String detail) {
        return new Check(name, Status.PASS, detail).judgedBy(found);
    }

    /** The result of one host of a fabric. {@code detail} is for a pass. */
    public static Check forHost(String host, List<Finding> found, String detail) {
        return new Check("host " + host, Optional.of(host), Status.PASS, detail).judgedBy(found);
    }

    public Check withStatus(Status other, String reason) {
        return new Check(name, host, other, reason);
    }

    private Check judgedBy(List<Finding> found) {
        return found.stream()
                .filter(finding -> finding.severity() != Finding.Severity.INFO)
                .min(Comparator.comparing(Finding::severity))
                .map(worst ->
                        withStatus(worst.fails() ? Status.FAIL : Status.WARN, worst.place() + ": " + worst.summary()))
                .orElse(this);
    }
}
