package rdmabench.loop;

import org.jspecify.annotations.Nullable;
import rdmabench.verbs.CompletionWaiter;
import rdmabench.verbs.Completions;
import rdmabench.verbs.Rotation;

/** The queues and memory that one thread's loop works on: an adapter's, or in the warm-up a stand-in's. Lanes count from 0. */
public interface Wiring {
    int lanes();

    SendLane sendLane(int lane);

    ReceiveRules receiveRules();

    ReceiveLane receiveLane(int lane);

    /** Checks the lane's reads, or in any other test what it receives. */
    Verifier verifier(int lane);

    /** Where the peer writes how many messages it has received. */
    long creditAddress(int lane);

    CreditWriter creditWriter(int lane);

    Completions sendCompletions();

    Completions receiveCompletions();

    /** Null unless the test uses completion events. */
    @Nullable
    CompletionWaiter waiter();

    Marker marker();

    RoundTrips roundTrips();

    /** The slots that a forwarder receives frames into and sends them from. */
    Rotation forwardedFrames();

    /** Four zero bytes. */
    long spareWord();
}
