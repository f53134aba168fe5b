package rdmabench.model;

/** How a run ended. {@code ERROR} is a run that could not finish, or that was inconclusive. */
public enum Verdict {
    PASS,
    FAIL,
    ERROR
}
