package rdmabench.cli.fabric;

import java.time.Duration;
import java.util.regex.Pattern;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Running;
import rdmabench.os.Deadline;

/** Prints when each round of {@code fabric} begins, at 512 ports with agents that answer at once. */
public final class CoordinatorTiming {
    private CoordinatorTiming() {}

    public static void main(String[] arguments) {
        try (InstantAgents agents = new InstantAgents(64, 8);
                Running run = agents.client(Launch.installed("fabric --pattern all-pairs"))
                        .start()) {
            ProcessHandle coordinator = ProcessHandle.of(run.pid()).orElseThrow();
            Pattern progress = Pattern.compile("Round (\\d+)");
            long start = System.nanoTime();
            for (int shown = 0;
                    !run.hasEnded();
                    Deadline.after(Duration.ofMillis(5)).await()) {
                int round = progress.matcher(run.output())
                        .results()
                        .mapToInt(line -> Integer.parseInt(line.group(1)))
                        .max()
                        .orElse(0);
                if (round > shown) {
                    System.out.printf(
                            "round %d began after %.2f s, and %.2f s of CPU time%n",
                            round,
                            (System.nanoTime() - start) / 1e9,
                            coordinator.info().totalCpuDuration().orElseThrow().toMillis() / 1e3);
                    shown = round;
                }
            }
            System.out.println(run.await().assertSucceeded().out());
        }
    }
}
