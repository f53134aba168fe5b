package rdmabench.cli.log;

import java.io.IOException;
import java.io.Reader;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import rdmabench.model.RunDocument;
import rdmabench.os.RunException;

/**
 * Reads the saved output of perftest's commands. The text may hold several tests, from both ends and from several hosts,
 * with any other lines around them.
 */
public final class PerftestLog {
    /** These say why a test has no result, and show a failure that came before its title or after its last row. */
    private static final Pattern FAILURE = Pattern.compile("Completion with error|Failed status \\d"
            + "|Failed to (complete run_iter|exchange data)|Couldn't (post|connect to|listen to|create|allocate)"
            + "|Did not get Message|Unable to (init the socket|find the Infiniband|perform rdma_)"
            + "|(ib_[a-z]+|raw_ethernet)_(bw|lat): (?!warning)");

    private static final Pattern COMMAND = Pattern.compile("\\(?(?:\\S*/)?((?:ib_[a-z]+|raw_ethernet)_(?:bw|lat))(:?)");
    private static final Pattern GPU_OPTION = Pattern.compile("--?use_(cuda|rocm)\\S*");
    private static final Set<String> NO_TEST_OPTIONS = Set.of("-h", "--help", "-V", "--version");
    private static final List<String> WAITING = List.of("*", "Waiting", "for", "client");

    private final Results results = new Results();
    private final Hosts hosts = new Hosts();

    /** Ends whose other end has not been seen, by their QPs. */
    private final Map<String, Results.End> unpaired = new HashMap<>();

    /** The lines where a shell showed a command, until its test starts. */
    private final Map<String, Integer> startedCommands = new LinkedHashMap<>();

    private boolean isPerftest;

    private PerftestLog() {}

    /**
     * Reads the text in bounded memory.
     *
     * @throws RunException with the cause, if the text is damaged or holds no result
     */
    public static RunDocument read(Reader text) throws IOException {
        PerftestLog log = new PerftestLog();
        Words.forEachLine(text, log::take);
        return log.document();
    }

    private void take(List<String> words, int line) {
        for (int place = 0; place < words.size(); place++) {
            // Most words are numbers.
            char first = words.get(place).charAt(0);
            if ((first < '0' || first > '9') && takeKnownLine(words, place, line)) {
                return;
            }
        }
        Hosts.Host host = hosts.of(words);
        if (host.test != null && words.size() > host.prefixWords) {
            host.test.take(words.subList(host.prefixWords, words.size()), line);
        }
    }

    /** Returns whether the word at this place marks a line that matters wherever it is. */
    private boolean takeKnownLine(List<String> words, int place, int line) {
        String word = words.get(place);
        return switch (word) {
            case "Test" -> takeTitle(words.subList(0, place + 1), place == words.size() - 1, line);
            case Header.FIRST_WORD -> takeHeader(words, place, line);
            case "Waiting" -> takeWaiting(words, place - 1, line);
            case "allocated" -> takeAllocation(words, place);
            case "Completion", "Failed", "Couldn't", "Did", "Unable" -> takeFailure(words, place, line);
            default -> mayBeCommand(word) && takeCommand(words, place, line);
        };
    }

    private static boolean mayBeCommand(String word) {
        return word.endsWith("_bw") || word.endsWith("_lat") || word.endsWith("_bw:") || word.endsWith("_lat:");
    }

    private boolean takeTitle(List<String> words, boolean endsLine, int line) {
        String text = String.join(" ", words);
        Matcher match = Title.PATTERN.matcher(text);
        if (!endsLine || !match.find()) {
            return false;
        }
        Title title = Title.of(match);
        List<String> before = Words.of(text.substring(0, match.start()));
        boolean atomic = !before.isEmpty() && before.getLast().equals("Atomic");
        Hosts.Host host = hosts.learn(words, before.size() - (atomic ? 1 : 0));
        boolean server = host.waitingSince > 0;
        if (host.test == null || !host.test.joinsOtherEnd(title, server)) {
            finish(host);
            host.test = new LoggedTest(title, line, host.name, server, results);
        }
        if (host.gpuIsNext) {
            host.test.useGpu();
        }
        host.gpuIsNext = false;
        host.waitingSince = 0;
        title.commands().forEach(startedCommands::remove);
        isPerftest = true;
        return true;
    }

    private boolean takeHeader(List<String> words, int place, int line) {
        if (!words.contains("#iterations")) {
            return false;
        }
        LoggedTest test = hosts.learn(words, place).test;
        if (test == null) {
            throw new RunException("the table at line " + line
                    + " has no title above it, such as RDMA_Write BW Test; save perftest's whole output");
        }
        test.open(Header.of(words.subList(place, words.size())), line);
        return true;
    }

    private boolean takeWaiting(List<String> words, int start, int line) {
        if (start < 0 || Collections.indexOfSubList(words, WAITING) != start) {
            return false;
        }
        hosts.learn(words, start).waitingSince = line;
        isPerftest = true;
        return true;
    }

    private boolean takeAllocation(List<String> words, int place) {
        if (Collections.indexOfSubList(words, List.of("GPU", "buffer")) < place) {
            return false;
        }
        Hosts.Host host = hosts.learn(words, place);
        // Some releases allocate before they print the title, and others after it.
        if (host.test != null && host.test.isBeingSetUp()) {
            host.test.useGpu();
        } else {
            host.gpuIsNext = true;
        }
        return true;
    }

    private boolean takeFailure(List<String> words, int place, int line) {
        String message = String.join(" ", words.subList(place, words.size()));
        if (!FAILURE.matcher(message).lookingAt()) {
            return false;
        }
        LoggedTest test = hosts.of(words).test;
        if (test == null || test.fail()) {
            results.failed("perftest failed at line " + line + ": " + message);
        }
        startedCommands.clear();
        isPerftest = true;
        return true;
    }

    /** A command follows a prompt, or the plus sign of {@code set -x}. With a colon, it starts an error message. */
    private boolean takeCommand(List<String> words, int place, int line) {
        Matcher command = COMMAND.matcher(words.get(place));
        if (!command.matches()) {
            return false;
        }
        if (!command.group(2).isEmpty()) {
            return takeFailure(words, place, line);
        }
        String prompt = place == 0 ? "" : words.get(place - 1);
        if (Stream.of("$", "#", "+").anyMatch(prompt::endsWith) && Collections.disjoint(words, NO_TEST_OPTIONS)) {
            startedCommands.put(command.group(1), line);
            hosts.of(words).gpuIsNext = words.stream().anyMatch(GPU_OPTION.asMatchPredicate());
        }
        return false;
    }

    private void finish(Hosts.Host host) {
        LoggedTest test = host.test;
        if (test != null) {
            test.missingResult().filter(_ -> test.fail()).ifPresent(results::failed);
            if (!test.hasBothEnds()) {
                pair(test, host);
            }
        }
    }

    /** Each end lists the other's QP. Raw Ethernet lists none, so there a server pairs with a client beside it. */
    private void pair(LoggedTest test, Hosts.Host host) {
        Results.End end = test.end();
        Banner banner = test.banner();
        boolean listed = banner.hasAddresses();
        String place = host.name + end.setup().title();
        Results.End other = unpaired.remove(listed ? banner.qpsAsPeerListsThem() : place + !end.server());
        if (other == null || other.equals(end)) {
            unpaired.put(listed ? banner.qps() : place + end.server(), end);
        } else if (other.server()) {
            results.join(end, other);
        } else {
            results.join(other, end);
        }
    }

    private RunDocument document() {
        if (!isPerftest) {
            throw new RunException("it is neither a result document nor the output of perftest:"
                    + " it has no title such as RDMA_Write BW Test");
        }
        for (Hosts.Host host : hosts.all()) {
            finish(host);
            if (host.waitingSince > 0) {
                results.failed("no client connected to the server at line " + host.waitingSince);
            }
        }
        startedCommands.forEach((name, line) -> results.failed(name + " at line " + line + " gave no result"));
        return results.document();
    }
}
