package rdmabench.cli.fabric;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import rdmabench.agent.protocol.Answer;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Launch;
import rdmabench.control.LineChannel;
import rdmabench.control.TcpListener;
import rdmabench.control.Token;
import rdmabench.document.Json;
import rdmabench.model.CounterSnapshot;
import rdmabench.model.Inventory;
import rdmabench.model.PortChoice;
import rdmabench.os.Deadline;
import rdmabench.result.Throughput;
import tools.jackson.databind.JsonNode;

/**
 * Hosts that speak the agents' protocol on loopback and answer at once, so that a run's time is the coordinator's own.
 * Their adapters move nothing, and always report 390 Gb/s.
 */
final class InstantAgents implements AutoCloseable {
    private static final double GBPS = 390;
    private static final int ADDRESS_DIGITS = 112;

    /** The counters of a port, given its name and whether this is the first reading. */
    BiFunction<String, Boolean, Map<String, Long>> counters = (_, _) -> Map.of("symbol_error", 0L);

    private final List<TcpListener> listeners = new ArrayList<>();

    InstantAgents(int hosts, int rails) {
        for (int host = 0; host < hosts; host++) {
            TcpListener listener = TcpListener.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            Inventory inventory = Models.inventory(Models.name(host), Models.cards(rails));
            listeners.add(listener);
            Thread.ofPlatform()
                    .daemon()
                    .start(() -> serve(
                            LineChannel.of(
                                    listener.accept(new Token(Served.TOKEN), Deadline.NEVER), Duration.ofMinutes(1)),
                            inventory));
        }
    }

    String name(int host) {
        return "127.0.0.1:" + listeners.get(host).port();
    }

    Launch client(Launch fabric) {
        return fabric.with(
                "--launch",
                "none",
                "--timeout",
                60,
                "--token-file",
                Served.TOKEN_FILE,
                "--hosts",
                IntStream.range(0, listeners.size()).mapToObj(this::name).collect(Collectors.joining(",")));
    }

    private void serve(LineChannel channel, Inventory inventory) {
        Map<Long, JsonNode> opened = new HashMap<>();
        Map<Long, JsonNode> armed = new HashMap<>();
        Set<String> observed = new HashSet<>();
        channel.start(1 << 20, line -> {
            JsonNode request = Json.MAPPER.readTree(line);
            JsonNode command = request.get("command");
            long test = command.path("test").asLong(0);
            Answer answer = switch (command.get("type").asString()) {
                case "Hello" -> new Answer.Welcome(inventory, false, PortChoice.ANY);
                case "Observe" -> {
                    String device = command.get("device").asString();
                    yield new Answer.Observation(
                            new CounterSnapshot(
                                    device,
                                    1,
                                    counters.apply(inventory.hostname() + " " + device, observed.add(device))),
                            List.of());
                }
                case "Open" -> {
                    opened.put(test, command.at("/plan/queues/qps"));
                    yield new Answer.Opened(
                            "0".repeat(ADDRESS_DIGITS * opened.get(test).asInt()), 0);
                }
                case "Arm" -> {
                    armed.put(test, command);
                    yield new Answer.Done();
                }
                case "Start" -> outcome(armed.remove(test), opened.get(test).asInt());
                default -> new Answer.Done();
            };
            channel.send("{\"number\":" + request.get("number").asLong() + ",\"answer\":{\"type\":\""
                    + answer.getClass().getSimpleName() + "\"" + (answer instanceof Answer.Done ? "" : ",")
                    + Json.MAPPER.writeValueAsString(answer).substring(1) + "}");
        });
    }

    private static Answer outcome(JsonNode run, int qps) {
        int size = run.get("sizeBytes").asInt();
        long messages = qps * run.at("/length/messagesPerQp").asLong();
        return Answer.Outcome.of(new Throughput(size, messages, (long) (messages * size * Byte.SIZE / GBPS), 0, 0));
    }

    @Override
    public void close() {
        listeners.forEach(TcpListener::close);
    }
}
