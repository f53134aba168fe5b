package rdmabench.spec;

/** A value or a combination that cannot run. The message names it by its command-line option. */
public final class InvalidSpecException extends IllegalArgumentException {
    public InvalidSpecException(String message) {
        super(message);
    }

    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new InvalidSpecException(message);
        }
    }

    public static void requireRange(String option, long value, long min, long max) {
        if (value < min || value > max) {
            throw new InvalidSpecException(option + " must be between " + min + " and " + max + ", not " + value);
        }
    }
}
