package rdmabench.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rdmabench.cli.check.Served;
import rdmabench.cli.rig.Launch;
import rdmabench.cli.rig.Ports;
import rdmabench.cli.rig.Rig;
import rdmabench.cli.rig.Running;
import rdmabench.os.Sysfs;

/** The JVM stays out of the measured windows of the installed commands, as Flight Recorder sees them. */
@Tag("ideal")
class QuietJvmTest {
    private static final String WINDOW = "rdmabench.MeasuredWindow";
    private static final String[] DISTURBANCES = {"jdk.Compilation", "jdk.Deoptimization", "jdk.GarbageCollection"};
    private static final String SERVER_MAC = "02:00:00:00:00:0A";
    private static final String CLIENT_MAC = "02:00:00:00:00:0B";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "ib_write_bw -a -n 2000, 23, ''",
        "ib_send_lat -n 2000, 1, ''",
        "ib_read_bw -s 8 -n 5000000, 1, taskset -c 0"
    })
    void staysOut(String line, int windows, String prefix) throws IOException {
        assertQuiet(line, windows, prefix);
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({
        "ib_write_bw -D 2 -q 3 -b, 1, ''",
        "ib_write_bw -s 8 -n 3200000 -l 32 -Q 8, 1, ''",
        "ib_write_bw -s 8 -n 2000000 -Q 1 -q 2 --threads 2, 2, ''",
        "ib_write_bw -s 4096 -n 200000 --data_validation, 1, ''",
        "ib_write_bw -n 100000 --rate_limit 500 --rate_limit_type SW, 1, ''",
        "ib_write_bw -a -n 1000, 23, taskset -c 0",
        "ib_write_bw --write_with_imm -e -s 8 -n 100000, 1, ''",
        "ib_send_bw -a -b -n 200 -q 2, 23, ''",
        "ib_send_bw -s 8 -n 500000 --use-srq -q 4 --recv_post_list 4, 1, ''",
        "ib_send_bw -c UD -D 1, 1, ''",
        "ib_read_bw -s 4096 -n 200000 --data_validation, 1, ''",
        "ib_atomic_bw -n 5000000, 1, ''",
        "ib_write_lat -a -n 200, 23, ''",
        "ib_write_lat -D 1, 1, ''",
        "ib_send_lat -e -n 500 --latency_gap 5, 1, ''",
        "ib_read_lat -a -n 100000, 23, taskset -c 0",
        "ib_atomic_lat -n 3000000, 1, ''"
    })
    void staysOutInEveryMode(String line, int windows, String prefix) throws IOException {
        assertQuiet(line, windows, prefix);
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_send_bw -b -s 8 -n 20000", "ib_write_lat -n 500", "ib_read_lat -n 200000"})
    void loopsAllocateNothing(String line) throws IOException {
        // With no thread-local buffers, every allocation is an event.
        for (List<RecordedEvent> events : record(line, "", "-XX:-UseTLAB", "jdk.ObjectAllocationOutsideTLAB")) {
            RecordedEvent window =
                    events.stream().filter(QuietJvmTest::isWindow).findFirst().orElseThrow();
            List<RecordedEvent> allocations = events.stream()
                    .filter(event -> !isWindow(event)
                            && event.getThread() != null
                            && event.getThread().getId() == window.getThread().getId())
                    .toList();
            assertThat(allocations).as("the start-up's allocations").isNotEmpty();
            assertThat(allocations.stream()
                            .filter(event -> overlap(event, window))
                            .limit(5))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"ib_write_bw -s 8 -n 100000000", "ib_read_lat -n 20000000"})
    void memoryDoesNotGrowWithTheRun(String line) throws IOException {
        int port = Ports.next();
        try (Running server = Rig.IDEAL.startServer(Launch.installed(line), port);
                Running client = Rig.IDEAL.startClient(Launch.installed(line + " --wait_destroy 100"), port)) {
            client.awaitOutput("before releasing");
            String peak = new Sysfs(Path.of("/"))
                    .readField("proc/" + client.pid() + "/status", "VmHWM")
                    .orElseThrow();
            assertThat(Long.parseLong(peak.replace(" kB", "")) * 1024).isLessThan(120_000_000);
        }
    }

    @Tag("slow")
    @ParameterizedTest
    @CsvSource({"-v, ForwardLoop", "-b, AnsweringLoop"})
    void staysOutOfRawEthernetServers(String mode, String loop) throws IOException {
        Launch test = Launch.installed("raw_ethernet_bw -s 64 -n 200000").nic("LINK=roce COPY_UP_TO=64");
        Launch server = test.with("-d", "ideal0", "--server", "-B", SERVER_MAC, "-E", CLIENT_MAC, mode);
        Launch client = test.with("-d", "ideal1", "--client", "-B", CLIENT_MAC, "-E", SERVER_MAC, "-b");
        try (Running serving =
                recorded(server, "server", "", DISTURBANCES).start().awaitOutput("#bytes")) {
            client.run().assertSucceeded();
            serving.await().assertSucceeded();
        }

        assertThat(assertQuiet(events("server"), loop)).isEqualTo(1);
    }

    /** The verdict does not matter here, and a busy machine can change it. */
    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"check", "soak --duration 2s"})
    void staysOutOfCoordinatedRuns(String command) throws IOException {
        String link = "GBPS=100 LATENCY_NS=1000";
        try (Served server = Served.ideal(link)) {
            recorded(server.idealClient(command, link), "client", "", DISTURBANCES)
                    .run();
        }

        // The coordinator's other threads use the JDK's memory accessors too, and can have them compiled at any time.
        List<RecordedEvent> events = events("client").stream()
                .filter(event -> !compiles(event, "jdk.internal.foreign.*"))
                .toList();
        assertThat(assertQuiet(events, "BandwidthLoop")).isGreaterThan(1);
    }

    private void assertQuiet(String line, int windowCount, String prefix) throws IOException {
        for (List<RecordedEvent> events : record(line, prefix, "", DISTURBANCES)) {
            assertThat(assertQuiet(events, "Loop")).isEqualTo(windowCount);
        }
    }

    /** Returns the number of measured windows. */
    private static int assertQuiet(List<RecordedEvent> events, String loop) {
        List<RecordedEvent> windows =
                events.stream().filter(QuietJvmTest::isWindow).toList();
        assertThat(events.stream().filter(event -> compiles(event, ".*" + loop)))
                .as("the warm-up's compilation")
                .isNotEmpty();
        assertThat(events.stream()
                        .filter(event -> windows.stream()
                                .anyMatch(window -> overlap(event, window)
                                        && disturbs(event, window)
                                        && !warmsUpAnother(event, window, windows))))
                .isEmpty();
        return windows.size();
    }

    /** Returns the events of each end that runs a loop. */
    private List<List<RecordedEvent>> record(String line, String clientPrefix, String option, String... kinds)
            throws IOException {
        Launch launch = Launch.installed(line).nic(line.contains("validation") ? "COPY_UP_TO=4096" : "");
        Rig.IDEAL
                .run(
                        recorded(launch, "server", option, kinds),
                        recorded(launch.under(clientPrefix), "client", option, kinds))
                .assertSucceeded();
        List<RecordedEvent> served = events("server");
        List<RecordedEvent> called = events("client");
        return served.stream().anyMatch(QuietJvmTest::isWindow) ? List.of(served, called) : List.of(called);
    }

    private Launch recorded(Launch launch, String name, String option, String... kinds) {
        StringBuilder settings =
                new StringBuilder(option + " -XX:StartFlightRecording:settings=none,+" + WINDOW + "#enabled=true");
        for (String kind : kinds) {
            settings.append(",+%s#enabled=true,+%1$s#stackTrace=false".formatted(kind));
        }
        return launch.env("RDMABENCH_JAVA_OPTIONS", settings + ",filename=" + folder.resolve(name + ".jfr"));
    }

    private List<RecordedEvent> events(String name) throws IOException {
        return RecordingFile.readAllEvents(folder.resolve(name + ".jfr"));
    }

    private static boolean isWindow(RecordedEvent event) {
        return event.getEventType().getName().equals(WINDOW);
    }

    /** The recorder's own threads have code compiled too, which is no concern of ours. */
    private static boolean disturbs(RecordedEvent event, RecordedEvent window) {
        return switch (event.getEventType().getName()) {
            case "jdk.GarbageCollection" -> true;
            case "jdk.Deoptimization" ->
                event.getThread().getId() == window.getThread().getId();
            default ->
                compiles(
                        event,
                        "(rdmabench|org.HdrHistogram|java.lang.invoke|jdk.internal.foreign|jdk.internal.misc.Unsafe).*");
        };
    }

    /**
     * A coordinator prepares one run while another is live. A compilation that a loop causes itself makes that loop wait, so
     * it lies wholly inside its window.
     */
    private static boolean warmsUpAnother(RecordedEvent event, RecordedEvent window, List<RecordedEvent> windows) {
        boolean inside = event.getStartTime().isAfter(window.getStartTime())
                && event.getEndTime().isBefore(window.getEndTime());
        return compiles(event, ".*")
                && windows.stream()
                        .anyMatch(other ->
                                other.getThread().getId() != window.getThread().getId()
                                        && other.getStartTime().isAfter(event.getEndTime())
                                        && (!inside || overlap(other, window)));
    }

    private static boolean compiles(RecordedEvent event, String classes) {
        return event.getEventType().getName().equals("jdk.Compilation")
                && event.<RecordedMethod>getValue("method").getType().getName().matches(classes);
    }

    private static boolean overlap(RecordedEvent event, RecordedEvent window) {
        return event.getEndTime().isAfter(window.getStartTime())
                && event.getStartTime().isBefore(window.getEndTime());
    }
}
