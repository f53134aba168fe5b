package rdmabench.cli.check;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import rdmabench.agent.client.Agent;
import rdmabench.agent.client.Link;
import rdmabench.agent.client.Trial;
import rdmabench.agent.protocol.AgentException;
import rdmabench.agent.protocol.Limits;
import rdmabench.agent.protocol.TestPlan;
import rdmabench.model.LinkEnd;
import rdmabench.model.PortChoice;
import rdmabench.model.TrafficClass;
import rdmabench.os.CloseStack;
import rdmabench.os.Deadline;
import rdmabench.os.Sysfs;
import rdmabench.spec.MemorySpec;
import rdmabench.spec.Operation;
import rdmabench.spec.RunLength;

/** What clients can make {@code serve} allocate, and that it all comes back. */
@Tag("ideal")
class ServeResourcesTest {
    private static final TestPlan.Queues ONE = new TestPlan.Queues(1, 1, 4);
    private static final TestPlan WRITES = TestPlan.bandwidth(Operation.WRITE, 4096, ONE);

    private static Link within(Agent agent) {
        return Link.between(agent, port(agent, "ideal0"), agent, port(agent, "ideal1"), TrafficClass.DEFAULT);
    }

    private static LinkEnd port(Agent agent, String device) {
        return Link.ports(agent, PortChoice.of(device, 1)).getFirst();
    }

    private static long messagesOf(Trial trial, int count) {
        return trial.run(WRITES.sizeBytes(), new RunLength.Counted(count))
                .getFirst()
                .sent()
                .orElseThrow()
                .messages();
    }

    @Test
    void whatIsPastALimitIsRefusedBeforeAnythingIsAllocated(@TempDir Path folder) throws IOException {
        Path record = folder.resolve("record");
        Path file = Files.writeString(folder.resolve("file"), "x".repeat(1 << 16));
        Map<TestPlan, String> refusals = Map.of(
                TestPlan.bandwidth(Operation.WRITE, Integer.MAX_VALUE, ONE),
                        "message size must be between 1 and 8388608",
                TestPlan.bandwidth(Operation.WRITE, 8, new TestPlan.Queues(10_000, 1, 1)),
                        "queue pairs of a test must be between 1 and 64",
                TestPlan.bandwidth(Operation.WRITE, 8, new TestPlan.Queues(1, 1, 10_000)), "queue depth must be",
                TestPlan.bandwidth(Operation.WRITE, Limits.MESSAGE_BYTES, new TestPlan.Queues(64, 1, 64))
                                .verifying(),
                        "bytes of memory must be",
                WRITES.lasting(new RunLength.Timed(Duration.ofDays(1), Duration.ZERO)), "a timed run must be",
                TestPlan.latency(Operation.READ, 8, TestPlan.LONGEST_COUNT), "at most 10000 messages",
                WRITES.in(new MemorySpec.MappedFile(file, 0)), "only fresh memory");
        try (Served server = Served.ideal("RECORD=" + record);
                Agent agent = server.agent()) {
            refusals.forEach((plan, cause) -> assertThatThrownBy(() -> Trial.open(within(agent), plan))
                    .isInstanceOf(AgentException.class)
                    .hasMessageContaining(cause));
            assertThat(Files.readString(record)).doesNotContain("reg_mr", "create_qp");
            try (Trial trial = Trial.open(within(agent), WRITES)) {
                assertThat(messagesOf(trial, 10))
                        .as("with or without the first")
                        .isBetween(9L, 10L);
            }
            assertThat(Files.readString(record)).contains("reg_mr");
        }
    }

    @Test
    @Tag("slow")
    void severalSendersCanLoadOnePortAtOnce() {
        try (Served target = Served.ideal("");
                Served source = Served.ideal("GBPS=1");
                Agent receiver = target.agent();
                Agent senders = source.agent();
                CloseStack owned = new CloseStack()) {
            TestPlan plan = TestPlan.bandwidth(Operation.WRITE, 1 << 16, ONE)
                    .lasting(new RunLength.Endless(Duration.ofMillis(10)));
            List<Trial> trials = Stream.of("ideal0", "ideal1")
                    .map(device -> Link.between(
                            senders, port(senders, device), receiver, port(receiver, "ideal0"), TrafficClass.DEFAULT))
                    .map(link -> owned.push(Trial.open(link, plan)))
                    .toList();
            trials.forEach(trial -> trial.arm(plan.sizeBytes(), plan.length()));
            trials.forEach(Trial::start);
            assertThat(trials.getFirst().hasEnded(Deadline.after(Duration.ofSeconds(1))))
                    .isFalse();
            assertThat(trials)
                    .allSatisfy(trial ->
                            assertThat(trial.sample().getFirst().sentMessages()).isPositive());
        }
    }

    @Test
    @Tag("slow")
    void aThousandClientsLeaveNothingBehindAndThenItIdles() throws IOException {
        try (Served server = Served.ideal("LEAKS=1")) {
            Path process = Path.of("/proc/" + server.process().pid());
            Sysfs proc = new Sysfs(process);
            List<Long> before = visit(server, proc, 400);
            List<Long> after = visit(server, proc, 600);
            assertThat(after.subList(0, 2))
                    .as("descriptors, and mappings of RDMA objects")
                    .isEqualTo(before.subList(0, 2));
            assertThat(after.get(2) - before.get(2))
                    .as("resident KiB, from %s", before)
                    .isLessThan(32 << 10);
            long ticks = cpuTicks(proc);
            Deadline.after(Duration.ofSeconds(2)).await();
            assertThat(cpuTicks(proc) - ticks)
                    .as("hundredths of a second of processor time")
                    .isLessThan(10);
            server.process().signal("TERM");
            assertThat(server.process().await().assertSucceeded().err()).doesNotContain("leaked", "Exception");
        }
    }

    private static long cpuTicks(Sysfs proc) {
        String[] fields = proc.read("stat").orElseThrow().split(" ", -1);
        return Long.parseLong(fields[13]) + Long.parseLong(fields[14]);
    }

    /** Every third client leaves with its test open, armed or running. Returns what the server then holds. */
    private static List<Long> visit(Served server, Sysfs proc, int clients) {
        for (int client = 0; client < clients; client++) {
            try (Agent agent = server.agent()) {
                Trial trial = Trial.open(within(agent), WRITES);
                if (client % 3 != 0) {
                    assertThat(messagesOf(trial, 4)).isBetween(3L, 4L);
                    trial.close();
                } else if (client % 9 != 0) {
                    trial.arm(WRITES.sizeBytes(), TestPlan.LONGEST_COUNT);
                    if (client % 9 == 6) {
                        trial.start();
                        trial.sample();
                    }
                }
            }
        }
        server.process()
                .awaitUntil(
                        "ended its clients' threads",
                        () -> proc.list("task").stream()
                                .noneMatch(task -> proc.read("task/" + task + "/comm")
                                        .orElse("")
                                        .matches("rdmabench-(?!heart).*")));
        return List.of(
                (long) proc.list("fd").size(),
                proc.read("maps")
                        .orElseThrow()
                        .lines()
                        .filter(line -> line.contains("/dev/shm/"))
                        .count(),
                Long.parseLong(proc.readField("status", "VmRSS").orElseThrow().replace(" kB", "")));
    }
}
