package rdmabench.endpoint;

import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.ProtectionDomain;

/** The adapter, protection domain and settings that all parts of an endpoint share. */
record EndpointContext(Adapter adapter, ProtectionDomain domain, TestSpec spec, Role role, LinkTerms terms) {
    /** Whether sends wait for iWARP's credits, which have memory of their own. */
    boolean usesCredits() {
        return adapter.usesCreditsFor(spec.workload());
    }

    /**
     * Whether each receiver writes its count to its sender. Endless verified writes do so too. Otherwise the sender
     * would be faster than the verification, and the retransmissions that follow would be blamed on the link.
     */
    boolean postsCredits() {
        Workload workload = spec.workload();
        return usesCredits()
                || (workload.verified()
                        && workload.operation().isWrite()
                        && workload.bidirectional()
                        && workload.length() instanceof RunLength.Endless);
    }

    /** The reads or atomics that the peer may have outstanding on one QP of this end. */
    int outstandingReads() {
        if (!spec.workload().operation().fetches()) {
            return 1;
        }
        int limit = Math.min(adapter.attributes().maxReadsAsTarget(), terms.peerReadLimit());
        return Math.min(limit, spec.queues().outstandingReads().orElse(limit));
    }

    TransportFamily family() {
        return TransportFamily.of(spec.workload().transport());
    }

    BufferLayout layout() {
        return new BufferLayout(spec.workload(), spec.queues(), terms, family());
    }
}
