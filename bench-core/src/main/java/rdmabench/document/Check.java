package rdmabench.document;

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
}
