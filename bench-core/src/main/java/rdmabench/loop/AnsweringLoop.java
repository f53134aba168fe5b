package rdmabench.loop;

/** Holds a two-way loop back until the peer's first message, where no control connection can say that the peer is ready. */
public record AnsweringLoop(Receiver receiver, Loop traffic, Stop stop) implements Loop {
    @Override
    public void run() {
        answer();
    }

    private void answer() {
        while (receiver.collect() == 0) {
            if (stop.isRequested()) {
                return;
            }
        }
        traffic.run();
    }
}
