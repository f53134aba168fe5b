package rdmabench.cli.log;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import rdmabench.model.Invocation;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.model.Verdict;
import rdmabench.os.RunException;

/** Collects the rows of a file, and makes a run of them. */
final class Results {
    /** In a log with more rows, the repeats of a test become one measurement: their median, with their range. */
    private static final int MOST_SEPARATE_ROWS = 10_000;

    private static final int MOST_MEASUREMENTS = 100_000;

    /** Shared among all tests and sizes, once the repeats are merged. */
    private static final int MOST_KEPT_ROWS = 200_000;

    private static final int FEWEST_KEPT_REPEATS = 3;

    /**
     * One end of a test.
     *
     * @param host from the lines' prefix; blank if they have none
     * @param address this end's IP address or LID; blank if it was not printed
     */
    record End(Setup setup, boolean server, String host, Optional<String> device, String address, String peerAddress) {
        PortRef port() {
            return new PortRef(host.isEmpty() ? server ? "server" : "client" : host, device);
        }
    }

    private final Map<End, Map<Integer, Repeats>> tables = new LinkedHashMap<>();
    private final Map<End, PortRef> serversOfClients = new HashMap<>();
    private final Map<End, End> clientsOfServers = new HashMap<>();
    private final Map<Setup, Setup> setups = new HashMap<>();
    private long rows;
    private int measurements;
    private int failures;
    private String firstFailure = "";

    /** An equal set-up that was seen before, so that a long log holds each once. */
    Setup shared(Setup setup) {
        return setups.computeIfAbsent(setup, _ -> setup);
    }

    /** Returns what takes the rows of this end's table. */
    Consumer<Row> table(End end) {
        Map<Integer, Repeats> bySize = tables.computeIfAbsent(end, _ -> new LinkedHashMap<>(2));
        return row -> {
            Repeats repeats = bySize.computeIfAbsent(row.sizeBytes(), _ -> newRepeats(row));
            repeats.add(row);
            if (++rows > MOST_SEPARATE_ROWS) {
                repeats.thinTo(Math.clamp(MOST_KEPT_ROWS / measurements, FEWEST_KEPT_REPEATS, MOST_SEPARATE_ROWS));
            }
        };
    }

    private Repeats newRepeats(Row first) {
        if (++measurements > MOST_MEASUREMENTS) {
            throw new RunException("it has more than " + MOST_MEASUREMENTS + " different results; split the file");
        }
        return new Repeats(first);
    }

    /** Both ends print a test's results. The client's are kept. */
    void join(End client, End server) {
        serversOfClients.put(client, server.port());
        clientsOfServers.put(server, client);
    }

    void failed(String reason) {
        if (failures++ == 0) {
            firstFailure = reason;
        }
    }

    RunDocument document() {
        tables.values().removeIf(Map::isEmpty);
        if (tables.isEmpty()) {
            throw new RunException(
                    failures > 0
                            ? "it holds no result: " + firstFailure
                            : "it holds no result; save the client's output, because this server prints none");
        }
        List<LinkResult> links = links();
        return new RunDocument(
                RunDocument.SCHEMA_VERSION,
                RunDocument.Kind.PERFTEST,
                failures > 0 ? Verdict.ERROR : Verdict.PASS,
                failures > 0
                        ? firstFailure + (failures > 1 ? " (and " + (failures - 1) + " more failed)" : "")
                        : "perftest ran to its end; its figures are not judged",
                new Invocation("perftest", List.of(), Optional.empty(), OptionalDouble.empty(), false),
                Optional.empty(),
                List.of(),
                List.of(),
                links,
                List.of(),
                List.of(),
                List.of());
    }

    private List<LinkResult> links() {
        // A port that was tested against several peers has a link to each, so those peers are named by address.
        Map<String, Set<String>> peers = tables.keySet().stream()
                .collect(Collectors.groupingBy(End::address, Collectors.mapping(End::peerAddress, Collectors.toSet())));
        List<LinkResult> links = new ArrayList<>();
        tables.forEach((end, bySize) -> {
            if (!isRepeatedByClient(end)) {
                boolean named = peers.getOrDefault(end.address(), Set.of()).size() > 1;
                PortRef peer = peerOf(end, named);
                links.add(new LinkResult(
                        end.server() ? peer : end.port(),
                        end.server() ? end.port() : peer,
                        end.setup().settings(),
                        Optional.empty(),
                        OptionalDouble.empty(),
                        Optional.empty(),
                        measurements(end.setup(), bySize.values())));
            }
            bySize.clear();
        });
        return links;
    }

    private boolean isRepeatedByClient(End end) {
        End client = clientsOfServers.get(end);
        return client != null && !clientsOfServers.containsKey(client) && tables.containsKey(client);
    }

    private PortRef peerOf(End end, boolean byAddress) {
        String role = end.server() ? "client" : "server";
        PortRef peer = serversOfClients.getOrDefault(end, new PortRef(role, Optional.empty()));
        return byAddress && peer.host().equals(role) ? new PortRef(end.peerAddress(), peer.port()) : peer;
    }

    private List<Measurement> measurements(Setup setup, Collection<Repeats> sizes) {
        return sizes.stream()
                .flatMap(repeats -> rows > MOST_SEPARATE_ROWS
                        ? Stream.of(setup.measurement(repeats.median(), repeats.samples()))
                        : repeats.rows().stream().map(row -> setup.measurement(row, List.of())))
                .toList();
    }
}
