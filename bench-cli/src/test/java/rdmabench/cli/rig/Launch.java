package rdmabench.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A command line, and where it runs. Words are separated by spaces; {@link #with} adds words that hold some. */
public record Launch(Kind kind, List<String> prefix, List<String> words, Map<String, String> environment) {
    /** The checkout, whether Maven or {@code scripts/test} started this JVM. */
    public static final Path ROOT =
            Path.of(System.getProperty("rdmabench.root", "..")).toAbsolutePath().normalize();

    /** The commands of the unpacked archive, as users have them. Only tests on a rig run after it is made. */
    public static final Path INSTALLED = ROOT.resolve("bench-cli/target/unpacked/rdmabench/bin");

    /** Another perftest release can stand in for Debian's. */
    private static final Path PERFTEST = Path.of(System.getenv().getOrDefault("PERFTEST_DIR", "/usr/bin"));

    /** Whose program it is. */
    public enum Kind {
        /** Ours, on a thread of this JVM, which saves seconds in the VM. */
        IN_PROCESS,
        INSTALLED,
        C_PERFTEST,
        /** Any other program. */
        SYSTEM
    }

    public static Launch of(Kind kind, String line) {
        return new Launch(kind, List.of(), split(line), Map.of());
    }

    public static Launch inProcess(String line) {
        return of(Kind.IN_PROCESS, line);
    }

    public static Launch installed(String line) {
        return of(Kind.INSTALLED, line);
    }

    public static Launch perftest(String line) {
        return of(Kind.C_PERFTEST, line);
    }

    public static Launch shell(String script) {
        return of(Kind.SYSTEM, "sh -ec").with(script);
    }

    private static List<String> split(String line) {
        return line.isBlank() ? List.of() : List.of(line.strip().split("\\s+"));
    }

    public Launch with(Object... more) {
        return new Launch(
                kind,
                prefix,
                Stream.concat(words.stream(), Stream.of(more).map(String::valueOf))
                        .toList(),
                environment);
    }

    /** Runs it through another program, such as {@code taskset -c 0}. */
    public Launch under(String line) {
        return new Launch(kind, split(line), words, environment);
    }

    /** Runs it, and what it already runs under, through another program. */
    Launch inside(List<String> outer) {
        assertThat(kind).as("a thread cannot run inside a program").isNotEqualTo(Kind.IN_PROCESS);
        return new Launch(kind, Stream.concat(outer.stream(), prefix.stream()).toList(), words, environment);
    }

    public Launch env(String name, Object value) {
        Map<String, String> extended = new HashMap<>(environment);
        extended.put(name, String.valueOf(value));
        return new Launch(kind, prefix, words, extended);
    }

    /** Takes the ideal NIC's settings without their prefix, such as {@code GBPS=400 LINK=roce}. */
    public Launch nic(String settings) {
        Launch launch = this;
        for (String setting : split(settings)) {
            String[] parts = setting.split("=", 2);
            launch = launch.env("IDEAL_NIC_" + parts[0], parts[1]);
        }
        return launch;
    }

    public Running start() {
        if (kind == Kind.IN_PROCESS) {
            assertThat(environment).as("a thread has no environment of its own").isEmpty();
            return Running.thread(words);
        }
        List<String> command = new ArrayList<>(prefix);
        command.addAll(words);
        if (kind == Kind.C_PERFTEST) {
            command.set(prefix.size(), PERFTEST.resolve(words.getFirst()).toString());
        } else if (kind == Kind.INSTALLED) {
            boolean linked = !words.isEmpty() && Files.exists(INSTALLED.resolve(words.getFirst()));
            if (linked) {
                command.remove(prefix.size());
            }
            command.add(
                    prefix.size(),
                    INSTALLED.resolve(linked ? words.getFirst() : "rdmabench").toString());
        }
        return Running.process(command, environment);
    }

    public Outcome run() {
        try (Running running = start()) {
            return running.await();
        }
    }
}
