package rdmabench.model;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Something that is wrong, or worth knowing.
 *
 * @param code a name for scripts that never changes, such as {@code port-down}; docs/findings.md lists them
 * @param host as the user named it
 * @param port such as {@code mlx5_0:1}, or a device's name; empty where it concerns the whole host
 * @param summary what is wrong, in one line
 * @param evidence what was read or measured
 * @param remedy what to do, with the command where there is one; blank if there is nothing to do
 * @param hints not yet in the remedy, and never saved; see {@link #forCommandWith}
 */
public record Finding(
        String code,
        Severity severity,
        String host,
        Optional<String> port,
        String summary,
        String evidence,
        String remedy,
        List<Hint> hints) {
    /** The most severe comes first. {@code Verdicts} turns them into a verdict. */
    public enum Severity {
        FAIL,
        WARN,
        INFO
    }

    public Finding(
            String code,
            Severity severity,
            String host,
            Optional<String> port,
            String summary,
            String evidence,
            String remedy) {
        this(code, severity, host, port, summary, evidence, remedy, List.of());
    }

    public Finding {
        // A finding that was read from a document has none.
        hints = Objects.requireNonNullElse(hints, List.of());
    }

    public boolean fails() {
        return severity == Severity.FAIL;
    }

    public Finding withSeverity(Severity other) {
        return new Finding(code, other, host, port, summary, evidence, remedy, hints);
    }

    /** The same finding, about another port. */
    public Finding at(LinkEnd end) {
        return new Finding(code, severity, end.host(), Optional.of(end.portName()), summary, evidence, remedy, hints);
    }

    public boolean concerns(LinkEnd end) {
        return ref().equals(PortRef.of(end));
    }

    public PortRef ref() {
        return new PortRef(host, port);
    }

    /** Such as {@code gpu01 mlx5_0:1}. */
    public String place() {
        return ref().toString();
    }

    public Finding withEvidence(String other) {
        return new Finding(code, severity, host, port, summary, other, remedy, hints);
    }

    /** Suggests an option, in the commands that have it. {@code purpose} follows "use OPTION". */
    public Finding withHint(Hint.Option option, String purpose) {
        return new Finding(
                code,
                severity,
                host,
                port,
                summary,
                evidence,
                remedy,
                Stream.concat(hints.stream(), Stream.of(new Hint(option, purpose)))
                        .toList());
    }

    /** Adds the hints for these options to the remedy, and drops the other hints. */
    public Finding forCommandWith(Predicate<Hint.Option> options) {
        String whole = Stream.concat(
                        Stream.of(remedy),
                        hints.stream()
                                .filter(hint -> options.test(hint.option()))
                                .map(Hint::text))
                .filter(part -> !part.isBlank())
                .collect(Collectors.joining("; "));
        return new Finding(code, severity, host, port, summary, evidence, whole);
    }
}
