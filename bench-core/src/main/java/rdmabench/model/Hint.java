package rdmabench.model;

/**
 * Advice to use a command-line option. One rule serves several commands, so its remedy cannot name an option itself.
 * A run adds the hint to the remedy only if its command has the option.
 *
 * @param purpose follows "use OPTION", such as {@code to name the ports in use}
 */
public record Hint(Option option, String purpose) {
    /** The options that a rule can suggest. */
    public enum Option {
        DEV("-d"),
        REMOTE_DEV("--remote-dev"),

        LIKE("--like"),

        MIN_PERCENT("--min-percent");

        private final String flag;

        Option(String flag) {
            this.flag = flag;
        }

        public String flag() {
            return flag;
        }
    }

    String text() {
        return "use " + option.flag() + " " + purpose;
    }
}
