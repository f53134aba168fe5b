package rdmabench.perftest;

import java.util.ArrayList;
import java.util.List;
import rdmabench.os.RunException;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/** Compares the two ends' options. Only a difference that would hang the run or falsify it is an error. */
final class Negotiation {
    private final NegotiationRecord own;
    private final Workload workload;
    private final Role role;
    private final Version peer;
    private final int pageBytes;

    Negotiation(NegotiationRecord own, Workload workload, Role role, Version peer, int pageBytes) {
        this.own = own;
        this.workload = workload;
        this.role = role;
        this.peer = peer;
        this.pageBytes = pageBytes;
    }

    /** Returns the peer's record. */
    NegotiationRecord run(Conversation conversation) {
        NegotiationRecord theirs = new NegotiationRecord(conversation.exchange(
                NegotiationRecord.SHORT_BYTES,
                NegotiationRecord.BYTES,
                received -> received == null
                        ? own.encode(NegotiationRecord.BYTES)
                        : answer(new NegotiationRecord(received))));
        if (conversation.speaksFirst() && theirs.length() < NegotiationRecord.BYTES) {
            throw new RunException(
                    "the server's perftest was built without libmlx5, and has misread our options; start it again and add --dont_xchg_versions here");
        }
        // A C server exits on any difference, so its client must report them all.
        boolean strict = conversation.speaksFirst() && !peer.ours();
        List<String> mismatches = new ArrayList<>();
        for (NegotiatedField field : NegotiatedField.values()) {
            if (differs(field, theirs) && (strict || matters(field, theirs))) {
                mismatches.add(field.mismatch(own.get(field), theirs.get(field)));
            }
        }
        if (!mismatches.isEmpty()) {
            throw new RunException("the two ends were given different options: " + String.join("; ", mismatches));
        }
        return theirs;
    }

    /** A C client refuses any difference, so it gets its own values back where they do no harm. */
    private byte[] answer(NegotiationRecord theirs) {
        NegotiationRecord answer = new NegotiationRecord(own.encode(theirs.length()));
        for (NegotiatedField field : NegotiatedField.values()) {
            if (!peer.ours() && differs(field, theirs) && !matters(field, theirs)) {
                answer.set(field, theirs.get(field));
            }
        }
        return answer.encode(theirs.length());
    }

    private boolean differs(NegotiatedField field, NegotiationRecord theirs) {
        // In 6.28 the validation field is padding.
        boolean known =
                peer.ours() || (!field.isOurs() && (field != NegotiatedField.VALIDATION || peer.hasLongBinaryKey()));
        return known && own.get(field) != theirs.get(field);
    }

    private boolean matters(NegotiatedField field, NegotiationRecord theirs) {
        boolean bothTakePart = !workload.isPassive(Role.RESPONDER);
        boolean sameKindOfRun = own.get(NegotiatedField.TIMED) == theirs.get(NegotiatedField.TIMED);
        boolean timed = workload.length() instanceof RunLength.Timed;
        return switch (field) {
            case UNIT, NO_ENHANCED_REORDER -> false;
            case MODE, TIMED -> bothTakePart;
            case ITERATIONS -> bothTakePart && sameKindOfRun && workload.length() instanceof RunLength.Counted;
            case SECONDS -> bothTakePart && sameKindOfRun && (timed || workload.bidirectional());
            case SIZE -> bothTakePart || workload.verified() || !fitsPassiveBuffer(theirs);
            case ATOMIC_TYPE -> own.get(NegotiatedField.VERB) == theirs.get(NegotiatedField.VERB);
            case VERIFIED_DEPTH -> own.get(NegotiatedField.VALIDATION) == theirs.get(NegotiatedField.VALIDATION);
            default -> true;
        };
    }

    private boolean fitsPassiveBuffer(NegotiationRecord theirs) {
        NegotiationRecord initiator = role == Role.INITIATOR ? own : theirs;
        NegotiationRecord responder = role == Role.INITIATOR ? theirs : own;
        return initiator.get(NegotiatedField.SIZE) <= Math.max(pageBytes, responder.get(NegotiatedField.SIZE));
    }
}
