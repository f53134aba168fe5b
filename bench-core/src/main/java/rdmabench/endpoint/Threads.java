package rdmabench.endpoint;

/** Waits for threads that are sure to end. */
final class Threads {
    private Threads() {}

    /** An interrupt is kept for later: the thread may be using memory that the caller is about to free. */
    static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
