package rdmabench.loop;

import rdmabench.os.Jit;

/** Starts a two-way loop at the peer's first message. Raw Ethernet needs this, because it has no control connection. */
record AnsweringLoop(Receiver receiver, Loop traffic, Stop stop) implements Loop {
    @Override
    @Jit.Unit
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
