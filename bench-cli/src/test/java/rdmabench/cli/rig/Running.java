package rdmabench.cli.rig;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import rdmabench.cli.Console;
import rdmabench.cli.Main;
import rdmabench.os.Deadline;

/** A command that has been started. Closing it ends it. */
public final class Running implements AutoCloseable {
    /** Long enough for the emulated VM on a busy machine. It only keeps a broken test from hanging. */
    private static final Duration PATIENCE = Duration.ofMinutes(6);

    private final String command;
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private FutureTask<Integer> status;
    private Process process;
    private volatile Thread thread;

    private Running(List<String> words) {
        this.command = String.join(" ", words);
    }

    static Running thread(List<String> words) {
        Running running = new Running(words);
        Console console = new Console(
                new PrintStream(running.out, true, StandardCharsets.UTF_8),
                new PrintStream(running.err, true, StandardCharsets.UTF_8));
        running.status = inBackground(() -> {
            running.thread = Thread.currentThread();
            return Main.run(words, console);
        });
        return running;
    }

    static Running process(List<String> words, Map<String, String> environment) {
        Running running = new Running(words);
        ProcessBuilder builder = new ProcessBuilder(new ArrayList<>(words));
        // A suite that was started in the background ignores Ctrl-C, and so would its children.
        builder.command().addAll(0, List.of("env", "--default-signal=INT"));
        builder.environment().remove("JAVA_HOME");
        builder.environment().putAll(environment);
        try {
            running.process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        FutureTask<Long> errors =
                inBackground(() -> running.process.getErrorStream().transferTo(running.err));
        running.status = inBackground(() -> {
            running.process.getInputStream().transferTo(running.out);
            errors.get();
            return running.process.waitFor();
        });
        return running;
    }

    private static <T> FutureTask<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        Thread.ofPlatform().daemon().start(task);
        return task;
    }

    public long pid() {
        return process.pid();
    }

    /** Sends a signal such as {@code INT}, {@code STOP} or {@code KILL}. */
    public void signal(String name) {
        Launch.shell("kill -" + name + " " + pid()).run().assertSucceeded();
    }

    /** What Ctrl-C does to a command that runs in this JVM. */
    public Running interrupt() {
        thread.interrupt();
        return this;
    }

    public boolean hasEnded() {
        return status.isDone();
    }

    /** Both streams so far. */
    public String output() {
        return out.toString(StandardCharsets.UTF_8) + err.toString(StandardCharsets.UTF_8);
    }

    public Running awaitOutput(String text) {
        return awaitUntil("printed '" + text + "'", () -> output().contains(text));
    }

    /** Fails if the command ends first. */
    public Running awaitUntil(String what, BooleanSupplier condition) {
        Deadline deadline = Deadline.after(PATIENCE);
        for (boolean ended = hasEnded(); !condition.getAsBoolean(); ended = hasEnded()) {
            assertThat(ended || deadline.hasPassed())
                    .withFailMessage(() -> command + " never " + what + ":\n" + output())
                    .isFalse();
            Deadline.after(Duration.ofMillis(10)).await();
        }
        return this;
    }

    public Outcome await() {
        return await(PATIENCE);
    }

    public Outcome await(Duration limit) {
        try {
            int code = status.get(limit.toMillis(), TimeUnit.MILLISECONDS);
            return new Outcome(
                    command, code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
        } catch (InterruptedException | ExecutionException | TimeoutException e) {
            throw new AssertionError(command + " did not end properly within " + limit + ":\n" + output(), e);
        }
    }

    @Override
    public void close() {
        if (process != null) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
        status.cancel(true);
    }
}
