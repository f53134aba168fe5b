package rdmabench.endpoint;

import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import rdmabench.loop.Direction;
import rdmabench.loop.Stop;
import rdmabench.loop.Tally;
import rdmabench.loop.Wiring;
import rdmabench.loop.Worker;
import rdmabench.os.Clock;
import rdmabench.os.ThreadTimes;
import rdmabench.spec.RunLength;

/** A worker, with the lanes and the thread that it runs on. */
record LoopThread(Worker worker, List<ConnectedLane> lanes, Supplier<ThreadTimes> times) {
    private static final int SECOND_PORT = 2;

    /** Builds the group's loop for the calling thread. */
    static LoopThread build(
            ConnectedEndpoint connected, QueueGroup group, int sizeBytes, RunLength length, Stop stop, Arena arena) {
        Wiring wiring = new AdapterWiring(connected, group, arena, sizeBytes, length.messagesPerQp());
        Worker worker = new Worker(connected.plan(group, sizeBytes, length), wiring, Clock.SYSTEM, stop);
        return new LoopThread(worker, connected.lanesOf(group), ThreadTimes.ofCallingThread());
    }

    /** Empty if the worker has no traffic that way. */
    Optional<Meter.Source> source(Direction direction, boolean dualPort) {
        Tally tally = worker.tally(direction);
        return tally == null
                ? Optional.empty()
                : Optional.of(new Meter.Source(
                        tally, () -> times.get().ranNanos(), () -> dualPort ? secondPortMessages(direction) : 0));
    }

    private long secondPortMessages(Direction direction) {
        long messages = 0;
        for (int i = 0; i < lanes.size(); i++) {
            messages += lanes.get(i).lane().port().number() == SECOND_PORT ? worker.messages(direction, i) : 0;
        }
        return messages;
    }
}
