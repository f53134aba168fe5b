package rdmabench.cli;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Lets a command finish its report when Ctrl-C or SIGTERM ends the JVM. */
public final class Signals {
    /** The interrupt is repeated this often, because the clean-up may block again on a frozen peer. */
    private static final long INTERRUPT_MILLIS = 500;

    private static final int MAX_INTERRUPTS = 10;

    private Signals() {}

    /** Runs the command on this thread. A signal interrupts it, and the JVM then exits with its status. */
    public static ExitStatus interrupting(Supplier<ExitStatus> command) {
        Thread worker = Thread.currentThread();
        CompletableFuture<ExitStatus> status = new CompletableFuture<>();
        Thread hook = new Thread(() -> {
            for (int i = 0; i < MAX_INTERRUPTS && !status.isDone(); i++) {
                worker.interrupt();
                status.copy()
                        .completeOnTimeout(ExitStatus.COULD_NOT_RUN, INTERRUPT_MILLIS, TimeUnit.MILLISECONDS)
                        .join();
            }
            Runtime.getRuntime().halt(status.getNow(ExitStatus.COULD_NOT_RUN).code());
        });
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            status.complete(command.get());
            return status.join();
        } finally {
            status.complete(ExitStatus.COULD_NOT_RUN);
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException e) {
                // The hook is running, and ends the JVM.
                Thread.interrupted();
            }
        }
    }
}
