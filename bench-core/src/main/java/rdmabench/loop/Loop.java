package rdmabench.loop;

/** One thread's part of a run. */
public interface Loop {
    /** Returns when the work is done or the loop's {@link Stop} is requested. */
    void run();
}
