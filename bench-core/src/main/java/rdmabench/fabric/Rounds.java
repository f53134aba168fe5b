package rdmabench.fabric;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.function.Consumer;
import rdmabench.campaign.DirectedPair;
import rdmabench.campaign.Port;
import rdmabench.campaign.Progress;
import rdmabench.campaign.Reading;
import rdmabench.campaign.Testbed;
import rdmabench.model.Flow;
import rdmabench.model.LinkResult;
import rdmabench.model.Measurement;
import rdmabench.model.PortRef;
import rdmabench.model.RunDocument;
import rdmabench.spec.MemorySpec;

/** Runs pairs on the testbed, and keeps the evidence, the document and the user up to date. */
final class Rounds {
    /** Above this many pairs, the document keeps evenly spaced rounds, plus up to this many slow pairs. */
    private static final int MAX_SAVED_PAIRS = 20_000;

    /** Each rail has at least two ports. */
    final Map<String, List<Port>> rails;

    final PassMarks marks;
    final Evidence evidence;

    /** The directions that did not pass in the planned rounds. */
    final List<DirectedPair> suspects = new ArrayList<>();

    /** The first failure at each port, which a later pass does not undo. */
    final Map<Port, Reading> failures = new LinkedHashMap<>();

    /** The pairs that were slow at least once because the sender was short of CPU. */
    final Set<DirectedPair> starved = new LinkedHashSet<>();

    final DoubleSummaryStatistics gbps = new DoubleSummaryStatistics();
    final FabricSpec spec;
    long pairs;
    long directions;
    boolean judged;

    private final Testbed testbed;
    private final MemorySpec.Location memory;
    private final RunDocument.Builder document;
    private final Consumer<Progress> progress;
    private int savedSlowPairs;

    Rounds(
            Testbed testbed,
            FabricSpec spec,
            Map<String, List<Port>> rails,
            MemorySpec.Location memory,
            RunDocument.Builder document,
            Consumer<Progress> progress) {
        this.testbed = testbed;
        this.spec = spec;
        this.rails = rails;
        this.marks = new PassMarks(rails.values(), spec.expectations(), memory);
        this.evidence = new Evidence(marks);
        this.memory = memory;
        this.document = document;
        this.progress = progress;
    }

    boolean isPresent(Port port) {
        return testbed.loss(port.end().host()).isEmpty();
    }

    boolean isPresent(DirectedPair pair) {
        return isPresent(pair.from()) && isPresent(pair.to());
    }

    /** Runs the pattern's rounds, then more for the ports that they left short of partners. */
    void runAll() {
        if (rails.isEmpty()) {
            return;
        }
        Schedule schedule = new Schedule(rails.values());
        int count = schedule.rounds(spec.pattern());
        long stride = Math.ceilDiv(
                (long) count * rails.values().stream().mapToInt(List::size).sum() / 2, MAX_SAVED_PAIRS);
        // One pair alone shows how many queue pairs these adapters need.
        progress.accept(new Progress(Progress.Stage.FIRST_PAIR, "Trying one pair"));
        schedule.round(spec.pattern(), 0).stream()
                .flatMap(List::stream)
                .findFirst()
                .ifPresent(pair -> run(List.of(pair), Testbed.Load.ALONE));
        Estimate estimate = new Estimate(Progress.Stage.ROUNDS, progress);
        for (int round = 0; round < count; round++) {
            List<List<DirectedPair>> batches = Schedule.batches(schedule.round(spec.pattern(), round), spec.parallel());
            for (int batch = 0; batch < batches.size(); batch++) {
                estimate.show(
                        "Round " + (round + 1) + " of " + count, (round + (double) batch / batches.size()) / count);
                bothDirections(batches.get(batch), round < Schedule.PARTNERS || round % stride == 0);
            }
        }
        for (List<List<DirectedPair>> round = makeUp(); !round.isEmpty(); round = makeUp()) {
            progress.accept(new Progress(Progress.Stage.MORE_PARTNERS, "Testing the ports that missed a partner"));
            Schedule.batches(round, spec.parallel()).forEach(batch -> bothDirections(batch, true));
        }
    }

    private List<List<DirectedPair>> makeUp() {
        return Schedule.makeUp(
                rails.values().stream()
                        .map(rail -> rail.stream().filter(this::isPresent).toList())
                        .toList(),
                evidence::partners);
    }

    /** One direction at a time, as healthy adapters differ in two-way traffic. */
    private void bothDirections(List<DirectedPair> batch, boolean keep) {
        Map<DirectedPair, List<Reading>> byPair = new LinkedHashMap<>();
        try {
            run(batch, Testbed.Load.TOGETHER).forEach(out -> byPair.put(out.pair(), new ArrayList<>(List.of(out))));
            for (Reading back :
                    run(byPair.keySet().stream().map(DirectedPair::reversed).toList(), Testbed.Load.TOGETHER)) {
                requireNonNull(byPair.get(back.pair().reversed())).add(back);
                evidence.met(back.pair());
            }
        } finally {
            byPair.values().forEach(readings -> count(readings, keep));
        }
    }

    private void count(List<Reading> pair, boolean keep) {
        pairs++;
        for (Reading reading : pair) {
            directions++;
            judged |= reading.judge().judgesRate();
            if (reading.isGood()) {
                gbps.accept(reading.gbps());
            } else {
                suspects.add(reading.pair());
            }
        }
        if (keep || (!pair.stream().allMatch(Reading::isGood) && savedSlowPairs++ < MAX_SAVED_PAIRS)) {
            save(pair, Measurement.Purpose.FIRST_TRY);
        }
    }

    /** Runs the pairs at the same time. A single pair runs alone, and a low figure is then measured again. */
    List<Reading> retest(List<DirectedPair> batch) {
        List<Reading> readings = run(batch, batch.size() == 1 ? Testbed.Load.ALONE : Testbed.Load.TOGETHER);
        readings.forEach(reading -> save(
                List.of(reading), batch.size() == 1 ? Measurement.Purpose.RETEST_ALONE : Measurement.Purpose.RETEST));
        return readings;
    }

    List<Reading> incast(List<DirectedPair> batch) {
        List<Reading> readings = run(batch, Testbed.Load.INCAST);
        readings.stream()
                .filter(_ -> savedSlowPairs++ < MAX_SAVED_PAIRS)
                .forEach(reading -> save(List.of(reading), Measurement.Purpose.INCAST));
        return readings;
    }

    private List<Reading> run(List<DirectedPair> batch, Testbed.Load load) {
        List<DirectedPair> present = batch.stream().filter(this::isPresent).toList();
        List<Reading> readings = present.isEmpty() ? List.of() : testbed.write(present, load, memory);
        if (load == Testbed.Load.INCAST) {
            readings.forEach(evidence::addTraffic);
        } else {
            evidence.add(readings);
            readings.stream().filter(Reading::isInconclusive).forEach(reading -> starved.add(reading.pair()));
        }
        readings.stream()
                .filter(reading -> reading.failure().isPresent())
                .forEach(reading -> failures.putIfAbsent(reading.pair().from(), reading));
        return readings;
    }

    private void save(List<Reading> pair, Measurement.Purpose purpose) {
        boolean onGpu = memory instanceof MemorySpec.GpuMemory;
        Reading out = pair.getFirst();
        List<Measurement> measurements = new ArrayList<>();
        List<LinkResult.Failure> failed = new ArrayList<>();
        for (Reading reading : pair) {
            Flow flow = reading.pair().equals(out.pair()) ? Flow.A_TO_B : Flow.B_TO_A;
            reading.measurement()
                    .map(each -> each.withFlow(flow)
                            .withPurpose(purpose)
                            .withMemory(onGpu ? Measurement.Memory.GPU : Measurement.Memory.HOST))
                    .map(each -> reading.judge()
                            .ceiling()
                            .map(ceiling -> each.withCeiling(ceiling.gbps()))
                            .orElse(each))
                    .ifPresent(measurements::add);
            reading.failure()
                    .filter(_ -> !onGpu)
                    .ifPresent(failure -> failed.add(new LinkResult.Failure(flow, failure.code())));
        }
        document.link(new LinkResult(
                PortRef.of(out.pair().from().end()),
                PortRef.of(out.pair().to().end()),
                Optional.of(out.pair().from().rail),
                out.link().settings(),
                out.judge().ceiling(),
                OptionalDouble.empty(),
                Optional.empty(),
                measurements,
                failed));
    }
}
