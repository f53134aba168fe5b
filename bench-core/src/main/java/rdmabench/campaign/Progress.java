package rdmabench.campaign;

/** One line that tells the user what a run is doing. The lines of one stage replace each other. */
public record Progress(Stage stage, String text) {
    /** Clears the line, for a command that prints lines of its own. */
    public static final Progress NONE = new Progress(Stage.TEST, "");

    /** The parts of a run. All but the first two belong to {@code fabric}. */
    public enum Stage {
        REACHING_HOSTS,
        TEST,
        FIRST_PAIR,
        ROUNDS,
        MORE_PARTNERS,
        RETESTS,
        INCAST
    }
}
