package rdmabench.agent.server;

import static rdmabench.spec.InvalidSpecException.require;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import rdmabench.agent.protocol.Answer;
import rdmabench.os.CloseStack;
import rdmabench.spec.InvalidSpecException;

/** The thread of one end of a test. An endpoint must be opened, run and closed on one thread. */
final class Job {
    final CloseStack owned = new CloseStack();
    final int qps;
    final long memoryBytes;

    private final BlockingQueue<Runnable> steps = new LinkedBlockingQueue<>();
    private final CompletableFuture<Answer> closed = new CompletableFuture<>();
    private final Thread thread =
            Thread.ofPlatform().name("rdmabench-test").daemon().unstarted(this::work);
    private CompletableFuture<Answer> latest = CompletableFuture.completedFuture(new Answer.Done());
    private volatile boolean cancelled;

    private Job(int qps, long memoryBytes) {
        this.qps = qps;
        this.memoryBytes = memoryBytes;
    }

    static Job start(int qps, long memoryBytes) {
        Job job = new Job(qps, memoryBytes);
        job.thread.start();
        return job;
    }

    /** A step that fails leaves the queues open, so that the peer's own error does not hide the first one. */
    CompletableFuture<Answer> submit(Supplier<Answer> step) {
        require(
                latest.isDone() && !latest.isCompletedExceptionally() && !cancelled,
                "the test's last step has not succeeded");
        latest = CompletableFuture.supplyAsync(step, steps::add);
        return latest;
    }

    /** Called from a step. It queues work that runs after the step's answer is sent, and sends no answer itself. */
    void afterwards(Runnable work) {
        steps.add(new FutureTask<>(work, true));
    }

    private void work() {
        try (owned) {
            while (!cancelled) {
                steps.take().run();
            }
        } catch (InterruptedException e) {
            cancelled = true;
        } catch (RuntimeException | Error e) {
            closed.completeExceptionally(e);
        } finally {
            closed.complete(new Answer.Done());
        }
    }

    boolean isCancelled() {
        return cancelled;
    }

    boolean isClosed() {
        return closed.isDone();
    }

    /** Completes when everything has been released. */
    CompletableFuture<Answer> cancel() {
        cancelled = true;
        thread.interrupt();
        var _ = closed.whenComplete(
                (_, _) -> latest.completeExceptionally(new InvalidSpecException("the test was closed")));
        return closed;
    }
}
