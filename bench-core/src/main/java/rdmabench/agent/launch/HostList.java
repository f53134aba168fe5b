package rdmabench.agent.launch;

import static rdmabench.spec.InvalidSpecException.require;

import java.nio.file.Path;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import rdmabench.os.RunException;
import rdmabench.os.TextFile;
import rdmabench.spec.InvalidSpecException;

/** Gathers hosts from lists such as {@code gpu[01-64],login1} and from files of them. A repeat counts once. */
public final class HostList {
    public static final int MAX_HOSTS = 4096;

    private static final int MAX_FILE_MEBIBYTES = 16;
    private static final int MAX_WORD_CHARS = 65_536;

    /** A file may name each host once for each of its processors. */
    private static final int MAX_NAMES = 256 * MAX_HOSTS;

    private static final int MAX_RANGES_A_NAME = 8;
    private static final Pattern WORD = Pattern.compile("(?:\\[[^\\[\\]]*+]|[^\\h\\v,;])++");
    private static final Pattern RANGES = Pattern.compile("\\[([^\\[\\]:]*)]");
    private static final Pattern RANGE = Pattern.compile("(\\d{1,9})(?:-(\\d{1,9}))?");
    private static final Pattern MPI_SETTING = Pattern.compile("\\h(?:max[-_])?(?:slots|cpu|count)\\h*+=\\h*+\\d+");

    private final Map<String, Host> hosts = new LinkedHashMap<>();
    private int names;

    public List<Host> hosts() {
        return List.copyOf(hosts.values());
    }

    public HostList add(String list) {
        for (Matcher word = WORD.matcher(list); word.find(); ) {
            require(word.group().length() <= MAX_WORD_CHARS, "a word has more than " + MAX_WORD_CHARS + " characters");
            require(
                    RANGES.matcher(word.group()).results().count() <= MAX_RANGES_A_NAME,
                    "a name has more than " + MAX_RANGES_A_NAME + " ranges");
            expand("", word.group());
        }
        return this;
    }

    /** Each line is a list, which MPI's {@code slots=} and a comment may follow. */
    public HostList read(Path file) {

        int before = names;
        int number = 0;
        for (Iterator<String> lines = text(file).lines().iterator(); lines.hasNext(); ) {
            number++;
            try {
                add(MPI_SETTING.matcher(lines.next().split("#", 2)[0]).replaceAll(" "));
            } catch (InvalidSpecException e) {
                throw new InvalidSpecException(file + ", line " + number + ": " + e.getMessage());
            }
        }
        require(names > before, file + " names no host");
        return this;
    }

    private static String text(Path file) {
        try {
            return TextFile.read(file, MAX_FILE_MEBIBYTES);
        } catch (RunException e) {
            throw new InvalidSpecException(String.valueOf(e.getMessage()));
        }
    }

    /** As in Slurm, a range's numbers are padded to the width of its first. */
    private void expand(String start, String rest) {
        Matcher ranges = RANGES.matcher(rest);
        if (!ranges.find()) {
            require(++names <= MAX_NAMES, "there are more than " + MAX_NAMES + " names, counting repeats");
            hosts.computeIfAbsent((start + rest).toLowerCase(Locale.ROOT), _ -> Host.parse(start + rest));
            require(hosts.size() <= MAX_HOSTS, "there are more than " + MAX_HOSTS + " hosts");
            return;
        }
        for (String text : ranges.group(1).split(",", -1)) {
            Matcher range = RANGE.matcher(text.strip());
            require(range.matches(), "'" + text + "' is not a range such as 01-64");
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            require(first <= last, "the range " + text + " runs backwards");
            for (int number = first; number <= last; number++) {
                String digits = String.valueOf(number);
                expand(
                        start
                                + rest.substring(0, ranges.start())
                                + "0".repeat(Math.max(0, range.group(1).length() - digits.length()))
                                + digits,
                        rest.substring(ranges.end()));
            }
        }
    }
}
