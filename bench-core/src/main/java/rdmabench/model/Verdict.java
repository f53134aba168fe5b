package rdmabench.model;

/** How a run ended. {@code ERROR} is a run that could not be made, or that proves nothing. */
public enum Verdict {
    PASS,
    FAIL,
    ERROR
}
