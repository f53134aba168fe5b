package rdmabench.cli;

import rdmabench.model.Verdict;

/** How a command other than perftest's ends. */
public enum ExitStatus {
    PASSED(0),
    /** Measured or examined, and found bad. */
    FAILED(1),
    WRONG_USAGE(2),
    COULD_NOT_RUN(3);

    private final int code;

    ExitStatus(int code) {
        this.code = code;
    }

    public static ExitStatus of(Verdict verdict) {
        return switch (verdict) {
            case PASS -> PASSED;
            case FAIL -> FAILED;
            case ERROR -> COULD_NOT_RUN;
        };
    }

    public int code() {
        return code;
    }
}
