package rdmabench.cli.perftest;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import rdmabench.cli.Console;
import rdmabench.os.RunException;
import rdmabench.perftest.Session;
import rdmabench.perftest.SessionSpec;
import rdmabench.spec.InvalidSpecException;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/** One of perftest's commands, from its arguments to its exit status. */
public final class PerftestCommand {
    private static final int FAILED = 1;
    private static final long STOP_MILLIS = 700;

    private final Tool tool;
    private final Console console;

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
            Printer printer = new Printer(arguments, spec, console);
            printer.announceOptions();
            Session session = new Session(spec, printer);
            IntSupplier measure = () -> {
                session.run();
                return printer.limitWasMissed() ? FAILED : 0;
            };
            Workload workload = spec.test().workload();
            boolean endsBySignal = workload.length() instanceof RunLength.Endless && !workload.isPassive(spec.role());
            return endsBySignal ? untilSignalled(session, measure) : measure.getAsInt();
        });
    }

    /** Ctrl-C is how an endless run is meant to end, so the JVM's shutdown waits for it and takes its status. */
    private int untilSignalled(Session session, IntSupplier measure) {
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (!status.isDone()) {
                session.requestStop();
                Runtime.getRuntime()
                        .halt(status.completeOnTimeout(FAILED, STOP_MILLIS, TimeUnit.MILLISECONDS)
                                .join());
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
