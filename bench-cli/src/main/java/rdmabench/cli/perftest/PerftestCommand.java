package rdmabench.cli.perftest;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import rdmabench.cli.Console;
import rdmabench.cli.Destination;
import rdmabench.cli.FindingText;
import rdmabench.diagnosis.HostFindings;
import rdmabench.inventory.InventoryReader;
import rdmabench.model.Finding;
import rdmabench.model.Inventory;
import rdmabench.os.RunException;
import rdmabench.os.Sysfs;
import rdmabench.perftest.Session;
import rdmabench.perftest.SessionListener;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.InvalidSpecException;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/** One of perftest's commands, from its arguments to its exit status. */
public final class PerftestCommand {
    private static final int FAILED = 1;
    private static final long STOP_MILLIS = 700;
    private static final long STOP_AND_WRITE_MILLIS = 5000;

    private final Tool tool;
    private final Console console;
    private volatile @Nullable Recorder recorder;

    public PerftestCommand(Tool tool, Console console) {
        this.tool = tool;
        this.console = console;
    }

    public int run(List<String> words) {
        return reportingFailure(() -> {
            Arguments arguments = Arguments.parse(tool, words);
            if (arguments.has(Flag.HELP) || arguments.has(Flag.VERSION)) {
                console.println(arguments.has(Flag.HELP) ? Help.of(tool) : "Version: 6.29");
                return 0;
            }
            SessionSpec spec = SessionOptions.read(arguments);
            return run(words, arguments, spec);
        });
    }

    private int run(List<String> words, Arguments arguments, SessionSpec spec) {
        Destination destination = arguments.has(Flag.DOCUMENT)
                ? new Destination(arguments.path(Flag.DOCUMENT).orElseThrow().toString())
                : null;
        boolean printsDocument = destination != null && destination.isStandardOutput();
        Printer printer =
                new Printer(arguments, spec, printsDocument ? new Console(console.err(), console.err()) : console);
        printer.announceOptions();
        SessionListener listener = printer;
        if (destination != null) {
            List<String> command =
                    Stream.concat(Stream.of(tool.commandName()), words.stream()).toList();
            recorder = new Recorder(command, spec, destination, console, printer);
            listener = recorder.listener();
        }
        Session session = new Session(spec, listener);
        Workload workload = spec.test().workload();
        if (workload.length() instanceof RunLength.Endless && !workload.isPassive(spec.role())) {
            return untilSignalled(session, () -> measure(session, spec, printer));
        }
        if (recorder != null) {
            Runtime.getRuntime().addShutdownHook(new Thread(this::recordInterruption));
        }
        return measure(session, spec, printer);
    }

    private int measure(Session session, SessionSpec spec, Printer printer) {
        try {
            session.run();
        } catch (InvalidSpecException | RunException e) {
            console.error(tool.commandName() + ": " + e.getMessage());
            Inventory inventory = InventoryReader.read(Sysfs.HOST);
            List<Finding> causes = HostFindings.explaining(e, inventory.hostname(), inventory, spec.port());
            FindingText.of(causes).lines().forEach(console::error);
            if (recorder != null) {
                recorder.failed(e, causes);
            }
            return FAILED;
        }
        if (recorder != null) {
            recorder.ended(printer.limitWasMissed());
        }
        return printer.limitWasMissed() ? FAILED : 0;
    }

    private void recordInterruption() {
        reportingFailure(() -> {
            if (recorder != null) {
                recorder.interrupted();
            }
            return FAILED;
        });
    }

    /** Ctrl-C is how an endless run is meant to end, so the JVM's shutdown waits for it and takes its status. */
    private int untilSignalled(Session session, IntSupplier measure) {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!status.isDone()) {
                session.requestStop();
                int code = status.completeOnTimeout(
                                FAILED, recorder == null ? STOP_MILLIS : STOP_AND_WRITE_MILLIS, TimeUnit.MILLISECONDS)
                        .join();
                recordInterruption();
                Runtime.getRuntime().halt(code);
            }
        }));
        status.complete(reportingFailure(measure));
        return status.join();
    }

    private int reportingFailure(IntSupplier action) {
        try {
            return action.getAsInt();
        } catch (InvalidSpecException | RunException e) {
            console.error(tool.commandName() + ": " + e.getMessage());
            return FAILED;
        }
    }
}
