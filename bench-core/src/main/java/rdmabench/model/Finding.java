package rdmabench.model;

import java.util.Optional;

/**
 * Something that is wrong, or worth knowing.
 *
 * @param code a name for scripts that never changes, such as {@code port-down}; docs/findings.md lists them
 * @param host as the user named it
 * @param port such as {@code mlx5_0:1}, or a device's name; empty where it concerns the whole host
 * @param summary what is wrong, in one line
 * @param evidence what was read or measured
 * @param remedy what to do, with the command where there is one; blank if there is nothing to do
 */
public record Finding(
        String code,
        Severity severity,
        String host,
        Optional<String> port,
        String summary,
        String evidence,
        String remedy) {
    /** The gravest comes first. Only {@code FAIL} changes a verdict. */
    public enum Severity {
        FAIL,
        WARN,
        INFO
    }

    public boolean fails() {
        return severity == Severity.FAIL;
    }

    public Finding withSeverity(Severity other) {
        return new Finding(code, other, host, port, summary, evidence, remedy);
    }

    /** Such as {@code gpu01 mlx5_0:1}. */
    public String place() {
        return host + port.map(name -> " " + name).orElse("");
    }

    public Finding withRemedy(String other) {
        return new Finding(code, severity, host, port, summary, evidence, other);
    }
}
