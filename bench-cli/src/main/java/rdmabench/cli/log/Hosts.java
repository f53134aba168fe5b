package rdmabench.cli.log;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Sorts a log's lines by the host that wrote them. pdsh, srun, mpirun and others put a host's name before each line, and
 * CI systems add a time. The prefix is learnt from lines whose own start is known. For example, from {@code 12:00:01
 * node1: RDMA_Write BW Test} it learns that two words come before the text, and that the second names the host.
 */
final class Hosts {
    private static final Pattern TIME_OR_LINE_NUMBER = Pattern.compile(
            ".*\\d:\\d\\d[:\\]].*|\\W*\\d+[-/]\\d+[-/]\\d+\\W*|\\d\\d:\\d\\d|[\\[+]*(\\d+([.,]\\d+)?m?s?)?\\]?"
                    + "|\\[?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|AM|PM|UTC)\\]?");

    /** syslog adds the process ID, which is new for each test. */
    private static final Pattern DECORATION = Pattern.compile("\\S+\\[\\d+\\]:|[\\[\\]|>]|:$");

    private static final int MOST_LAYOUTS = 16;

    /** What is known so far of one host's output. */
    static final class Host {
        /** Blank if the lines have no name before them. */
        final String name;

        int prefixWords;

        @Nullable
        LoggedTest test;

        /** The line where a server began to wait for its client, or 0. */
        int waitingSince;

        boolean gpuIsNext;

        Host(String prefix) {
            name = DECORATION.matcher(prefix).replaceAll("").strip();
        }
    }

    private final Host unnamed = new Host("");
    private final Map<String, Host> byPrefix = new LinkedHashMap<>(Map.of("", unnamed));

    /** For each kind of prefix, the places of the words that name the host. */
    private final List<List<Integer>> layouts = new ArrayList<>();

    /** The host of a line whose own text starts after this many words. */
    Host learn(List<String> words, int prefixWords) {
        List<Integer> layout = IntStream.range(0, prefixWords)
                .filter(place -> !TIME_OR_LINE_NUMBER.matcher(words.get(place)).matches())
                .boxed()
                .toList();
        if (!layout.isEmpty() && !layouts.contains(layout) && layouts.size() < MOST_LAYOUTS) {
            layouts.add(layout);
            layouts.sort(Comparator.comparingInt(each -> -each.size()));
        }
        Host host = byPrefix.computeIfAbsent(prefix(words, layout), Host::new);
        host.prefixWords = prefixWords;
        return host;
    }

    /** The host of any other line. */
    Host of(List<String> words) {
        for (List<Integer> layout : layouts) {
            Host host = layout.getLast() < words.size() ? byPrefix.get(prefix(words, layout)) : null;
            if (host != null) {
                return host;
            }
        }
        return unnamed;
    }

    private static String prefix(List<String> words, List<Integer> layout) {
        if (layout.size() == 1) {
            return words.get(layout.getFirst());
        }
        StringJoiner prefix = new StringJoiner(" ");
        layout.forEach(place -> prefix.add(words.get(place)));
        return prefix.toString();
    }

    Collection<Host> all() {
        return byPrefix.values();
    }
}
