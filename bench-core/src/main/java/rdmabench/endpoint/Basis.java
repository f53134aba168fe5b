package rdmabench.endpoint;

import rdmabench.spec.Role;
import rdmabench.spec.RunLength;
import rdmabench.spec.TestSpec;
import rdmabench.spec.Workload;
import rdmabench.verbs.ProtectionDomain;

/** What every part of an endpoint is built on. */
record Basis(Adapter adapter, ProtectionDomain domain, TestSpec spec, Role role, LinkTerms terms) {
    /** Whether sends wait for iWARP's credits, which have memory of their own. */
    boolean usesCredits() {
        return adapter.usesCreditsFor(spec.workload());
    }

    /**
     * Whether each receiver writes its count to its sender. Endless verified writes do so too. Otherwise the sender would
     * outrun the checking, and the retransmissions that follow would be blamed on the link.
     */
    boolean postsCredits() {
        Workload workload = spec.workload();
        return usesCredits()
                || (workload.verified()
                        && workload.operation().isWrite()
                        && workload.bidirectional()
                        && workload.length() instanceof RunLength.Endless);
    }

    /** The reads or atomics that a QP of this end takes at once. */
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

    Geometry geometry() {
        return new Geometry(spec.workload(), spec.queues(), terms, family());
    }
}
