package rdmabench.loop;

import org.jspecify.annotations.Nullable;
import rdmabench.verbs.ReceiveList;
import rdmabench.verbs.Rotation;

/** The receiving half of one lane. A lane is one QP with its memory. The id of its requests is the lane's index. */
public final class ReceiveLane {
    private final ReceiveList requests;
    private final Rotation addresses;
    private final long quota;
    private final int depth;
    private final int listLength;
    private @Nullable Verifier verifier;
    private @Nullable CreditWriter credits;

    private boolean waitsUntilEmpty;
    private long posted;
    private long received;

    public ReceiveLane(ReceiveList requests, Rotation addresses, ReceiveRules rules) {
        this.requests = requests;
        this.addresses = addresses;
        this.quota = rules.quota();
        this.depth = rules.depth();
        this.listLength = rules.listLength();
    }

    /** Checks each message before its buffer is offered again. */
    void verifyWith(Verifier checker) {
        verifier = checker;
    }

    void grantCredits(CreditWriter writer) {
        credits = writer;
    }

    void replenishOnlyWhenEmpty() {
        waitsUntilEmpty = true;
    }

    void consume(int messages) {
        received += messages;
        if (verifier != null) {
            verifier.check(messages);
        }
        if (!waitsUntilEmpty || posted == received) {
            replenish();
        }
        if (credits != null) {
            credits.onReceive(received);
        }
    }

    /** Posts no more than the run needs, so that none is left over for the next size. */
    void replenish() {
        int room = (int) (Math.min(quota, received + depth) - posted);
        int lists = listLength == 1 ? room : room / listLength;
        requests.post(lists, addresses);
        posted += (long) lists * listLength;
    }

    /** Another thread sees a value no older than the last one that it read from the receiver's tally. */
    public long received() {
        return received;
    }
}
