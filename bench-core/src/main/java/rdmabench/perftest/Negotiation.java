package rdmabench.perftest;

import java.util.ArrayList;
import java.util.List;
import rdmabench.os.RunException;
import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.Workload;

/** Compares the two ends' options. Only a difference that would hang the run or falsify it is an error. */
final class Negotiation {
    private final Terms own;
    private final Workload workload;
    private final Role role;
    private final Version peer;
    private final int pageBytes;

    Negotiation(Terms own, Workload workload, Role role, Version peer, int pageBytes) {
        this.own = own;
        this.workload = workload;
        this.role = role;
        this.peer = peer;
        this.pageBytes = pageBytes;
    }

    /** Returns the peer's record. */
    Terms run(Conversation conversation) {
        Terms theirs = new Terms(conversation.exchange(
                Terms.SHORT_BYTES,
                Terms.BYTES,
                received -> received == null ? own.encode(Terms.BYTES) : answer(new Terms(received))));
        if (conversation.speaksFirst() && theirs.length() < Terms.BYTES) {
            throw new RunException(
                    "the server's perftest was built without libmlx5, and has misread our options; start it again and add --dont_xchg_versions here");
        }
        // A C server has already given up over any difference at all.
        boolean strict = conversation.speaksFirst() && !peer.ours();
        List<String> mismatches = new ArrayList<>();
        for (Term term : Term.values()) {
            if (differs(term, theirs) && (strict || matters(term, theirs))) {
                mismatches.add(term.mismatch(own.get(term), theirs.get(term)));
            }
        }
        if (!mismatches.isEmpty()) {
            throw new RunException("the two ends were given different options: " + String.join("; ", mismatches));
        }
        return theirs;
    }

    /** A C client refuses any difference, so it gets its own values back where they do no harm. */
    private byte[] answer(Terms theirs) {
        Terms answer = new Terms(own.encode(theirs.length()));
        for (Term term : Term.values()) {
            if (!peer.ours() && differs(term, theirs) && !matters(term, theirs)) {
                answer.set(term, theirs.get(term));
            }
        }
        return answer.encode(theirs.length());
    }

    private boolean differs(Term term, Terms theirs) {
        // In 6.28 the validation field is padding.
        boolean known = peer.ours() || (!term.isOurs() && (term != Term.VALIDATION || peer.hasLongBinaryKey()));
        return known && own.get(term) != theirs.get(term);
    }

    private boolean matters(Term term, Terms theirs) {
        boolean bothTakePart = !workload.isPassive(Role.RESPONDER);
        boolean sameKindOfRun = own.get(Term.TIMED) == theirs.get(Term.TIMED);
        boolean timed = workload.length() instanceof RunLength.Timed;
        return switch (term) {
            case UNIT, NO_ENHANCED_REORDER -> false;
            case MODE, TIMED -> bothTakePart;
            case ITERATIONS -> bothTakePart && sameKindOfRun && workload.length() instanceof RunLength.Counted;
            case SECONDS -> bothTakePart && sameKindOfRun && (timed || workload.bidirectional());
            case SIZE -> bothTakePart || workload.verified() || !fitsPassiveBuffer(theirs);
            case ATOMIC_TYPE -> own.get(Term.VERB) == theirs.get(Term.VERB);
            case VERIFIED_DEPTH -> own.get(Term.VALIDATION) == theirs.get(Term.VALIDATION);
            default -> true;
        };
    }

    private boolean fitsPassiveBuffer(Terms theirs) {
        Terms initiator = role == Role.INITIATOR ? own : theirs;
        Terms responder = role == Role.INITIATOR ? theirs : own;
        return initiator.get(Term.SIZE) <= Math.max(pageBytes, responder.get(Term.SIZE));
    }
}
