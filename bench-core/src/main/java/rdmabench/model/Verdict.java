package rdmabench.model;

import java.util.Collection;

/** How a run ended. {@code ERROR} is a run that could not be made, or that proves nothing. */
public enum Verdict {
    PASS,
    FAIL,
    ERROR;

    /** The verdict of a run that went to its end. */
    public static Verdict of(Collection<Finding> findings) {
        return findings.stream().anyMatch(Finding::fails) ? FAIL : PASS;
    }
}
