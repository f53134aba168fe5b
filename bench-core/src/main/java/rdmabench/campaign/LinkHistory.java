package rdmabench.campaign;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import rdmabench.agent.client.Link;
import rdmabench.model.Finding;

/** What the earlier tests of a run showed about each port, so that later tests start from it. Any thread may use it. */
final class LinkHistory {
    private final Map<Port, Duration> roundTrips = new ConcurrentHashMap<>();
    private final Set<Port> withoutCm = ConcurrentHashMap.newKeySet();

    /** Each direction that has passed a probe and has not failed since, with its last rate, or 0. */
    private final Map<PortDirection, Double> rates = new ConcurrentHashMap<>();

    private final Set<Finding> warnings = Collections.synchronizedSet(new LinkedHashSet<>());
    private volatile boolean wide;

    /** The link, with the round trip and the way to connect that its ports have shown. */
    Link applyTo(DirectedPair pair, Link link) {
        Link timed = link.withRoundTrip(Collections.max(List.of(
                roundTrips.getOrDefault(pair.from(), Duration.ZERO),
                roundTrips.getOrDefault(pair.to(), Duration.ZERO))));
        return withoutCm.contains(pair.from()) || withoutCm.contains(pair.to()) ? timed.withoutCm() : timed;
    }

    void noteRoundTrip(DirectedPair pair, Duration roundTrip) {
        roundTrips.put(pair.from(), roundTrip);
        roundTrips.put(pair.to(), roundTrip);
    }

    void noteCmUnusable(DirectedPair pair) {
        withoutCm.addAll(List.of(pair.from(), pair.to()));
    }

    void noteProbed(DirectedPair pair) {
        pair.ends().forEach(direction -> rates.putIfAbsent(direction, 0.0));
    }

    boolean isProbed(DirectedPair pair) {
        return pair.ends().stream().allMatch(rates::containsKey);
    }

    void noteRate(DirectedPair pair, double gbps) {
        pair.ends().forEach(direction -> rates.put(direction, gbps));
    }

    void noteFailure(DirectedPair pair) {
        pair.ends().forEach(rates::remove);
    }

    /** The lower of the last rates of the two ports; 0 if either has none. */
    double lastGbps(DirectedPair pair) {
        return pair.ends().stream()
                .mapToDouble(direction -> rates.getOrDefault(direction, 0.0))
                .min()
                .orElseThrow();
    }

    /** The higher of the last rates of the pair's two directions. */
    double bestGbps(DirectedPair pair) {
        return Math.max(lastGbps(pair), lastGbps(pair.reversed()));
    }

    /** A pair passed only with more QPs, so the other pairs get as many. */
    void noteNeedsWide() {
        wide = true;
    }

    boolean needsWide() {
        return wide;
    }

    void warn(Finding finding) {
        warnings.add(finding);
    }

    List<Finding> warnings() {
        return List.copyOf(warnings);
    }
}
